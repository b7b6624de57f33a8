"""Gives scores their meaning, from the strangers' scores of people who were not fitted on."""

import numpy as np

from ridgeid import core
from ridgeid._native import lib
from ridgeid.errors import RidgeidError
from ridgeid.training.draft import Draft
from ridgeid.training.trials import Trial

TAIL = 0.03  # the share of the strangers' best scores to which an exponential is fitted
LEAST_TAIL = 5


def calibrate(draft: Draft, trial: Trial) -> None:
    """After this, a stranger reaches a score of s against about one finger in 10^s."""
    calibration = draft.fields.calibration
    calibration.slope, calibration.offset = lib.RID_SCORE_ONE, 0
    index = core.Index(draft.model(), trial.templates, trial.postings)

    def search(slot: int) -> list[tuple[float, int]]:
        # One cohort at a time: variants of a finger are not independent chances to match.
        others = trial.others(slot) & (trial.cohorts == trial.cohorts[slot])
        answers = [index.search(view, others) for view in trial.subjects[slot].probes]
        return [(a.score, int(others.sum())) for a in answers if a.score is not None]

    found = [pair for pairs in trial.each(search, True, "calibrating") for pair in pairs]
    count = max(round(TAIL * len(found)), LEAST_TAIL)
    if len(found) <= count:
        raise RidgeidError("too few usable touches are left to calibrate on", "add more people")
    odds, fingers = np.array(found).T
    *tail, start = np.sort(odds)[::-1][: count + 1]
    slope = 1 / (np.log(10) * max(np.mean(tail) - start, 0.01))
    calibration.slope = round(slope * lib.RID_SCORE_ONE)
    calibration.offset = round(
        (np.log10(fingers.sum() / count) - slope * start) * lib.RID_SCORE_ONE
    )
