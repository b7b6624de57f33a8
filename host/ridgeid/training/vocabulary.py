"""Learns the vocabulary tree: branches of real centroids, each over leaves of signs."""

from collections.abc import Callable

import numpy as np

from ridgeid._native import lib
from ridgeid.progress import track
from ridgeid.training.descriptor import Floats
from ridgeid.training.draft import Draft, fill

ITERATIONS = 12


def fit(draft: Draft, descriptors: Floats, rng: np.random.Generator) -> None:
    branches = _cluster(descriptors, lib.RID_BRANCHES, _to_unit, rng)
    nearest = (descriptors @ branches.T).argmax(axis=1)
    leaves = []
    for branch in track(range(lib.RID_BRANCHES), "growing the vocabulary", "branch"):
        members = np.vstack([branches[branch], descriptors[nearest == branch]])
        leaves.append(_cluster(members, lib.RID_LEAVES, np.sign, rng))
    tree = draft.fields.vocabulary
    fill(tree.branches, branches * 127 / np.abs(branches).max(), np.int8)
    fill(tree.leaves, np.packbits(np.vstack(leaves) > 0, axis=1, bitorder="little"), np.uint8)


def _to_unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))


def _cluster(
    vectors: Floats, count: int, constrain: Callable[[Floats], Floats], rng: np.random.Generator
) -> Floats:
    """k-means by the dot product, with the centroids held to the form in which they are stored."""
    centroids = constrain(rng.choice(vectors, count, replace=len(vectors) < count))
    for _ in range(ITERATIONS):
        nearest = (vectors @ centroids.T).argmax(axis=1)
        sums = np.eye(count, dtype=np.float32)[nearest].T @ vectors
        centroids = constrain(sums + np.float32(1e-3) * centroids)  # an empty cluster stays put
    return centroids
