"""Random planes, from which simulated skin, pressure and noise are made."""

from functools import cache

import cv2
import numpy as np
from numpy.typing import NDArray

Plane = NDArray[np.float32]
Image = NDArray[np.uint8]
Matrix = NDArray[np.float64]

_BANK = 1024  # pixels a side


def swell(rng: np.random.Generator, shape: tuple[int, ...], knots: int = 3) -> Plane:
    """A smooth plane through `knots` x `knots` standard normal values."""
    heights = rng.standard_normal((knots, knots), dtype=np.float32)
    return np.asarray(cv2.resize(heights, shape[::-1], interpolation=cv2.INTER_CUBIC), np.float32)


def grain(rng: np.random.Generator, shape: tuple[int, ...], size: float = 0.0) -> Plane:
    """Noise of unit variance with specks of radius `size` pixels. Do not write to it.

    It is a window on a fixed bank, because drawing every pixel costs more than a whole touch.
    """
    height, width = shape
    bank = _bank(round(size * 4) / 4, _BANK * (1 + 2 * max(shape) // (_BANK + 1)))
    top, left = rng.integers(len(bank) - height), rng.integers(len(bank) - width)
    return bank[top : top + height, left : left + width]


@cache
def _bank(size: float, side: int) -> Plane:
    noise = np.random.default_rng(round(size * 4)).standard_normal((side, side), dtype=np.float32)
    if size:
        noise = blur(noise, size)
        noise /= noise.std()
    noise.flags.writeable = False
    return noise


def blur(plane: Plane | Image, sigma: float) -> Plane:
    return np.asarray(cv2.GaussianBlur(np.asarray(plane, np.float32), (0, 0), sigma), np.float32)


def grid(shape: tuple[int, ...]) -> tuple[Plane, Plane]:
    """Each pixel's x and y, as a row and a column that broadcast."""
    height, width = shape
    return np.arange(width, dtype=np.float32)[None], np.arange(height, dtype=np.float32)[:, None]


def rotation(degrees: float) -> Matrix:
    turn = np.exp(1j * np.radians(degrees))
    return np.array([[turn.real, -turn.imag], [turn.imag, turn.real]])


def to_image(grey: NDArray[np.floating]) -> Image:
    return (grey + 0.5).clip(0, 255).astype(np.uint8)
