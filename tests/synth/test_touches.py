import cv2
import numpy as np
import pytest

from ridgeid import conditions
from ridgeid.sensors import DEFAULT_SENSOR, SENSORS, Sensor
from ridgeid.synth import DPI, Finger
from ridgeid.touches import Impression, find_contact

PRESS = Finger(1).press()


def correlation(a, b):
    return np.corrcoef(a.ravel(), b.ravel())[0, 1]


def seen(plane, pose, sensor):
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(plane, pose, (sensor.width, sensor.height), flags=flags, borderValue=235)


def test_contact_is_found_where_the_finger_pressed():
    found = find_contact(PRESS.image, DPI)
    assert (found & PRESS.contact).sum() / (found | PRESS.contact).sum() > 0.85


def test_a_blank_impression_is_refused():
    with pytest.raises(ValueError, match="no finger"):
        Impression(np.full((300, 300), 200, np.uint8), 500)


@pytest.mark.parametrize("sensor", SENSORS.values(), ids=SENSORS)
def test_the_pose_says_where_a_touch_was_cut(sensor):
    mirror = np.diag([-1.1, 0.9])
    frame, pose = PRESS.touch(sensor, np.random.default_rng(0), 40, mirror)
    assert frame.shape == sensor.shape
    assert correlation(frame, seen(PRESS.image, pose, sensor)) > 0.98
    assert np.linalg.det(pose[:, :2]) == pytest.approx(-0.99 * (DPI / sensor.dpi) ** 2)


def test_touches_are_scattered_and_have_good_contact():
    rng = np.random.default_rng(0)
    poses = [PRESS.place(DEFAULT_SENSOR, rng, rng.uniform(0, 360)) for _ in range(50)]
    contact = [(seen(PRESS.contact * np.uint8(1), p, DEFAULT_SENSOR) == 1).mean() for p in poses]
    assert min(contact) > 0.74
    assert np.std([pose @ [96, 96, 1] for pose in poses], axis=0).min() > 30


def test_roughness_changes_a_touch_by_degrees():
    rng = np.random.default_rng(0)
    plain, pose = PRESS.touch(DEFAULT_SENSOR, rng, 0)
    slight, full = (
        np.mean(
            [correlation(plain, PRESS.cut(DEFAULT_SENSOR, rng, pose, rough)) for _ in range(10)]
        )
        for rough in (0.2, 1)
    )
    assert 0.99 > slight > 0.85
    assert 0.6 > full > 0.1


def test_a_sensor_with_bright_ridges_gets_the_negative():
    dark, bright = (
        PRESS.touch(Sensor("s", 96, 96, 508, bright_ridges=b), np.random.default_rng(0), 0)[0]
        for b in (False, True)
    )
    assert np.array_equal(bright, 255 - dark)


@pytest.mark.parametrize(("name", "lighter"), [("dry", True), ("wet", False), ("pressed", False)])
def test_a_condition_shifts_the_ink_and_keeps_the_finger(name, lighter):
    frame = Finger(2).touch()
    changed = conditions.CONDITIONS[name](frame, np.random.default_rng(0))
    assert (changed.mean() - frame.mean()) * (1 if lighter else -1) > 15
    assert correlation(frame, changed) > 0.15


def test_residue_is_the_same_ridges_but_faint():
    frame = Finger(2).touch()
    trace = conditions.residue(frame, np.random.default_rng(0), contrast=0.1)
    assert 0.07 < trace.std() / frame.std() < 0.13
    assert correlation(frame, trace) > 0.7


def test_a_sliver_keeps_its_share_of_the_ridges():
    frame = Finger(2).touch()
    part = conditions.sliver(frame, np.random.default_rng(0), share=0.1)
    assert (part < 150).sum() / (frame < 150).sum() == pytest.approx(0.1, abs=0.03)


@pytest.mark.parametrize("kind", conditions.PATTERNS)
def test_patterns_fill_the_frame(kind):
    sensor = SENSORS["fpc1011"]
    frame = conditions.pattern(kind, sensor, np.random.default_rng(0))
    assert (frame.shape, frame.dtype) == (sensor.shape, np.uint8)
    assert (frame.std() > 10) == (kind != "blank")
