"""Learns what distinct regions look like, from those that the main detector finds."""

from collections.abc import Iterable

import cv2
import numpy as np
from numpy.typing import NDArray

from ridgeid import core
from ridgeid._native import lib
from ridgeid.errors import RidgeidError
from ridgeid.images import Pixels
from ridgeid.locate import csm
from ridgeid.locate.image import RidgeImage, normalise
from ridgeid.maps import RidgeMap
from ridgeid.sensors import Sensor

# rid_subspace
SUBSPACE = np.dtype(
    [
        ("mean", "<i2", lib.RID_LOCATE_BINS),
        ("axes", "<i2", (lib.RID_LOCATE_AXES, lib.RID_LOCATE_BINS)),
        ("limit", "<u4"),
    ]
)
ACCEPTED = 0.95  # of the training's distinct regions
TRUSTED = 0.25  # of the points, by quality: the others include noise
FEWEST = 8  # regions of each kind
PLAIN_SPACING = 9  # pixels between the plain regions, and from them to any distinct one
KIND_SIGMA = 2.0


def fit(frames: Iterable[Pixels], sensor: Sensor) -> bytes:
    """A rid_locate_basis. A few hundred frames are plenty, and the result is reproducible."""
    regions = [found for frame in frames if (found := _regions(frame, sensor))]
    if not regions:
        raise _too_few()
    histograms, signatures, qualities, forks = map(np.concatenate, zip(*regions, strict=True))
    elsewhere = np.isnan(qualities)
    distinct = qualities >= np.nanquantile(qualities, 1 - TRUSTED)
    plain = histograms[elsewhere]
    subspaces = [
        fit_subspace(histograms[distinct], plain),
        fit_subspace(histograms[distinct & ~forks], plain),
        fit_subspace(histograms[distinct & forks], plain),
        fit_subspace(signatures[distinct], signatures[elsewhere]),
    ]
    return b"".join(subspace.tobytes() for subspace in subspaces)


def fit_subspace(distinct: NDArray[np.uint16], plain: NDArray[np.uint16]) -> NDArray[np.void]:
    """The principal axes of the distinct vectors: as many as let the fewest plain ones through."""
    members, others = _shares(distinct), _shares(plain)
    if min(len(members), len(others)) < FEWEST:
        raise _too_few()
    mean = members.mean(axis=0).round()
    axes = np.linalg.svd(members - mean, full_matrices=False)[2][: lib.RID_LOCATE_AXES]
    axes *= np.sign(axes[:, :1] + 1e-9)  # an axis's sign is arbitrary

    def errors(vectors: NDArray[np.float64], count: int) -> NDArray[np.float64]:
        centred = vectors - mean
        return np.asarray((centred**2).sum(axis=1) - ((centred @ axes[:count].T) ** 2).sum(axis=1))

    limits = {n: np.quantile(errors(members, n), ACCEPTED) for n in range(1, len(axes) + 1)}
    count = min(limits, key=lambda n: (errors(others, n) <= limits[n]).mean())
    subspace = np.zeros((), SUBSPACE)
    subspace["mean"][: len(mean)] = mean
    subspace["axes"][:count, : len(mean)] = np.rint(axes[:count] * lib.RID_LOCATE_AXIS_ONE)
    subspace["limit"] = max(limits[count], 0)
    return subspace


def _shares(vectors: NDArray[np.uint16]) -> NDArray[np.float64]:
    usable = vectors[vectors.any(axis=1)].astype(np.float64)
    return np.asarray(usable * lib.RID_LOCATE_ONE / usable.sum(axis=1, keepdims=True))


def _regions(frame: Pixels, sensor: Sensor) -> tuple[np.ndarray, ...] | None:
    """Of each region: its histogram, its signature, its point's quality or NaN, and if a fork."""
    view = core.extract(frame, sensor)
    if not isinstance(view, bytes):
        return None
    image = normalise(frame, sensor)
    detected = RidgeMap(view).points
    points = detected[:, :2].astype(np.intp).clip(0, (image.width - 1, image.height - 1))
    places = np.concatenate([points, _plain_places(image, points)])
    # A fork has more ridge than valley round it, and an ending more valley.
    shade = cv2.GaussianBlur(image.pixels.astype(np.float32), (0, 0), KIND_SIGMA)
    return (
        csm.histograms(image, places),
        csm.measure(image, places, csm.Options())["signature"],
        np.concatenate([detected[:, 3], np.full(len(places) - len(points), np.nan)]),
        shade[places[:, 1], places[:, 0]] < 0,
    )


def _plain_places(image: RidgeImage, points: NDArray[np.intp]) -> NDArray[np.intp]:
    grid = np.argwhere(image.contact[::PLAIN_SPACING, ::PLAIN_SPACING])[:, ::-1] * PLAIN_SPACING
    gaps = np.linalg.norm(grid[:, None] - points, axis=2)
    return np.asarray(grid[(gaps > PLAIN_SPACING).all(axis=1)])


def _too_few() -> RidgeidError:
    return RidgeidError("the prints have too few distinct points to learn from", "give more prints")
