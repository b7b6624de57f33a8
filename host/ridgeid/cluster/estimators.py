"""K-centroid clustering, direct and divisive, as scikit-learn estimators."""

from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.svm import LinearSVC
from sklearn.utils import Tags, check_consistent_length, check_random_state
from sklearn.utils._param_validation import Interval, StrOptions
from sklearn.utils.extmath import row_norms
from sklearn.utils.validation import check_is_fitted, validate_data

from ridgeid.cluster.distances import DISTANCES, Floats, Rows, bisector, dense, medoid

Labels = NDArray[np.intp]

SAME = 1e-7  # histograms nearer than this differ by rounding alone
COUNT = Interval(Integral, 1, None, closed="left")


class Router(BaseEstimator):  # type: ignore[misc]
    """Sends a histogram to the group that costs least. Ties go to the lower number."""

    distance: str

    def costs(self, X: Rows) -> Floats:
        """For each row, the cost of each group: a search visits them in rising order."""
        check_is_fitted(self)
        return self._costs(self._rows(X, reset=False))

    def predict(self, X: Rows) -> NDArray[Any]:
        return np.asarray(self.costs(X).argmin(axis=1))

    def _costs(self, rows: Rows) -> Floats:
        raise NotImplementedError

    def _rows(self, X: Rows, *, reset: bool) -> Rows:
        return validate_data(self, X, accept_sparse="csr", dtype=np.float64, reset=reset)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags


class KCentroid(ClusterMixin, Router):  # type: ignore[misc]
    """K-medoids: each cluster's centre is one of its members.

    Of `n_init` random starts, the one with the least total distance is kept. No cluster is ever
    empty: if the rows are too few or too alike, there are fewer than `n_clusters`.

    Fitting sets `labels_`, `cluster_centers_`, `inertia_` (the total distance) and `n_iter_`.
    """

    _parameter_constraints: ClassVar = {
        "n_clusters": [COUNT],
        "distance": [StrOptions(set(DISTANCES))],
        "n_init": [COUNT],
        "max_iter": [COUNT],
        "random_state": ["random_state"],
    }

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        distance: str = "euclidean",
        n_init: int = 1,
        max_iter: int = 30,
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.distance = distance
        self.n_init = n_init
        self.max_iter = max_iter
        self.random_state = random_state

    def fit(self, X: Rows, y: ArrayLike | None = None) -> Self:
        self._validate_params()
        rows, random = self._rows(X, reset=True), check_random_state(self.random_state)
        runs = (self._settle(rows, self._seeds(rows, random)) for _ in range(self.n_init))
        best = min(runs, key=lambda run: run[0])
        self.inertia_, self.labels_, self.cluster_centers_, self.n_iter_ = best
        return self

    def _seeds(self, rows: Rows, random: np.random.RandomState) -> Floats:
        """Random rows, all different, and none of them empty unless all are."""
        free = row_norms(rows) > 0
        seeds: list[Floats] = []
        while free.any() and len(seeds) < self.n_clusters:
            chosen = random.choice(np.flatnonzero(free))
            seeds.append(dense(rows[[chosen]]))
            free &= DISTANCES[self.distance](rows, seeds[-1])[:, 0] > SAME
            free[chosen] = False
        return np.vstack(seeds) if seeds else dense(rows[[0]])

    def _settle(self, rows: Rows, centres: Floats) -> tuple[float, Labels, Floats, int]:
        rounds = 0
        while True:
            rounds += 1
            distances = DISTANCES[self.distance](rows, centres)
            used, labels = np.unique(distances.argmin(axis=1), return_inverse=True)
            members = [np.flatnonzero(labels == label) for label in range(len(used))]
            moved = dense(rows[[group[medoid(rows[group], self.distance)] for group in members]])
            if rounds == self.max_iter or np.array_equal(moved, centres):
                return float(distances.min(axis=1).sum()), labels, centres[used], rounds
            centres = moved

    def _costs(self, rows: Rows) -> Floats:
        return DISTANCES[self.distance](rows, self.cluster_centers_)


@dataclass(frozen=True)
class Split:
    """Part of leaf `leaf` leaves it for a new leaf. Split number n makes leaf n + 1."""

    leaf: int
    centres: Floats  # of those that stay, and of those that go
    plane: tuple[Floats, float] | None  # decides in place of the centres

    def margin(self, rows: Rows, distance: str) -> Floats:
        """Positive for the rows that go, and larger the surer that is."""
        if self.plane:
            normal, offset = self.plane
            return np.asarray(rows @ normal + offset)
        stay, go = DISTANCES[distance](rows, self.centres).T
        return np.asarray(stay - go)


