"""The fixed-point histograms, against floating point that starts from the pixels."""

import numpy as np
import pytest
from scipy import ndimage

from ridgeid import core
from ridgeid.cluster.distances import circular_earth_mover, earth_mover
from ridgeid.cluster.histograms import histogram
from ridgeid.model import Model
from ridgeid.sensors import Sensor
from ridgeid.synth import Finger

BINS = 12
LOWEST, HIGHEST = 24 / 256, 55 / 256  # ridges a pixel at 363 dpi: the outer bins' centres


def shared_out(places, circular):
    """Each place is shared between the two nearest bins."""
    apart = np.abs(places.reshape(-1, 1) - np.arange(BINS))
    counts = (1 - (np.minimum(apart, BINS - apart) if circular else apart)).clip(0).sum(axis=0)
    return counts[None] / counts.sum()


def reference(frame, sensor):
    """The peak of a windowed spectrum round places on a grid gives the normal and frequency."""
    side, padded = 32 * sensor.dpi // 363, 256
    grey = frame - ndimage.gaussian_filter(frame.astype(float), sensor.dpi / 120)
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(grey, side // 2), (side, side))
    taper = np.outer(np.hanning(side), np.hanning(side))
    power = np.abs(np.fft.rfft2(windows[8:-8:16, 8:-8:16] * taper, (padded, padded)))
    down, across = np.unravel_index(power.reshape(-1, power[0, 0].size).argmax(1), power.shape[2:])
    y, x = np.fft.fftfreq(padded)[down], across / padded
    frequency = (np.hypot(x, y) * sensor.dpi / 363).clip(LOWEST, HIGHEST)
    return (
        shared_out(np.arctan2(y, x) % np.pi / np.pi * BINS, circular=True),
        shared_out((frequency - LOWEST) / (HIGHEST - LOWEST) * (BINS - 1), circular=False),
    )


def shares(view, feature):
    counts = histogram(view, feature, BINS, Model.bundled())
    return counts[None] / counts.sum()


@pytest.mark.parametrize("name", ["fpc1020", "fpc1011"])
@pytest.mark.parametrize("finger", range(5))
def test_histograms_lie_near_the_reference(name, finger):
    sensor = Sensor.named(name)
    frame = Finger(finger).touch(sensor, degrees=37 * finger)
    view = core.extract(frame, sensor)
    orientation, frequency = reference(frame, sensor)
    assert circular_earth_mover(shares(view, "orientation"), orientation) < 0.3
    # The core smooths its frequencies, which narrows their histogram but must not move it.
    assert earth_mover(shares(view, "frequency"), frequency) < 0.75
    assert abs((shares(view, "frequency") - frequency) @ np.arange(BINS)) < 0.4


def test_words_are_those_of_the_index(data):
    view = data.views[0]
    words = np.frombuffer(core.postings(view, data.model), core.FILED)["word"]
    for bins in (4096, 64):
        expected = np.bincount(words // (4096 // bins), minlength=bins)
        assert (histogram(view, "core", bins, data.model) == expected).all()
