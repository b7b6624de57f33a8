"""Turns the answers to a suite's probes and strangers into error rates."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ridgeid.evaluation.rates import DRAWS, Bootstrap, Rate, bounded

FPIRS = (0.01, 0.001)
LABELS = {
    "hit_rate": "Hit rate",
    "rank1": "Rank-1",
    **{f"fnir_at_fpir_{fpir}": f"FNIR at FPIR {fpir * 100:g}%" for fpir in FPIRS},
    "fnir_default": "FNIR at the default threshold",
    "fpir_default": "FPIR at the default threshold",
}

Values = NDArray[np.float64]


@dataclass(frozen=True)
class Attempt:
    """One search, beside the truth."""

    finger: str  # whose touch it really is
    result: str
    best: str | None = None
    score: float = -np.inf
    shortlist: Sequence[str] = field(default=(), repr=False)  # best first
    penetration: float = 0.0

    @property
    def accepted(self) -> bool:
        return self.result == "match"

    @property
    def refused(self) -> bool:
        """The frame was not searched at all."""
        return self.result not in ("match", "no-match")

    @property
    def right(self) -> bool:
        return self.best == self.finger


class Figures:
    """A refused probe is a miss. Figures that need strangers are left out if there are none."""

    def __init__(self, probes: list[Attempt], strangers: list[Attempt]) -> None:
        self.probes, self.strangers = probes, strangers
        self._searched = [probe for probe in probes if probe.shortlist]
        # A probe whose best candidate is another finger is a miss at every threshold.
        self.own_scores = np.array([p.score if p.right else -np.inf for p in probes])
        self.stranger_scores = np.array([stranger.score for stranger in strangers])

    @cached_property
    def rates(self) -> dict[str, Rate]:
        probes = Bootstrap([probe.finger for probe in self.probes])
        rates = {
            "hit_rate": probes.rate([p.finger in p.shortlist for p in self.probes]),
            "rank1": probes.rate([p.right for p in self.probes]),
            "fnir_default": probes.rate([not (p.accepted and p.right) for p in self.probes]),
        }
        if self.strangers:
            strangers = Bootstrap([stranger.finger for stranger in self.strangers], seed=1)
            rates["fpir_default"] = strangers.rate([s.accepted for s in self.strangers])
            for fpir in FPIRS:
                rates[f"fnir_at_fpir_{fpir}"] = self._fnir_at(fpir, probes, strangers)
        return {name: rates[name] for name in LABELS if name in rates}

    @property
    def caution(self) -> str | None:
        """What the strangers are too few to show, if anything."""
        if not self.strangers:
            return "There are no strangers, so nothing here measures false accepts."
        if len(self.strangers) * min(FPIRS) < 1:
            return (
                f"{len(self.strangers)} strangers' touches cannot show an FPIR under "
                f"{1 / len(self.strangers):.2%}: a lower one here means that none is accepted."
            )
        return None

    def summary(self) -> dict[str, object]:
        """Every figure by name, ready for JSON."""
        return {
            "probes": len(self.probes),
            "strangers": len(self.strangers),
            **{name: round(rate.value, 5) for name, rate in self.rates.items()},
            "penetration": round(self.penetration, 5),
            "shortlist_length": round(self.shortlist_length, 5),
            "strangers_accepted": self.strangers_accepted,
            "wrong_finger": self.wrong_finger,
            "probes_refused": sum(probe.refused for probe in self.probes),
            "bounds": {name: [round(r.low, 5), round(r.high, 5)] for name, r in self.rates.items()},
        }

    @property
    def penetration(self) -> float:
        return float(np.mean([probe.penetration for probe in self._searched] or [0]))

    @property
    def shortlist_length(self) -> float:
        return float(np.mean([len(probe.shortlist) for probe in self._searched] or [0]))

    @property
    def strangers_accepted(self) -> int:
        return sum(stranger.accepted for stranger in self.strangers)

    @property
    def wrong_finger(self) -> int:
        return sum(probe.accepted and not probe.right for probe in self.probes)

    def hit_curve(self) -> tuple[Values, Values]:
        """Penetration and hit rate, had each shortlist been cut after 1, 2, ... entries."""
        lengths = np.array([len(probe.shortlist) for probe in self._searched])
        cuts = np.arange(1, lengths.max(initial=0) + 1)[:, None]
        shares = np.array([probe.penetration for probe in self._searched]) / lengths
        places = [p.shortlist.index(p.finger) for p in self._searched if p.finger in p.shortlist]
        penetration = np.minimum(cuts, lengths) @ shares / max(len(lengths), 1)
        return penetration, (np.array(places) < cuts).sum(axis=1) / len(self.probes)

    def error_curve(self) -> tuple[Values, Values]:
        """FPIR and the lowest FNIR at it, for 0, 1, 2, ... strangers accepted."""
        thresholds = np.sort(self.stranger_scores)[::-1]
        missed = np.searchsorted(np.sort(self.own_scores), thresholds, side="right")
        return np.arange(len(thresholds)) / len(thresholds), missed / len(self.probes)

    def _fnir_at(self, fpir: float, probes: Bootstrap, strangers: Bootstrap) -> Rate:
        """The threshold is uncertain too, so each draw of the strangers sets its own."""
        order = np.argsort(-self.stranger_scores)

        def missed(stranger_weights: NDArray[np.int64]) -> NDArray[np.bool_]:
            accepted = stranger_weights[order].cumsum()
            first_too_many = order[np.searchsorted(accepted, int(fpir * accepted[-1]), "right")]
            return np.asarray(self.own_scores <= self.stranger_scores[first_too_many])

        resampled = [
            np.average(missed(strangers.weights(draw)), weights=probes.weights(draw))
            for draw in range(DRAWS)
        ]
        return bounded(int(missed(np.ones_like(order)).sum()), len(self.probes), resampled)
