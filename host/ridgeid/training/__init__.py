"""Learns a model from folders of prints. docs/training.md describes the method."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from ridgeid.locate import basis
from ridgeid.model import Model
from ridgeid.sensors import DEFAULT_SENSOR
from ridgeid.training import descriptor, scorer, vocabulary
from ridgeid.training.calibration import calibrate
from ridgeid.training.draft import Draft, fill
from ridgeid.training.prints import Prints, read_prints, split_by_person
from ridgeid.training.subjects import Subject, make_subjects, read_impressions
from ridgeid.training.trials import Trial, rings_of

# Each round learns from what the last round's model could align: the share of the subjects that
# it uses, and the descriptor's steps. The last only fits the scorers to the final descriptor.
ROUNDS = ((0.08, 0), (0.08, 600), (0.2, 2000), (1.0, 12000), (1.0, 0))
BASIS_FINGERS = 100


def train(
    folders: Iterable[Path | str], seed: int = 0, dpi: float | None = None, effort: float = 1.0
) -> Model:
    """The same folders and seed give the same model. A lower `effort` is quicker and worse."""
    rng = np.random.default_rng(seed)
    fitted, held_out = split_by_person(read_prints(folders, dpi), rng)
    subjects = make_subjects(fitted, held_out, effort, seed)
    with threadpool_limits(1):  # or sums, and so the model, would depend on the number of cores
        draft = _learn(subjects, effort, rng)
        _learn_locate_basis(draft, fitted, rng)
    return draft.model()


def _learn(subjects: list[Subject], effort: float, rng: np.random.Generator) -> Draft:
    draft = Draft()
    rings = rings_of([subject.touches[0] for subject in subjects if not subject.held_out])
    projection = descriptor.Projection(rings, rng)
    projection.write(draft, rings)
    vocabulary.fit(draft, projection(rings), rng)
    for share, steps in ROUNDS:
        cohorts = max(share * len({subject.cohort for subject in subjects}), 1)
        trial = Trial([subject for subject in subjects if subject.cohort < cohorts], draft.model())
        scorer.fit(draft, trial.sightings(rng), rng)
        calibrate(draft, trial)
        if steps:
            pairs = trial.pairs(draft.model())
            projection.fit(pairs, max(round(steps * effort), 100), rng)
            projection.write(draft, pairs.stored)
            vocabulary.fit(draft, projection(trial.stored_rings()), rng)
    return draft


def _learn_locate_basis(draft: Draft, fitted: list[Prints], rng: np.random.Generator) -> None:
    impressions = (one for prints in fitted[:BASIS_FINGERS] for one in read_impressions(prints))
    frames = (impression.touch(DEFAULT_SENSOR, rng, 0)[0] for impression in impressions)
    fill(draft.fields.locate_basis, list(basis.fit(frames, DEFAULT_SENSOR)), np.uint8)
