import numpy as np
import pytest
from scipy import sparse
from scipy.optimize import linprog
from scipy.spatial.distance import cdist

from ridgeid.cluster.distances import DISTANCES, bisector, medoid


def histograms(count, bins=12, seed=0):
    rows = np.random.default_rng(seed).dirichlet(np.full(bins, 0.6), count)
    rows[rows < 0.02] = 0
    return rows / rows.sum(axis=1, keepdims=True)


def transport(supply, demand, circular):
    """Earth mover's distance as the linear programme that defines it."""
    bins = len(supply)
    ground = np.abs(np.subtract.outer(np.arange(bins), np.arange(bins)))
    ground = np.minimum(ground, bins - ground) if circular else ground
    sums = np.vstack([np.kron(np.eye(bins), np.ones(bins)), np.kron(np.ones(bins), np.eye(bins))])
    return linprog(ground.ravel(), A_eq=sums, b_eq=np.r_[supply, demand]).fun


REFERENCES = {
    "euclidean": "euclidean",
    "cosine": "cosine",
    "jaccard": lambda a, b: 1 - np.minimum(a, b).sum() / np.maximum(a, b).sum(),
    "emd": lambda a, b: transport(a, b, circular=False),
    "circular-emd": lambda a, b: transport(a, b, circular=True),
}


@pytest.mark.parametrize("bins", [7, 12])
@pytest.mark.parametrize("name", DISTANCES)
def test_distance_agrees_with_its_definition(name, bins):
    rows, centres = histograms(5, bins), histograms(2, bins, seed=1)
    expected = cdist(rows, centres, REFERENCES[name])
    for form in (np.asarray, sparse.csr_array):
        np.testing.assert_allclose(DISTANCES[name](form(rows), centres), expected, atol=1e-7)


@pytest.mark.parametrize("name", ["cosine", "jaccard"])
def test_an_empty_histogram_is_far_from_everything(name):
    centres = np.vstack([histograms(1), np.zeros(12)])
    assert DISTANCES[name](np.zeros((1, 12)), centres).tolist() == [[1, 1]]


@pytest.mark.parametrize("name", DISTANCES)
def test_the_quick_medoid_is_the_true_one(name):
    for seed in range(5):
        rows = histograms(300, seed=seed)
        assert medoid(rows, name) == DISTANCES[name](rows, rows).sum(axis=0).argmin()


@pytest.mark.parametrize("name", ["cosine", "euclidean"])
def test_the_bisector_takes_the_side_of_the_nearer_centre(name):
    rows, centres = histograms(200), histograms(2, seed=1)
    normal, offset = bisector(centres, name)
    assert ((rows @ normal + offset > 0) == DISTANCES[name](rows, centres).argmin(axis=1)).all()
