"""Full-size scans, cut into frames so that the core sees what a small sensor would show it."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from PIL import Image

from ridgeid.images import Pixels
from ridgeid.sensors import Sensor

BLOCK = 16  # pixels; more than a ridge period, so every block of a print has contrast
FLAT = 0.3  # a block is background below this share of the print's contrast
MIN_CONTACT = 0.7  # of the best frame's
MAX_FRAMES = 16


def resample(scan: Pixels, dpi: int, sensor: Sensor) -> Pixels:
    """The scan at the sensor's resolution."""
    height, width = (max(1, round(side * sensor.dpi / dpi)) for side in scan.shape)
    return np.asarray(Image.fromarray(scan).resize((width, height), Image.Resampling.LANCZOS))


def cut_frames(scan: Pixels, sensor: Sensor) -> list[Pixels]:
    """Frames that overlap by half and cover the print, from its centre outwards."""
    padding = [
        (0, max(0, side - have)) for side, have in zip(sensor.shape, scan.shape, strict=True)
    ]
    scan = np.pad(scan, padding, constant_values=int(np.median(scan)))
    window = np.array(sensor.shape) // BLOCK
    textured = _textured(_blocks(scan))
    if not textured.any():
        return [scan[: sensor.height, : sensor.width]]

    contact = sliding_window_view(textured, tuple(window)).mean(axis=(2, 3))
    good = np.argwhere(contact >= MIN_CONTACT * contact.max())
    good = good[np.argsort(np.linalg.norm(good - good.mean(axis=0), axis=1), kind="stable")]
    frames: list[Pixels] = []
    while len(good) and len(frames) < MAX_FRAMES:
        top, left = np.minimum(good[0] * BLOCK, np.subtract(scan.shape, sensor.shape))
        frames.append(scan[top : top + sensor.height, left : left + sensor.width])
        good = good[(np.abs(good - good[0]) >= window // 2).any(axis=1)]
    return frames


def has_dark_background(scan: Pixels) -> bool:
    """Whether what surrounds the print is as dark as its darker lines: a sign of bright ridges."""
    if min(scan.shape) < BLOCK:
        return False
    blocks = _blocks(scan)
    textured = _textured(blocks)
    if not 0 < textured.mean() < 0.9:
        return False
    inside = blocks[textured]
    return bool(np.median(blocks[~textured]) < inside.mean() - 0.75 * inside.std())


def _blocks(scan: Pixels) -> Pixels:
    return sliding_window_view(scan, (BLOCK, BLOCK))[::BLOCK, ::BLOCK]


def _textured(blocks: Pixels) -> NDArray[np.bool_]:
    contrast = blocks.std(axis=(2, 3), dtype=np.float32)
    return np.asarray(contrast > FLAT * np.quantile(contrast, 0.98))
