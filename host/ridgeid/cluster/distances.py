"""Distances from many histograms, dense or sparse, to a few dense centres."""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import row_norms

Floats = NDArray[np.float64]
Rows = Any  # a 2-D array or a CSR array, with a histogram in each row
Distance = Callable[[Rows, Floats], Floats]

STACKED_ROWS = 1024  # at a time


def dense(rows: Rows) -> Floats:
    return np.asarray(rows.toarray() if sparse.issparse(rows) else rows, dtype=np.float64)


def stacked(rows: Iterator[NDArray[Any]]) -> sparse.csr_array:
    """Dense rows as one sparse array, without ever holding all their zeros."""
    batches = iter(lambda: list(islice(rows, STACKED_ROWS)), [])
    return sparse.vstack([sparse.csr_array(np.array(batch)) for batch in batches], format="csr")


def euclidean(rows: Rows, centres: Floats) -> Floats:
    squares = row_norms(rows, squared=True)[:, None] + row_norms(centres, squared=True)
    return np.asarray(np.sqrt(np.maximum(squares - 2 * (rows @ centres.T), 0)))


def cosine(rows: Rows, centres: Floats) -> Floats:
    """One minus the cosine. An empty histogram lies at 1 from everything."""
    lengths = row_norms(rows)[:, None] * row_norms(centres)
    return np.asarray(1 - _ratio(rows @ centres.T, lengths))


def jaccard(rows: Rows, centres: Floats) -> Floats:
    """One minus the sum of the bins' minima over the sum of their maxima."""
    rows = sparse.csr_array(rows)
    least, ones = rows.copy(), np.ones(rows.shape[1])
    shared = np.empty((rows.shape[0], len(centres)))
    for column, centre in enumerate(centres):
        np.minimum(rows.data, centre[rows.indices], out=least.data)
        shared[:, column] = least @ ones
    return 1 - _ratio(shared, (rows @ ones)[:, None] + centres.sum(axis=1) - shared)


def earth_mover(rows: Rows, centres: Floats) -> Floats:
    """The mass to move times the bins that it crosses, for histograms of equal sum."""
    return np.asarray(np.abs(_flows(rows, centres)).sum(axis=2))


def circular_earth_mover(rows: Rows, centres: Floats) -> Floats:
    """The same where the last bin meets the first. The best flow across that seam is a median."""
    flows = np.sort(_flows(rows, centres), axis=2)
    half = flows.shape[2] // 2
    return np.asarray(flows[:, :, ::-1][:, :, :half].sum(axis=2) - flows[:, :, :half].sum(axis=2))


def _flows(rows: Rows, centres: Floats) -> Floats:
    """What must cross the upper edge of each bin."""
    return np.asarray(dense(rows).cumsum(axis=1)[:, None] - centres.cumsum(axis=1))


def _ratio(above: Floats, below: Floats) -> Floats:
    return np.divide(above, below, out=np.zeros(below.shape), where=below > 0)


DISTANCES: dict[str, Distance] = {
    "euclidean": euclidean,
    "cosine": cosine,
    "jaccard": jaccard,
    "emd": earth_mover,
    "circular-emd": circular_earth_mover,
}

SHORTLISTED_MEDOIDS = 32


def medoid(rows: Rows, distance: str) -> int:
    """The row with the least total distance to the rest, among the few nearest to their mean.

    This takes linear time. It is exact for the cosine, whose total is linear in the unit vectors.
    """
    measure = DISTANCES[distance]
    if distance == "cosine":
        direction = _ratio(np.ones(rows.shape[0]), row_norms(rows)) @ rows
        return int(measure(rows, direction[None]).argmin())
    mean = np.asarray(rows.mean(axis=0)).reshape(1, -1)
    near = measure(rows, mean)[:, 0].argsort(kind="stable")[:SHORTLISTED_MEDOIDS]
    return int(near[measure(rows, dense(rows[near])).sum(axis=0).argmin()])


def bisector(centres: Floats, distance: str) -> tuple[Floats, float] | None:
    """The plane (normal, offset) that is positive nearer the second of two centres, if any is."""
    if distance == "cosine":
        first, second = normalize(centres)
        return second - first, 0.0
    if distance == "euclidean":
        first, second = centres
        return second - first, float(first @ first - second @ second) / 2
    return None
