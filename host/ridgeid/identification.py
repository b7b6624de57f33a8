"""Whose finger is this? Searching a gallery on the host."""

import math
from collections.abc import Collection, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ridgeid import core
from ridgeid.core import Outcome
from ridgeid.gallery import Gallery
from ridgeid.progress import parallel_map
from ridgeid.reading import Reader, Ridges, Touch


@dataclass(frozen=True)
class Identification:
    """The answer for one touch."""

    result: Outcome
    finger: str | None = None  # for a match
    best: str | None = None  # the best candidate, whatever the threshold
    score: float | None = None
    shortlist: tuple[str, ...] = ()  # the finger of each stored part that the index chose
    penetration: float = 0.0  # their share of all stored parts


class Identifier:
    """A gallery's fingers, indexed in memory as they are now. Threads may share it.

    Touches are frames of the gallery's sensor or, given their `dpi`, scans of any size.
    """

    def __init__(
        self, gallery: Gallery, *, dpi: int | None = None, ridges: Ridges | None = None
    ) -> None:
        self._reader = Reader(gallery.sensor, dpi, ridges)
        with gallery.snapshot():
            fingers, model = gallery.fingers(), gallery.model
            postings = gallery.postings(fingers)
        self._names = [finger.name for finger in fingers]
        templates = [finger.template for finger in fingers]
        self._index = core.Index(model, templates, postings)
        self._parts = sum(map(core.parts, templates))

    def identify_all(self, touches: Collection[Touch]) -> Iterator[Identification]:
        """The answers in order, worked out on every core."""
        return parallel_map(self.identify, touches, "identifying", "touch")

    def identify(self, touch: Touch) -> Identification:
        """The answer for an image file or a 2-D array."""
        views = self._reader.views(touch)
        if isinstance(views, Outcome):
            return Identification(views)
        answer, matched = search_views(self._index, views, len(self._names))
        best = None if answer.slot is None else self._names[answer.slot]
        return Identification(
            result=Outcome.MATCH if matched else Outcome.NO_MATCH,
            finger=best if matched else None,
            best=best,
            score=None if best is None else answer.score,
            shortlist=tuple(self._names[slot] for slot in answer.shortlist),
            penetration=len(answer.shortlist) / max(self._parts, 1),
        )


def search_views(
    index: core.Index, views: list[bytes], fingers: int, among: NDArray[np.bool_] | None = None
) -> tuple[core.Answer, bool]:
    """The best answer for several views of one finger, and whether it is a match."""
    answers = [index.search(view, among) for view in views]
    best = max(answers, key=lambda answer: rank(answer.score))
    strong = rank(best.score) >= threshold(fingers, len(views))
    return best, strong and best.outcome == Outcome.MATCH


def threshold(fingers: int, views: int) -> float:
    """Each view is another chance for a stranger, and scores count such chances in powers of 10."""
    return core.threshold(fingers) + math.log10(views)


def rank(score: float | None) -> float:
    """For comparing scores, where having none is the worst."""
    return -np.inf if score is None else score
