"""The template correlation method: distinct points are outliers among the responses to a bank."""

from dataclasses import asdict, dataclass
from typing import Any, Literal

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy import fft

from ridgeid._native import ffi, lib
from ridgeid.errors import RidgeidError
from ridgeid.locate.image import RidgeImage
from ridgeid.locate.result import Located, check_cluster
from ridgeid.locate.spectrum import SIDE, Band, find_band
from ridgeid.progress import track

FREQUENCIES = ORIENTATIONS = 8
REACH = 5  # templates are 11x11
GABOR_SIGMA = 2.5


@dataclass(frozen=True)
class Options:
    """docs/locate.md explains each."""

    templates: Literal["sine", "gabor"] = "sine"
    accumulate: Literal["orientation", "frequency"] | None = None  # by default, as suits the rest
    local_frequency: bool = False
    outlier: float = 2.5
    cluster: bool = True
    min_cluster: int | None = None

    def __post_init__(self) -> None:
        check_cluster(self.cluster, self.min_cluster)
        if self.local_frequency and self.accumulate == "orientation":
            raise RidgeidError(
                "--local-frequency leaves one frequency, so summing over orientation leaves no "
                "features",
                "use --accumulate frequency",
            )
        if not 0 < self.outlier < np.inf:
            raise RidgeidError("--outlier must be a number above 0")

    def settings(self) -> dict[str, Any]:
        """Every option, with the defaults worked out."""
        return asdict(self) | {"accumulate": self.sums_over, "min_cluster": self.least_weight}

    @property
    def least_weight(self) -> int:
        return self.cluster * (self.min_cluster or 1)

    @property
    def sums_over(self) -> str:
        return self.accumulate or ("frequency" if self.local_frequency else "orientation")


@dataclass(frozen=True)
class Outliers(Located):
    """The points, and the feature space that they came from."""

    band: Band
    components: NDArray[np.float64]  # the first two of each pixel, in standard deviations

    def extras(self) -> dict[str, object]:
        return {"band": {"low": self.band.low, "peak": self.band.peak, "high": self.band.high}}

    def details(self) -> list[dict[str, object]]:
        own = self.components[self.places[:, 1], self.places[:, 0]]
        return [
            {"strength": round(float(np.hypot(*pair)), 3), "components": pair.round(3).tolist()}
            for pair in own
        ]


def locate(image: RidgeImage, options: Options, band: Band | None = None) -> Outliers:
    """The band is the image's own unless one is given."""
    band = band or find_band([image])
    template = np.ones((2 * REACH + 1,) * 2, np.uint8)
    valid = cv2.erode(image.contact.astype(np.uint8), template, borderValue=(0,)) > 0
    components = np.zeros((*valid.shape, 2))
    if valid.any():
        vectors = features(image, options, band)[:, valid].T
        if options.local_frequency:  # the local orientation comes first
            order = (vectors.argmax(axis=1)[:, None] + np.arange(ORIENTATIONS)) % ORIENTATIONS
            vectors = np.take_along_axis(vectors, order, axis=1)
        components[valid] = principal_components(vectors)
    located = (np.linalg.norm(components, axis=2) > options.outlier).astype(np.uint8)
    if options.cluster:
        least = options.least_weight
        lib.rid_locate_cluster(ffi.from_buffer(located), image.width, image.height, least)
    return Outliers(image, np.argwhere(located)[:, ::-1], int(valid.sum()), band, components)


def template_factors(options: Options, band: Band) -> NDArray[np.complex128]:
    """Each template as a column and a row, whose product is its cosine + i sine.

    The axes are frequency, orientation, column or row, and offset from the centre.
    """
    offsets = np.arange(-REACH, REACH + 1)
    angles = np.arange(ORIENTATIONS) * np.pi / ORIENTATIONS
    normals = np.column_stack([np.sin(angles), np.cos(angles)])
    waves = np.multiply.outer(2 * np.pi * _frequencies(band) / SIDE, normals)
    window = np.exp(-(offsets**2) / (2 * GABOR_SIGMA**2)) if options.templates == "gabor" else 1
    return np.asarray(window * np.exp(1j * np.multiply.outer(waves, offsets)))


def features(image: RidgeImage, options: Options, band: Band) -> NDArray[np.float32]:
    """Eight planes of summed squared correlations, true at REACH or more from the edges."""
    shape = [fft.next_fast_len(side) for side in image.pixels.shape]
    spectrum = fft.fft2(image.pixels.astype(np.float32), shape)
    factors = template_factors(options, band).astype(np.complex64)
    nearest = _nearest_frequency(image, band) if options.local_frequency else None
    sums = np.zeros((ORIENTATIONS, image.height, image.width), np.float32)
    for frequency, orientation in track(list(np.ndindex(FREQUENCIES, ORIENTATIONS)), "templates"):
        column, row = map(fft.fft, factors[frequency, orientation], shape)
        response = fft.ifft2(spectrum * np.outer(column, row), overwrite_x=True)
        power = np.abs(response[REACH : image.height, REACH : image.width]) ** 2
        if nearest is not None:
            power *= nearest[:-REACH, :-REACH] == frequency
        plane = orientation if options.sums_over == "frequency" else frequency
        sums[plane, :-REACH, :-REACH] += power
    return sums


def principal_components(vectors: NDArray[np.float32]) -> NDArray[np.float64]:
    """The first two, in standard deviations. One without variance is 0."""
    centred = vectors - vectors.mean(axis=0, dtype=np.float64).astype(vectors.dtype)
    variances, axes = np.linalg.eigh(centred.T @ centred / len(centred))
    spread = np.sqrt(variances[:-3:-1].clip(min=0))
    return np.asarray(centred @ axes[:, :-3:-1] / np.where(spread > 1, spread, np.inf), np.float64)


def _frequencies(band: Band) -> NDArray[np.float64]:
    return np.linspace(band.low, band.high, FREQUENCIES)


def _nearest_frequency(image: RidgeImage, band: Band) -> NDArray[np.intp]:
    bank = _frequencies(band)
    local = SIDE / image.period_map.clip(min=1)
    return np.asarray(np.searchsorted((bank[1:] + bank[:-1]) / 2, local))
