import numpy as np
import pytest
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import check_estimator

from ridgeid.cluster.baselines import ClassCentroid, ClassSVM
from ridgeid.cluster.distances import DISTANCES
from ridgeid.cluster.estimators import DivisiveKCentroid, KCentroid, balanced, spread


@pytest.mark.parametrize(
    "estimator",
    [
        KCentroid(),
        DivisiveKCentroid(),
        DivisiveKCentroid(3, distance="cosine", balance=0.5, svm=True, n_init=2),
        ClassCentroid(),
        ClassSVM(),
    ],
    ids=repr,
)
def test_scikit_learn_accepts_the_estimator(estimator):
    check_estimator(estimator, on_skip=None)


@pytest.mark.parametrize("distance", DISTANCES)
@pytest.mark.parametrize("method", [KCentroid, DivisiveKCentroid])
def test_clear_groups_are_found(method, distance):
    truth = np.repeat([0, 1], 40)
    rows = np.random.default_rng(0).random((80, 12)) + 20 * np.eye(12)[truth * 5]
    rows /= rows.sum(axis=1, keepdims=True)
    fitted = method(2, distance=distance, n_init=4, random_state=0).fit(rows)
    assert adjusted_rand_score(truth, fitted.labels_) == 1
    assert (fitted.predict(rows) == fitted.labels_).all()


def test_restarts_escape_a_poor_start():
    rows, _ = make_blobs(300, centers=9, cluster_std=0.3, random_state=1)
    once, often = (KCentroid(9, n_init=n, random_state=0).fit(rows).inertia_ for n in (1, 10))
    assert often < once


def test_the_largest_leaf_is_split_until_all_are_small():
    rows = np.random.default_rng(0).random((200, 3))
    tree = DivisiveKCentroid(200, max_leaf=30, random_state=0).fit(rows)
    assert np.bincount(tree.labels_).max() <= 30
    shorter = DivisiveKCentroid(len(tree.splits_), random_state=0).fit(rows)
    assert np.bincount(shorter.labels_).max() > 30


@pytest.mark.parametrize("distance", DISTANCES)
@pytest.mark.parametrize("method", [KCentroid, DivisiveKCentroid])
def test_no_cluster_is_empty(method, distance):
    two_kinds = np.repeat(np.eye(4)[:2], 5, axis=0)
    assert np.bincount(method(6, distance=distance).fit_predict(two_kinds)).tolist() == [5, 5]
    assert method(6, distance=distance).fit_predict(np.zeros((5, 4))).tolist() == [0] * 5


def test_balancing_moves_the_smallest_strays_of_the_more_mixed_side():
    classes = np.array([0, 0, 0, 1, 2, 2, 1, 1, 2, 2, 2])
    side = np.arange(11) >= 6
    assert np.flatnonzero(balanced(side, classes, 0) != side).tolist() == []
    assert np.flatnonzero(balanced(side, classes, 1 / 3) != side).tolist() == [3]
    assert np.flatnonzero(balanced(side, classes, 1) != side).tolist() == [3, 4, 5]


def test_the_svm_follows_the_balanced_split():
    rows, fingers = make_blobs(600, n_features=60, centers=30, cluster_std=6, random_state=0)

    def agreement(svm):
        tree = DivisiveKCentroid(2, balance=1, svm=svm, random_state=0)
        return (tree.fit_predict(rows, fingers) == tree.predict(rows)).mean()

    assert agreement(svm=True) > agreement(svm=False)


@pytest.mark.parametrize("people", [2, 7])
def test_the_svm_baseline_is_scikit_learns_own(people):
    rows, labels = make_blobs(200, n_features=5, centers=people, cluster_std=5, random_state=0)
    scaled = rows / spread(rows)
    expected = SVC(kernel="linear").fit(scaled, labels).predict(scaled)
    assert (ClassSVM().fit(rows, labels).predict(rows) == expected).all()
