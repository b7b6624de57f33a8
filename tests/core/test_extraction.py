"""Extraction, against waves whose every property is known, and against synthetic fingers."""

from dataclasses import replace

import numpy as np
import pytest

from ridgeid import conditions, core
from ridgeid._native import lib
from ridgeid.errors import RidgeidError
from ridgeid.maps import RidgeMap
from ridgeid.sensors import DEFAULT_SENSOR, SENSORS
from ridgeid.synth import Finger

FINGER = Finger(1)
SPIRALS = ((-30, 10, 1), (25, -28, -1), (18, 30, 1))  # x, y from the centre, and the winding


def phase_at(x, y, degrees, wavenumber):
    """A wave with a point at each spiral. Places are pixels of a map, from its centre."""
    turn = np.radians(degrees)
    carrier = wavenumber * (x * np.cos(turn) + y * np.sin(turn))
    return carrier + sum(w * np.arctan2(y - v, x - u) for u, v, w in SPIRALS)


def wave_map(degrees, wavenumber):
    y, x = (np.indices((192, 192)) - 95.5) * core.DPI / DEFAULT_SENSOR.dpi
    wave = np.cos(phase_at(x, y, degrees, wavenumber))
    frame = 128 + 50 * wave + np.random.default_rng(0).normal(0, 25, wave.shape)
    # A corner of another wave, or the whole is refused as too regular for a finger.
    frame[:56, :56] = 128 + 50 * np.cos(0.8 * phase_at(x, y, degrees + 70, wavenumber))[:56, :56]
    return RidgeMap(core.extract(frame.clip(0, 255).astype(np.uint8), DEFAULT_SENSOR))


@pytest.mark.parametrize("wavenumber", [0.7, 0.93, 1.2, 1.45])
@pytest.mark.parametrize("degrees", [0, 33, 90, 150])
def test_a_wave_gives_its_phase_normal_wavenumber_and_points(degrees, wavenumber):
    found = wave_map(degrees, wavenumber)
    phase, normal, measured = found.waves()
    assert np.median(np.abs(np.sin(normal - np.radians(degrees)))) < np.radians(4)
    assert np.median(np.abs(measured - wavenumber)) < 0.06

    y, x = np.indices(phase.shape) * 8 + 4 - 68  # the centre of each block
    sign = np.sign(np.cos(normal - np.radians(degrees)))
    error = sign * phase - phase_at(x, y, degrees, wavenumber)
    assert np.cos(error)[7:].mean() > 0.95

    best = found.points[found.points[:, :2].max(axis=1) > 52]
    assert len(best) == len(SPIRALS)
    for u, v, winding in SPIRALS:
        x, y, direction, _ = min(best, key=lambda p: np.hypot(p[0] - 68 - u, p[1] - 68 - v))
        assert np.hypot(x - 68 - u, y - 68 - v) < 4
        assert winding * np.cos(direction - np.radians(degrees)) > 0.95


@pytest.mark.parametrize("sensor", SENSORS.values(), ids=SENSORS)
def test_every_sensor_gives_a_well_formed_view(sensor):
    view = core.extract(FINGER.touch(sensor), sensor)
    assert len(view) <= lib.RID_VIEW_BYTES
    assert lib.rid_template_check(core.native(view)) == lib.RID_OK


def test_a_profile_with_bright_ridges_reads_the_negative_alike():
    frame = FINGER.touch()
    dark = RidgeMap(core.extract(frame, DEFAULT_SENSOR))
    bright = RidgeMap(core.extract(~frame, replace(DEFAULT_SENSOR, bright_ridges=True)))
    assert np.abs(dark.picture().astype(int) - bright.picture()).mean() < 5


@pytest.mark.parametrize("sensor", SENSORS.values(), ids=SENSORS)
@pytest.mark.parametrize("kind", conditions.PATTERNS)
def test_a_pattern_that_is_no_finger_gives_no_view(kind, sensor):
    rng = np.random.default_rng(0)
    frames = [conditions.pattern(kind, sensor, rng) for _ in range(25)]
    outcomes = {core.extract(frame, sensor) for frame in frames}
    assert outcomes <= {core.Outcome.NO_FINGER, core.Outcome.POOR_IMAGE}


@pytest.mark.parametrize("sensor", SENSORS.values(), ids=SENSORS)
def test_residue_and_slivers_give_no_view(sensor):
    rng, frame = np.random.default_rng(0), FINGER.touch(sensor)
    assert core.extract(conditions.residue(frame, rng, 0.1), sensor) == core.Outcome.NO_FINGER
    dimmed = (128 + 0.1 * (frame - frame.mean())).astype(np.uint8)
    assert core.extract(dimmed, sensor) == core.Outcome.NO_FINGER
    assert isinstance(core.extract(conditions.sliver(frame, rng, 0.15), sensor), core.Outcome)


def test_frames_that_the_core_cannot_take_are_refused():
    with pytest.raises(RidgeidError, match="192x192"):
        core.extract(np.zeros((10, 10), np.uint8), DEFAULT_SENSOR)
    huge = replace(DEFAULT_SENSOR, width=600, height=600)
    with pytest.raises(RidgeidError, match="too large"):
        core.extract(np.zeros(huge.shape, np.uint8), huge)
