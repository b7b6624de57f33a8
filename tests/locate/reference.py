"""The methods in floating point, step by step as they are defined, sharing no code with them."""

import cv2
import numpy as np
from scipy import ndimage, signal


def circle(pixels, x, y, radius, interpolation="bilinear"):
    """128 samples."""
    angles = np.arange(128) * 2 * np.pi / 128
    xs, ys = x + radius * np.cos(angles), y + radius * np.sin(angles)
    if interpolation == "bilinear":
        return ndimage.map_coordinates(pixels.astype(float), [ys, xs], order=1)

    def keys(offsets):
        d = np.abs(offsets)
        return np.where(d < 1, 1.5 * d**3 - 2.5 * d**2 + 1, -0.5 * (d - 1) * (d - 2) ** 2 * (d < 2))

    down, across = (
        keys(at[:, None] - np.arange(n)) for at, n in zip((ys, xs), pixels.shape, strict=True)
    )
    return ((down @ pixels) * across).sum(axis=1)


def signature(pixels, x, y, radius, radii=1, interpolation="bilinear"):
    """The amplitudes of C2 to C8."""
    steps = np.arange(radii) - (radii - 1) / 2
    samples = np.mean([circle(pixels, x, y, radius + step, interpolation) for step in steps], 0)
    return np.abs(np.fft.fft(samples))[2:9] / 64


def harmonic_maps(pixels, radius):
    """C2 and C3 of every pixel."""
    angles = np.arange(128) * 2 * np.pi / 128
    offsets = -radius * np.column_stack([np.sin(angles), np.cos(angles)])
    samples = [ndimage.shift(pixels.astype(float), offset, order=1) for offset in offsets]
    return np.abs(np.fft.rfft(samples, axis=0))[2:4] / 64


def orientation_bins(pixels):
    """Each pixel's bin, or -1 where the gradient is weak or the filter leaves the image."""
    gx, gy = (cv2.Sobel(pixels.astype(float), -1, dx, 1 - dx, ksize=5) for dx in (1, 0))
    bins = np.floor(np.arctan2(gy, gx) / (np.pi / 16) + 1e-9).astype(int) % 16
    bins[np.hypot(gx, gy) < 4 * 128] = -1
    return np.pad(bins[2:-2, 2:-2], 2, constant_values=-1)


def histogram(bins, x, y):
    block = bins[max(y - 6, 0) : y + 6, max(x - 6, 0) : x + 6]
    counts = np.bincount(block[block >= 0], minlength=16)
    return np.roll(counts, -counts.argmax()) * (counts.sum() >= 36)


def rebuilding_error(vector, subspace):
    """Over the subspace's limit, so that a member has 1 or less."""
    if not vector.any():
        return np.inf
    centred = vector / vector.sum() * 1024 - subspace["mean"][: len(vector)]
    axes = subspace["axes"][:, : len(vector)] / 4096
    return ((centred - axes.T @ (axes @ centred)) ** 2).sum() / subspace["limit"]


def skeleton(pixels):
    valleys = (pixels > 0).astype(np.uint8) * 255
    return cv2.ximgproc.thinning(valleys, thinningType=cv2.ximgproc.THINNING_GUOHALL) > 0


def segments(pixels, x, y):
    around = pixels[y - 13 : y + 14, x - 13 : x + 14].astype(np.float32)
    likeness = cv2.matchTemplate(around, around[8:-8, 8:-8], cv2.TM_CCORR_NORMED)
    return ndimage.label(likeness > 0.7, np.ones((3, 3)))[1]


def template_powers(pixels, low, high, gabor):
    """By frequency and orientation: the squared correlations with sine and cosine, summed."""
    y, x = np.mgrid[-5:6, -5:6]
    window = np.exp(-(x**2 + y**2) / (2 * 2.5**2)) if gabor else 1
    powers = np.zeros((8, 8, *pixels.shape))
    for i, frequency in enumerate(np.linspace(low, high, 8)):
        for j, angle in enumerate(np.arange(8) * np.pi / 8):
            phase = 2 * np.pi * frequency / 256 * (x * np.cos(angle) + y * np.sin(angle))
            for wave in np.sin, np.cos:
                powers[i, j] += signal.correlate2d(pixels, window * wave(phase), "same") ** 2
    return powers
