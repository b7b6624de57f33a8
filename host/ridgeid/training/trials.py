"""Enrols and searches the subjects with the core itself, and keeps what it saw."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from ridgeid import core
from ridgeid._native import ffi, lib
from ridgeid.errors import RidgeidError
from ridgeid.maps import RidgeMap
from ridgeid.model import Model
from ridgeid.progress import parallel_map
from ridgeid.training.subjects import Subject

Result = TypeVar("Result")

SIGHTING = np.dtype(
    [
        ("slot", "<u2"),
        ("part", "u1"),
        ("scrutinised", "?"),
        ("score", "<i4"),
        ("evidence", "<i2", lib.RID_EVIDENCE),
        ("pairs", "<i4"),
        ("from", "<u4", lib.RID_PROBE_POINTS),
        ("to", "<u4", lib.RID_PROBE_POINTS),
    ]
)
GLANCES_KEPT = 0.4  # of other fingers; all that were scrutinised are kept
SURE = 2.5 * lib.RID_SCORE_ONE  # a score at which a finger's own alignment is trusted


@dataclass(frozen=True)
class Sightings:
    evidence: NDArray[np.int16]
    scrutinised: NDArray[np.bool_]
    genuine: NDArray[np.bool_]


@dataclass(frozen=True)
class Pairs:
    """The ring samples of the same point in a probe and in a template, and its finger."""

    probed: NDArray[np.int8]
    stored: NDArray[np.int8]
    finger: NDArray[np.intp]


class Trial:
    """The subjects, enrolled under one model. A subject's slot is its place in the list."""

    def __init__(self, subjects: list[Subject], model: Model) -> None:
        def enrol(subject: Subject) -> tuple[bytes, bytes]:
            template = core.merge(subject.touches, model)
            return template, core.postings(template, model)

        self.subjects = subjects
        self.templates, self.postings = zip(
            *parallel_map(enrol, subjects, "enrolling", "finger"), strict=True
        )
        self._model = model
        self.cohorts = np.array([subject.cohort for subject in subjects])
        self.kinds = np.array([subject.kind for subject in subjects])
        self._identities = np.array([2 * subject.finger + subject.mirrored for subject in subjects])

    def indexes(self, groups: np.ndarray, model: Model) -> dict[Any, core.Index]:
        """One for each group, or the other groups would use up what a point may scan."""

        def index_of(group: Any) -> core.Index:
            members = zip(self.postings, groups == group, strict=True)
            return core.Index(model, self.templates, [filed * bool(its) for filed, its in members])

        return {group: index_of(group) for group in np.unique(groups)}

    def others(self, slot: int) -> NDArray[np.bool_]:
        """The subjects of the same kind that are another finger."""
        return np.asarray(
            (self.kinds == self.kinds[slot]) & (self._identities != self._identities[slot])
        )

    def each(
        self, function: Callable[[int], Result], held_out: bool, label: str
    ) -> Iterator[Result]:
        slots = [i for i, subject in enumerate(self.subjects) if subject.held_out == held_out]
        return parallel_map(function, slots, label, "finger")

    def sightings(self, rng: np.random.Generator) -> Sightings:
        """Each probe's candidates: of its own finger, and of others when it comes as a stranger."""
        fitted = np.array([not subject.held_out for subject in self.subjects])
        seed, indexes = int(rng.integers(2**32)), self.indexes(self.kinds, self._model)

        def search(slot: int) -> tuple[np.ndarray, ...]:
            index, probes = indexes[self.kinds[slot]], self.subjects[slot].probes
            others = self.others(slot) & fitted
            # Spoilt probes only come as strangers, or they would teach the scorers to be lenient.
            known = [] if self.subjects[slot].spoilt else probes
            own = _search(index, known, others | (np.arange(len(others)) == slot))
            strange = _search(index, probes, others)
            lucky = np.random.default_rng([seed, slot]).random(len(strange)) < GLANCES_KEPT
            seen = np.append(own[own["slot"] == slot], strange[strange["scrutinised"] | lucky])
            return seen["evidence"].copy(), seen["scrutinised"].copy(), seen["slot"] == slot

        return Sightings(
            *map(np.concatenate, zip(*self.each(search, False, "searching"), strict=True))
        )

    def pairs(self, model: Model) -> Pairs:
        """The points that pair up when each probe is laid on its own finger."""

        def align(slot: int) -> list[tuple[np.ndarray, ...]]:
            subject, template = self.subjects[slot], self.templates[slot]
            filed = np.frombuffer(self.postings[slot], core.FILED)["posting"].copy()
            finger = core.native(template), ffi.from_buffer("rid_posting[]", filed), len(filed)
            found: list[tuple[np.ndarray, ...]] = []
            for view in subject.probes:
                comparison, trace = ffi.new("rid_comparison *"), _Trace(1)
                inputs = core.native(view), *finger, model.native, core.work()
                core.checked(lib.rid_trace_compare(comparison, trace.native, *inputs))
                if comparison.score >= SURE:
                    seen = trace.seen()
                    best = seen[seen["scrutinised"] & (seen["score"] == comparison.score)][0]
                    count = best["pairs"]
                    probed = RidgeMap(view).rings(best["from"][:count])
                    stored = RidgeMap(template, best["part"]).rings(best["to"][:count])
                    found.append((probed, stored, np.full(count, subject.finger)))
            return found

        found = [pairs for some in self.each(align, False, "pairing points") for pairs in some]
        if not found:
            raise RidgeidError("no two impressions of a finger could be aligned", "check the dpi")
        return Pairs(*map(np.concatenate, zip(*found, strict=True)))

    def stored_rings(self) -> NDArray[np.int8]:
        """The ring samples of every point that the fitted subjects have in the index."""
        fitted = [t for t, s in zip(self.templates, self.subjects, strict=True) if not s.held_out]
        return rings_of(fitted)


def rings_of(templates: list[bytes]) -> NDArray[np.int8]:
    maps = (RidgeMap(t, part) for t in templates for part in range(core.parts(t)))
    return np.concatenate([part.rings(part.packed_points) for part in maps])


def _search(index: core.Index, views: list[bytes], among: NDArray[np.bool_]) -> np.ndarray:
    gallery, _live = index.gallery(among)
    answer, trace = ffi.new("rid_answer *"), _Trace(len(views))
    for view in views:
        inputs = core.native(view), gallery, index.model.native, core.work()
        core.checked(lib.rid_trace_search(answer, trace.native, *inputs))
    return trace.seen()


class _Trace:
    def __init__(self, searches: int) -> None:
        self._sightings = np.empty(searches * 2 * lib.RID_SHORTLIST, SIGHTING)
        self._start = ffi.from_buffer("rid_sighting[]", self._sightings)
        self.native: Any = ffi.new("rid_trace *", [self._start, 0, len(self._sightings)])

    def seen(self) -> np.ndarray:
        return self._sightings[: self.native.count]
