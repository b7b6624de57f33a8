"""The band of ridge frequencies, from the mean power spectrum of some prints."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ridgeid.locate.image import RidgeImage

SIDE = 256  # frequencies are periods in this many pixels
ENERGY_SHARE = 0.7


@dataclass(frozen=True)
class Band:
    """Where the ridges' energy lies. Without any energy, all three frequencies are 0."""

    low: int
    peak: int
    high: int
    energy: NDArray[np.float64]  # summed by frequency
    spectrum: NDArray[np.float64]  # with frequency 0 in the middle


def find_band(images: Iterable[RidgeImage]) -> Band:
    """The narrowest band, centred on the peak, that holds 70% of the energy."""
    spectrum = np.zeros((SIDE, SIDE))
    for image in images:
        for top in range(0, image.height, SIDE):
            for left in range(0, image.width, SIDE):
                tile = image.pixels[top : top + SIDE, left : left + SIDE]
                # Padding with the mean is padding with zeros, once the mean is gone.
                spectrum += np.abs(np.fft.fft2(tile - tile.mean(), (SIDE, SIDE))) ** 2
    spectrum[0, :] = spectrum[:, 0] = 0  # the images' edges draw lines along the axes
    axis = np.fft.fftfreq(SIDE, 1 / SIDE)
    radii = np.rint(np.hypot(axis, axis[:, None])).astype(np.intp)
    energy = np.bincount(radii.ravel(), spectrum.ravel()).astype(np.float64)
    peak = int(energy.argmax())
    within = np.bincount(np.abs(np.arange(len(energy)) - peak), energy).cumsum()
    reach = int(np.searchsorted(within, ENERGY_SHARE * energy.sum()))
    return Band(max(peak - reach, 0), peak, peak + reach, energy, np.fft.fftshift(spectrum))
