"""Rates with 95% confidence bounds that allow for touches of one finger failing together."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import betaincinv

DRAWS = 1000
TAILS = [0.025, 0.975]


@dataclass(frozen=True)
class Rate:
    count: int
    total: int
    low: float
    high: float

    @property
    def value(self) -> float:
        return self.count / self.total

    @property
    def bounds(self) -> str:
        return f"{self.low:.2%} to {self.high:.2%}"

    def __str__(self) -> str:
        return f"{self.value:.2%} ({self.bounds})"


class Bootstrap:
    """Draws the fingers of some touches again and again, with replacement."""

    def __init__(self, fingers: Sequence[str], seed: int = 0) -> None:
        names, self._finger = np.unique(fingers, return_inverse=True)
        rng = np.random.default_rng(seed)
        self._draws = rng.multinomial(len(names), np.full(len(names), 1 / len(names)), DRAWS)

    def weights(self, draw: int) -> NDArray[np.int64]:
        """How often each touch occurs in a draw."""
        return np.asarray(self._draws[draw, self._finger])

    def rate(self, events: ArrayLike) -> Rate:
        """The share of the touches for which `events` is true."""
        happened = np.asarray(events, bool)
        by_finger = np.bincount(self._finger, happened), np.bincount(self._finger)
        counts, totals = (self._draws @ each for each in by_finger)
        return bounded(int(happened.sum()), len(happened), counts / totals)


def bounded(count: int, total: int, resampled: ArrayLike) -> Rate:
    """The wider of the bootstrap's bounds and the exact binomial ones.

    The bootstrap alone would claim certainty where no error was seen.
    """
    low, high = np.quantile(np.asarray(resampled, float), TAILS)
    if count > 0:
        low = min(low, betaincinv(count, total - count + 1, TAILS[0]))
    if count < total:
        high = max(high, betaincinv(count + 1, total - count, TAILS[1]))
    return Rate(count, total, float(low), float(high))
