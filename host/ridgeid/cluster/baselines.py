"""The alternatives to clustering: each person is a class, and a probe searches one class."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClassifierMixin
from sklearn.svm import SVC
from sklearn.utils import gen_batches
from sklearn.utils.extmath import safe_sparse_dot
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import validate_data

from ridgeid.cluster.distances import DISTANCES, Floats, Rows, dense, medoid
from ridgeid.cluster.estimators import Router, spread

BATCH = 64  # rows at a time: each has a verdict for every pair of classes


class _Classifier(ClassifierMixin, Router):  # type: ignore[misc]
    def fit(self, X: Rows, y: ArrayLike) -> Self:
        rows, y = validate_data(self, X, y, accept_sparse="csr", dtype=np.float64)
        check_classification_targets(y)
        self.classes_, self.labels_ = np.unique(y, return_inverse=True)
        self._fit(rows)
        return self

    def _fit(self, rows: Rows) -> None:
        raise NotImplementedError

    def predict(self, X: Rows) -> NDArray[Any]:
        nearest = super().predict(X)
        return np.asarray(self.classes_[nearest])


class ClassCentroid(_Classifier):
    """Chooses the class with the nearest medoid."""

    def __init__(self, *, distance: str = "euclidean") -> None:
        self.distance = distance

    def _fit(self, rows: Rows) -> None:
        members = (np.flatnonzero(self.labels_ == label) for label in range(len(self.classes_)))
        self.centres_ = dense(rows[[own[medoid(rows[own], self.distance)] for own in members]])

    def _costs(self, rows: Rows) -> Floats:
        return DISTANCES[self.distance](rows, self.centres_)


class ClassSVM(_Classifier):
    """Chooses the class that loses least often among one-versus-one linear SVMs.

    Hundreds of classes make 100,000 machines, so all products between rows are taken once, ahead.
    That needs 8 bytes for each pair of rows.
    """

    def _fit(self, rows: Rows) -> None:
        self.rows_ = rows / spread(rows) ** 2
        self.svm_ = SVC(kernel="precomputed", decision_function_shape="ovo")
        if len(self.classes_) > 1:
            products = np.empty((rows.shape[0], rows.shape[0]))
            for batch in gen_batches(rows.shape[0], BATCH):
                products[batch] = self._products(rows[batch])
            self.svm_.fit(products, self.labels_)

    def _products(self, rows: Rows) -> Floats:
        return np.ascontiguousarray(safe_sparse_dot(self.rows_, dense(rows).T).T)

    def _costs(self, rows: Rows) -> Floats:
        count = len(self.classes_)
        losses = np.zeros((rows.shape[0], count))
        if count == 1:
            return losses
        first, second = np.triu_indices(count, 1)
        for batch in gen_batches(rows.shape[0], BATCH):
            verdicts = self.svm_.decision_function(self._products(rows[batch]))
            if count == 2:  # scikit-learn turns the sign round for a single pair
                verdicts = -verdicts[:, None]
            losers = np.where(verdicts > 0, second, first)
            losses[batch] = [np.bincount(row, minlength=count) for row in losers]
        return losses