class DivisiveKCentroid(ClusterMixin, Router):  # type: ignore[misc]
    """A tree grown by splitting its largest leaf in two with `KCentroid`.

    It stops at `n_clusters` leaves, or when none holds more than `max_leaf` rows or can be split.
    `balance` is the share of stray rows that each split moves to the rest of their class, which
    `y` gives; without `y` no row is a stray. With `svm`, a linear SVM routes at each split.

    A leaf costs the sum of the margins by which a row was sent the other way on the path to it.
    Fitting sets `labels_` and `splits_`.
    """

    _parameter_constraints: ClassVar = {
        "n_clusters": [COUNT],
        "distance": [StrOptions(set(DISTANCES))],
        "max_leaf": [COUNT],
        "balance": [Interval(Real, 0, 1, closed="both")],
        "svm": ["boolean"],
        "n_init": [COUNT],
        "random_state": ["random_state"],
    }

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        distance: str = "euclidean",
        max_leaf: int = 1,
        balance: float = 0.0,
        svm: bool = False,
        n_init: int = 1,
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.distance = distance
        self.max_leaf = max_leaf
        self.balance = balance
        self.svm = svm
        self.n_init = n_init
        self.random_state = random_state

    def fit(self, X: Rows, y: ArrayLike | None = None) -> Self:
        self._validate_params()
        rows, random = self._rows(X, reset=True), check_random_state(self.random_state)
        classes = np.arange(rows.shape[0]) if y is None else np.unique(y, return_inverse=True)[1]
        check_consistent_length(rows, classes)
        halver = KCentroid(2, distance=self.distance, n_init=self.n_init, random_state=random)
        self.labels_: Labels = np.zeros(rows.shape[0], np.intp)
        self.splits_: list[Split] = []
        indivisible: list[int] = []
        while len(self.splits_) + 1 < self.n_clusters:
            sizes = np.bincount(self.labels_)
            sizes[indivisible] = 0
            leaf = int(sizes.argmax())
            if sizes[leaf] <= self.max_leaf:
                break
            members = np.flatnonzero(self.labels_ == leaf)
            inside = rows[members]
            centres, going = halver.fit(inside).cluster_centers_, halver.labels_ == 1
            if not going.any():
                indivisible.append(leaf)
                continue
            going = balanced(going, classes[members], self.balance)
            plane = _svm_plane(inside, going) if self.svm else bisector(centres, self.distance)
            self.splits_.append(Split(leaf, centres, plane))
            self.labels_[members[going]] = len(self.splits_)
        return self

    def fit_predict(self, X: Rows, y: ArrayLike | None = None) -> Labels:
        return self.fit(X, y).labels_  # the inherited one drops `y`

    def _costs(self, rows: Rows) -> Floats:
        costs = np.zeros((rows.shape[0], len(self.splits_) + 1))
        for new, split in enumerate(self.splits_, start=1):
            margin = split.margin(rows, self.distance)
            # A row on the border stays, as it did in fitting.
            costs[:, new] = costs[:, split.leaf] + np.where(margin > 0, 0, SAME - margin)
            costs[:, split.leaf] += np.maximum(margin, 0)
        return costs


def balanced(side: NDArray[np.bool_], classes: Labels, share: float) -> NDArray[np.bool_]:
    """Move a share of the strays out of the side with more classes, the smallest classes first.

    A stray is a row whose class lies mostly on the other side. Neither side is ever emptied.
    """
    tally = np.zeros((2, classes.max() + 1), np.intp)
    np.add.at(tally, (side.astype(np.intp), classes), 1)
    mixed = int(np.count_nonzero(tally, axis=1).argmax())
    here, there = tally[mixed, classes], tally[1 - mixed, classes]
    strays = np.flatnonzero((side == mixed) & (here < there))
    strays = strays[np.lexsort((classes[strays], here[strays]))]
    moved = side.copy()
    moved[strays[: min(round(share * len(strays)), tally[mixed].sum() - 1)]] = not mixed
    return moved


def spread(rows: Rows) -> float:
    """The root mean square distance from the mean: the unit in which an SVM's penalty is 1."""
    mean = np.asarray(rows.mean(axis=0)).ravel()
    return float(np.sqrt(max(row_norms(rows, squared=True).mean() - mean @ mean, SAME**2)))


def _svm_plane(rows: Rows, going: NDArray[np.bool_]) -> tuple[Floats, float]:
    """With a unit normal, so that the margins of all splits are in one unit."""
    unit = spread(rows)
    # A large constant feature keeps liblinear from penalising the offset.
    svm = LinearSVC(dual=False, intercept_scaling=100).fit(rows / unit, going)
    length = float(np.linalg.norm(svm.coef_)) or 1.0
    return svm.coef_[0] / length, float(svm.intercept_[0]) * unit / length
