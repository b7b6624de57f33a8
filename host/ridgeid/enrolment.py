"""Enrolling fingers into a gallery, from folders, files or arrays."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import chain, zip_longest
from pathlib import Path

import numpy as np

from ridgeid import core
from ridgeid.core import Outcome
from ridgeid.folders import find_fingers
from ridgeid.gallery import Finger, Gallery, name_key
from ridgeid.identification import search_views
from ridgeid.limits import MAX_FINGERS, MAX_TOUCHES, check_count, check_name
from ridgeid.model import Model
from ridgeid.progress import parallel_map
from ridgeid.reading import Reader, Ridges, Touch

DUPLICATE_PROBES = 4  # views of a new finger that are searched for
SCAN_VIEWS = 32  # kept of all of a finger's scans; more would not fit its template


class Status(StrEnum):
    ENROLLED = "enrolled"
    REPLACED = "replaced"  # the name was there, with other touches
    UNCHANGED = "unchanged"  # the name was there, with these very touches
    READMITTED = "readmitted"  # the name had been deleted
    DUPLICATE = "duplicate"
    UNUSABLE = "unusable"


@dataclass(frozen=True)
class Enrolment:
    """What became of one finger."""

    finger: str
    result: Status
    touches: int  # that were usable
    skipped: int  # as poor or empty
    duplicate_of: str | None = None

    @property
    def left_out(self) -> bool:
        return self.result in (Status.DUPLICATE, Status.UNUSABLE)


@dataclass(frozen=True)
class _Candidate:
    name: str
    touches: int
    template: bytes
    postings: bytes
    probes: list[bytes]


def enroll(
    gallery: Gallery,
    fingers: Path | str | Mapping[str, Sequence[Touch]],
    *,
    allow_duplicates: bool = False,
    dpi: int | None = None,
    ridges: Ridges | None = None,
) -> list[Enrolment]:
    """Enrols a folder of fingers, or the touches given for each name. An error changes nothing.

    Touches are frames of the gallery's sensor or, given their `dpi`, scans of any size. A name
    that is already there gets the new touches in place of its old ones.
    """
    touches = fingers if isinstance(fingers, Mapping) else find_fingers(fingers)
    check_count(len({*touches, *gallery.names()}), MAX_FINGERS, "fingers in one gallery")
    for name in touches:
        check_name(name)
        check_count(len(touches[name]), MAX_TOUCHES, f"touches of {name!r}")

    reader, model = Reader(gallery.sensor, dpi, ridges), gallery.model
    prepared = parallel_map(
        lambda name: _prepare(name, touches[name], reader, model), touches, "enrolling", "finger"
    )
    usable = {each.name: each for each in prepared if each}
    duplicates = {} if allow_duplicates else _duplicates(gallery, list(usable.values()))
    distinct = [each for each in usable.values() if each.name not in duplicates]
    statuses = _store(gallery, distinct) | dict.fromkeys(duplicates, Status.DUPLICATE)

    def report(name: str) -> Enrolment:
        kept = usable[name].touches if name in usable else 0
        status = statuses.get(name, Status.UNUSABLE)
        return Enrolment(name, status, kept, len(touches[name]) - kept, duplicates.get(name))

    return [report(name) for name in touches]


def _prepare(
    name: str, touches: Sequence[Touch], reader: Reader, model: Model
) -> _Candidate | None:
    usable = [views for views in map(reader.views, touches) if not isinstance(views, Outcome)]
    if not usable:
        return None
    # Every touch's first view, then the outer frames of scans while there is room.
    views = [view for view in chain(*zip_longest(*usable)) if view][: max(len(usable), SCAN_VIEWS)]
    template = core.merge(views, model)
    probes = views[:: -(-len(views) // DUPLICATE_PROBES)]
    return _Candidate(name, len(usable), template, core.postings(template, model), probes)


def _duplicates(gallery: Gallery, new: list[_Candidate]) -> dict[str, str]:
    """For each new finger that is stored, or accepted before it, under another name: that name."""
    stored = gallery.fingers()
    everyone: list[Finger | _Candidate] = [*stored, *new]
    postings = gallery.postings(stored) + [each.postings for each in new]
    index = core.Index(gallery.model, [each.template for each in everyone], postings)
    _, name_numbers = np.unique([name_key(each.name) for each in everyone], return_inverse=True)
    known = {(finger.name, finger.template) for finger in stored}
    accepted = np.ones(len(everyone), bool)

    def original(slot: int) -> int | None:
        candidate = new[slot - len(stored)]
        among = accepted & (name_numbers != name_numbers[slot])
        among[slot:] = False
        if (candidate.name, candidate.template) in known or not among.any():
            return None
        answer, matched = search_views(index, candidate.probes, int(among.sum()), among)
        return answer.slot if matched else None

    # Search in parallel as if all were accepted, and again for the few where that was wrong.
    slots = range(len(stored), len(everyone))
    guesses = list(parallel_map(original, slots, "looking for duplicates", "finger"))
    duplicates = {}
    for slot, guess in zip(slots, guesses, strict=True):
        found = guess if guess is None or accepted[guess] else original(slot)
        if found is not None:
            accepted[slot] = False
            duplicates[everyone[slot].name] = everyone[found].name
    return duplicates


def _store(gallery: Gallery, new: list[_Candidate]) -> dict[str, Status]:
    statuses, added = {}, []
    with gallery.transaction():
        leavers = gallery.leavers(each.name for each in new)
        namesakes: dict[str, list[Finger]] = {}
        for finger in gallery.fingers():
            namesakes.setdefault(name_key(finger.name), []).append(finger)
        for each in new:
            old = namesakes.get(name_key(each.name), [])
            if any(finger.template == each.template for finger in old):
                statuses[each.name] = Status.UNCHANGED
                continue
            arrival = Status.READMITTED if each.name in leavers else Status.ENROLLED
            statuses[each.name] = Status.REPLACED if old else arrival
            gallery.mark_deleted(finger.id for finger in old)
            added.append(Finger(each.name, each.template, slot=old[0].slot if old else None))
        gallery.add(added)
    return statuses
