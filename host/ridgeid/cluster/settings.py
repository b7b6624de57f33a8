"""The choices of one clustering run, their defaults, and which of them go together."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, Self

from ridgeid.errors import RidgeidError

# For each feature and method: the choices that it takes, with the thesis's best as the defaults.
_SIFT_WORDS = {"points": 500, "words": 1000, "tfidf": True, "distance": "cosine"}
FEATURES: dict[str, dict[str, Any]] = {
    "orientation": {"distance": "emd"},
    "frequency": {"distance": "euclidean"},
    "sift": _SIFT_WORDS,
    "gftt": _SIFT_WORDS,
    "core": {"words": 64, "tfidf": True, "distance": "cosine"},
}
_CLUSTERS = {"leaves": 69, "restarts": 1, "visit": 1}
METHODS: dict[str, dict[str, Any]] = {
    "divisive": _CLUSTERS | {"max_leaf": 1, "balance": 0.0, "svm": False},
    "direct": _CLUSTERS,
    "person-svm": {"visit": 1},
    "person-centroid": {"visit": 1},
    "index": {},
}
DISTANCE_NAMES = ("emd", "euclidean", "cosine", "jaccard")
MOST_LEAVES = 2000
MOST_WORDS = 20_000
MOST_RUNS = 1000
SHORTLIST = 180  # touches: what the thesis's best setting searches among 666 x 16


@dataclass(frozen=True)
class Setting:
    """One run. Make it with `of`, which leaves the choices that do not apply at None."""

    feature: str | None = None
    points: int | None = None
    words: int | None = None
    tfidf: bool | None = None
    distance: str | None = None
    method: str = "divisive"
    leaves: int | None = None
    max_leaf: int | None = None
    balance: float | None = None
    svm: bool | None = None
    restarts: int | None = None
    visit: int | None = None

    @classmethod
    def of(cls, **choices: Any) -> Self:
        """Fills in the defaults, and refuses what cannot go together. None is no choice."""
        given = {name: value for name, value in choices.items() if value is not None}
        method, feature = given.get("method", "divisive"), given.get("feature", "gftt")
        defaults = {"method": method} | METHODS[method]
        if method != "index":
            defaults |= {"feature": feature} | FEATURES[feature]
        if method == "person-svm":
            del defaults["distance"]
        for name in sorted(given.keys() - defaults.keys()):
            of_feature = method != "index" and name in ("points", "words", "tfidf")
            culprit = f"--feature {feature}" if of_feature else f"--method {method}"
            raise RidgeidError(f"--{name.replace('_', '-')} does not go with {culprit}")
        if "max_leaf" in given:
            defaults["leaves"] = MOST_LEAVES
        setting = cls(**defaults | given)
        if setting.distance == "emd" and setting.words:
            raise RidgeidError(
                "the earth mover's distance needs bins in an order, and words have none",
                "use --feature orientation or frequency, or another --distance",
            )
        if not 0 <= (setting.balance or 0) <= 1:
            raise RidgeidError("--balance is a share from 0 to 1")
        if setting.leaves and setting.visit and setting.visit > setting.leaves:
            raise RidgeidError(f"cannot visit {setting.visit} leaves out of {setting.leaves}")
        return setting

    @property
    def choices(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if value is not None}

    @property
    def metric(self) -> str:
        """The estimators' name for the distance."""
        circular = self.distance == "emd" and self.feature == "orientation"
        return "circular-emd" if circular else str(self.distance)

    def __str__(self) -> str:
        parts = [
            self.feature,
            self.points and f"{self.points} points",
            self.words and f"{self.words} words",
            self.tfidf and "tf-idf",
            self.distance,
            self.method,
            self.leaves and f"{self.leaves} leaves",
            (self.max_leaf or 1) > 1 and f"split above {self.max_leaf}",
            self.balance and f"balance {self.balance:g}",
            self.svm and "SVM",
            (self.restarts or 1) > 1 and f"{self.restarts} starts",
            (self.visit or 1) > 1 and f"visit {self.visit}",
        ]
        return ", ".join(str(part) for part in parts if part)

    def neighbours(self) -> list[Self]:
        """This setting, then those that the report's curves pass through."""
        varied = [self]
        if self.leaves:
            visit = self.visit or 1
            counts = [n for n in (2, 4, 8, 16, 32, 64) if visit <= n < self.leaves] + [self.leaves]
            varied += [replace(self, leaves=count) for count in counts]
        if self.method == "divisive":
            varied += [
                replace(self, leaves=count, balance=balance, svm=svm)
                for balance in (0.0, self.balance or 0.5)
                for svm in (False, True)
                for count in counts
            ]
        if self.points and self.words:
            varied += [replace(self, points=max(self.points // part, 1)) for part in (2, 5)]
            varied += [replace(self, words=max(self.words // part, 1)) for part in (2, 5)]
        return list(dict.fromkeys(varied))


def grid(choices: Mapping[str, Any], swept: Mapping[str, Sequence[Any]]) -> list[Setting]:
    """A setting for each combination of the swept values."""
    combinations = list(itertools.islice(itertools.product(*swept.values()), MOST_RUNS + 1))
    if len(combinations) > MOST_RUNS:
        raise RidgeidError(f"a sweep has {MOST_RUNS} runs at most")
    rows = (dict(zip(swept, values, strict=True)) for values in combinations)
    return list(dict.fromkeys(Setting.of(**{**choices, **row}) for row in rows))
