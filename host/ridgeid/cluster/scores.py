"""S_f and S_o: how often a probe's search holds its own finger, and how much of it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from ridgeid.cluster.distances import Floats

Numbers = NDArray[np.intp]


@dataclass(frozen=True)
class Pairs:
    """Each probe with each enrolled touch of its own finger."""

    probe: Numbers
    touch: Numbers
    overlap: Floats  # the share of the probe that the touch covers


@dataclass(frozen=True)
class Scores:
    """For each probe: 1 if its search holds its finger, and 1 - product(1 - overlap) over that."""

    hit: Floats
    cover: Floats

    @classmethod
    def of(cls, found: NDArray[np.bool_], pairs: Pairs, probes: int) -> Self:
        missed = np.ones(probes)
        np.multiply.at(missed, pairs.probe[found], 1 - pairs.overlap[found])
        return cls(np.minimum(np.bincount(pairs.probe[found], minlength=probes), 1.0), 1 - missed)

    @classmethod
    def mean(cls, runs: Sequence[Self]) -> Self:
        return cls(*np.mean([(run.hit, run.cover) for run in runs], axis=0))

    @property
    def s_f(self) -> float:
        return float(self.hit.mean())

    @property
    def s_o(self) -> float:
        return float(self.cover.mean())


class Search:
    """The order in which each probe meets the enrolled touches, group by group.

    `labels` gives each touch's group, and `routes` the groups that each probe reaches, in order.
    """

    def __init__(self, labels: Numbers, routes: Sequence[Numbers], pairs: Pairs) -> None:
        self.pairs, self.probes = pairs, len(routes)
        self.sizes = np.bincount(labels)
        self._met = [self.sizes[route].cumsum() for route in routes]  # by the end of each group
        starts = np.cumsum([0, *map(len, routes)])
        cells = np.concatenate(self._met), np.concatenate(routes), starts
        met = sparse.csr_array(cells, (self.probes, len(self.sizes)))
        ends = met[pairs.probe, labels[pairs.touch]]  # 0 for a group that is never reached

        # Within a group the order is arbitrary, so a shortlist that ends inside one is a lottery.
        lots = np.random.default_rng(0).permutation(len(labels))
        places = np.lexsort((lots, labels)).argsort() - self.sizes.cumsum()[labels]  # from its end
        self._position = np.where(ends, ends + places[pairs.touch], np.inf)

    def lengths(self, groups: int) -> Numbers:
        """For each probe, the touches in its first so many groups."""
        return np.array([met[:groups].max(initial=0) for met in self._met])

    def scores(self, touches: Numbers | int) -> Scores:
        """When each probe's search stops after so many touches."""
        limits = np.broadcast_to(touches, self.probes)
        return Scores.of(self._position < limits[self.pairs.probe], self.pairs, self.probes)
