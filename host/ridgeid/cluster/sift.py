"""Bags of words from SIFT descriptors, at SIFT's own points or at GFTT corners."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from sklearn.cluster import MiniBatchKMeans

from ridgeid.cluster.distances import stacked
from ridgeid.images import read_frame
from ridgeid.progress import parallel_map
from ridgeid.sensors import Sensor

DESCRIPTOR_SIZE = 128
VOCABULARY_SAMPLE = 200_000  # descriptors, about
VOCABULARY_PASSES = 3


def describe(frame: NDArray[np.uint8], detector: str, points: int) -> NDArray[np.float32]:
    """A row for each of the strongest points, and for any that tie. A blank frame has none."""
    sift = cv2.SIFT.create(points)
    descriptors: ArrayLike | None
    if detector == "sift":
        _, descriptors = sift.detectAndCompute(frame, None)
    else:
        corners = cv2.GFTTDetector.create(points).detect(frame)
        descriptors = sift.compute(frame, corners)[1] if corners else None
    if descriptors is None:
        return np.empty((0, DESCRIPTOR_SIZE), np.float32)
    return np.asarray(descriptors, np.float32)


def learn_vocabulary(
    descriptors: NDArray[np.float32], words: int, seed: int
) -> NDArray[np.float32]:
    """K-means centres. If there are too few descriptors, each is a word."""
    if len(descriptors) <= words:
        return descriptors if len(descriptors) else np.zeros((1, DESCRIPTOR_SIZE), np.float32)
    kmeans = MiniBatchKMeans(
        words,
        init="random",
        n_init=1,
        batch_size=4096,
        max_iter=VOCABULARY_PASSES,
        max_no_improvement=None,
        reassignment_ratio=0,
        compute_labels=False,
        random_state=seed,
    )
    return np.asarray(kmeans.fit(descriptors).cluster_centers_)


def count_words(
    enrolled: Sequence[Path],
    probes: Sequence[Path],
    sensor: Sensor,
    detector: str,
    points: int,
    words: int,
    seed: int,
) -> sparse.csr_array:
    """A row of word counts for each enrolled touch, then each probe.

    The vocabulary comes from a sample of the enrolled touches. The other touches' descriptors are
    dropped as soon as they are counted, since a suite has millions.
    """

    def described(path: Path) -> NDArray[np.float32]:
        return describe(read_frame(path, sensor), detector, points)

    chosen = np.random.default_rng(seed).permutation(len(enrolled))[: VOCABULARY_SAMPLE // points]
    paths = [enrolled[number] for number in chosen]
    sample = dict(zip(paths, parallel_map(described, paths, "vocabulary"), strict=True))
    vocabulary = learn_vocabulary(np.vstack(list(sample.values())), words, seed)
    half_squares = (vocabulary**2).sum(axis=1) / 2

    def counted(path: Path) -> NDArray[np.uint16]:
        nearness = (sample[path] if path in sample else described(path)) @ vocabulary.T
        nearness -= half_squares
        return np.bincount(nearness.argmax(axis=1), minlength=len(vocabulary)).astype(np.uint16)

    return stacked(parallel_map(counted, [*enrolled, *probes], "words"))
