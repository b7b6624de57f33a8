"""Gives scores their meaning, from the strangers' scores of people who were not fitted on."""

import numpy as np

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
    indexes = trial.indexes(trial.cohorts, draft.model())

    def search(slot: int) -> list[tuple[str, float, int]]:
        # One cohort at a time: variants of a finger are not independent chances to match.
        subject = trial.subjects[slot]
        others = trial.others(slot) & (trial.cohorts == subject.cohort)
        scores = (indexes[subject.cohort].search(view, others).score for view in subject.probes)
        return [(subject.kind, score, int(others.sum())) for score in scores if score is not None]

    found = [row for rows in trial.each(search, True, "calibrating") for row in rows]
    kinds = [
        np.array([row[1:] for row in found if row[0] == kind]) for kind in np.unique(trial.kinds)
    ]
    tails = [_tail(*kind.T) for kind in kinds if len(kind) > LEAST_TAIL]
    if not tails:
        raise RidgeidError("too few usable touches are left to calibrate on", "add more people")
    starts, excesses, rarities = zip(*tails, strict=True)
    slope = 1 / (np.log(10) * max(np.concatenate(excesses).mean(), 0.01))
    offset = min(np.array(rarities) - slope * np.array(starts))  # safe for the worst kind
    calibration.slope = round(slope * lib.RID_SCORE_ONE)
    calibration.offset = round(offset * lib.RID_SCORE_ONE)


def _tail(odds: np.ndarray, fingers: np.ndarray) -> tuple[float, np.ndarray, float]:
    """Where the tail starts, how far each score lies beyond, and the score that the start earns."""
    count = max(round(TAIL * len(odds)), LEAST_TAIL)
    top = np.sort(odds)[::-1][: count + 1]
    return top[-1], top[:-1] - top[-1], np.log10(fingers.sum() / count)
