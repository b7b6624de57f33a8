import numpy as np
import pytest
from scipy.stats import binomtest

from ridgeid.evaluation.figures import Attempt, Figures
from ridgeid.evaluation.rates import Bootstrap

PROBES = [
    Attempt("a", "match", "a", 9.0, ["a", "b"], 0.2),
    Attempt("a", "no-match", "a", 5.0, ["b", "a", "a", "c"], 0.4),
    Attempt("b", "match", "c", 8.0, ["c", "a", "b"], 0.3),
    Attempt("b", "no-match", "a", 1.0, ["a"], 0.1),
    Attempt("c", "poor-image"),
]
STRANGERS = [
    Attempt("x", "match", "a", 7.0, ["a"], 0.1),
    Attempt("x", "no-match", "a", 5.0, ["a"], 0.1),
    *[Attempt(f"y{n}", "no-match", "b", 2.0, ["b"], 0.1) for n in range(197)],
    Attempt("z", "no-finger"),
]


def test_figures_worked_out_by_hand():
    summary = Figures(PROBES, STRANGERS).summary()
    del summary["bounds"]
    assert summary == {
        "probes": 5,
        "strangers": 200,
        "hit_rate": 0.6,
        "penetration": 0.25,
        "shortlist_length": 2.5,
        "rank1": 0.4,
        "fnir_at_fpir_0.01": 0.6,  # two strangers may pass
        "fnir_at_fpir_0.001": 0.8,  # none may
        "fnir_default": 0.8,
        "fpir_default": 0.005,
        "strangers_accepted": 1,
        "wrong_finger": 1,
        "probes_refused": 1,
    }


def test_curves_worked_out_by_hand():
    figures = Figures(PROBES, STRANGERS)
    penetration, hits = figures.hit_curve()
    assert penetration == pytest.approx([0.1, 0.175, 0.225, 0.25])
    assert hits == pytest.approx([0.2, 0.4, 0.6, 0.6])
    fpir, fnir = figures.error_curve()
    assert fpir[:3] == pytest.approx([0, 0.005, 0.01])
    assert fnir[:3] == pytest.approx([0.8, 0.8, 0.6])  # a tie with a stranger is a miss


def test_without_strangers_there_is_no_fpir():
    figures = Figures(PROBES, [])
    assert list(figures.rates) == ["hit_rate", "rank1", "fnir_default"]
    assert "no strangers" in figures.caution


def test_no_errors_still_leave_a_bound():
    rate = Bootstrap([str(n // 10) for n in range(300)]).rate(np.zeros(300))
    assert (rate.low, rate.high) == pytest.approx(tuple(binomtest(0, 300).proportion_ci()))


def test_bounds_cover_the_truth_when_fingers_fail_together():
    rng = np.random.default_rng(0)
    bootstrap = Bootstrap([str(n // 10) for n in range(1000)])
    covered, binomial = [], []
    for _ in range(200):
        missed = rng.random(1000) < np.repeat(rng.beta(0.2, 1.8, 100), 10)  # a mean of 0.1
        rate, naive = bootstrap.rate(missed), binomtest(missed.sum(), 1000).proportion_ci()
        covered.append(rate.low <= 0.1 <= rate.high)
        binomial.append(naive.low <= 0.1 <= naive.high)
    assert np.mean(covered) > 0.9 > np.mean(binomial) + 0.1
