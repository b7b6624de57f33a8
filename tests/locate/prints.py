"""Images whose distinct points are known."""

from functools import cache

import numpy as np

from ridgeid.locate import basis
from ridgeid.locate.image import RidgeImage, normalise
from ridgeid.sensors import Sensor
from ridgeid.synth import Finger

SENSOR = Sensor.named("fpc1011")


def wave(period=7.0, degrees=30.0, minutiae=(), shape=(64, 64)):
    """Plain ridges, in -1..1, with one ridge more at each x and y."""
    y, x = np.indices(shape)
    turn = np.radians(degrees)
    phase = 2 * np.pi / period * (x * np.cos(turn) + y * np.sin(turn))
    for n, (mx, my) in enumerate(minutiae):
        phase += (-1) ** n * np.arctan2(y - my, x - mx)
    return np.cos(phase)


def frame_of(plane):
    return np.rint(128 + 100 * plane).astype(np.uint8)


def in_contact(pixels, period=7.0):
    """Pixels as a normalised image that is all finger."""
    cells = np.full(np.array(pixels.shape) // 4, round(period * 16), np.uint8)
    return RidgeImage(np.ascontiguousarray(pixels, np.int8), cells)


@cache
def print_patch(side=72):
    """The middle of a synthetic touch."""
    return normalise(Finger(3).touch(SENSOR), SENSOR).crop(36, 60, side)


@cache
def fitted_basis():
    return basis.fit([Finger(100 + n).touch(SENSOR) for n in range(12)], SENSOR)
