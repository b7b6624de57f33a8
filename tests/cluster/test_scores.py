import numpy as np
import pytest

from ridgeid.cluster.scores import Pairs, Search

# Touches 0 to 2 are of the first probe's finger, and 3 and 4 of the second's.
LABELS = np.array([0, 0, 1, 1, 2, 0, 2])
PAIRS = Pairs(np.array([0, 0, 0, 1, 1]), np.arange(5), np.array([0.5, 0.2, 0.9, 0.3, 0.0]))


def test_scores_follow_the_thesis():
    search = Search(LABELS, np.array([[0, 1, 2], [0, 2, 1]]), PAIRS)
    assert search.lengths(1).tolist() == [3, 3]
    nearest = search.scores(search.lengths(1))
    assert (nearest.s_f, nearest.s_o) == pytest.approx((0.5, (1 - 0.5 * 0.8) / 2))
    two = search.scores(search.lengths(2))
    assert (two.s_f, two.s_o) == pytest.approx((1, (1 - 0.5 * 0.8 * 0.1) / 2))


def test_a_group_off_the_route_is_never_searched():
    search = Search(LABELS, [np.array([1]), np.array([], int)], PAIRS)
    assert search.lengths(3).tolist() == [2, 0]
    assert search.scores(100).cover.tolist() == pytest.approx([0.9, 0])


def test_a_shortlist_inside_a_group_takes_exactly_its_length():
    every = np.arange(100)
    search = Search(np.zeros(100, int), np.zeros((100, 1), int), Pairs(every, every, np.ones(100)))
    assert [search.scores(length).s_f for length in (1, 30, 100)] == [0.01, 0.3, 1]
