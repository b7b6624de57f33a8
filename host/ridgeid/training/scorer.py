"""Learns the two scorers, which turn a candidate's evidence into the log odds of a match."""

import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from ridgeid._native import lib
from ridgeid.errors import RidgeidError
from ridgeid.progress import track
from ridgeid.training.draft import Draft, fill
from ridgeid.training.trials import Sightings

BATCH, STEPS = 256, 16000
PENALTY = 0.02
LEAST_SPREAD = 8.0  # of an input, so that its weights fit 16 bits


def fit(draft: Draft, sightings: Sightings, rng: np.random.Generator) -> None:
    jobs = (
        (draft.fields.glance, ~sightings.scrutinised, lib.RID_OUTLINE),
        (draft.fields.scrutiny, sightings.scrutinised, lib.RID_EVIDENCE),
    )
    for scorer, rows, inputs in track(jobs, "learning the scorers", "scorer"):
        _fit(scorer, sightings.evidence[rows, :inputs], sightings.genuine[rows], rng)


def _fit(
    scorer: Any, evidence: NDArray[np.int16], genuine: NDArray[np.bool_], rng: np.random.Generator
) -> None:
    if genuine.all() or not genuine.any():
        raise RidgeidError("no probe found its own finger", "check the dpi, and the fingers' names")
    mean, spread = evidence.mean(axis=0), np.maximum(evidence.std(axis=0), LEAST_SPREAD)
    network = MLPClassifier(
        (lib.RID_SCORER_HIDDEN,),
        alpha=PENALTY,
        batch_size=min(BATCH, len(evidence)),
        learning_rate_init=3e-3,
        max_iter=min(1 + STEPS * BATCH // len(evidence), 60),
        tol=0,
        warm_start=True,
        random_state=rng.integers(2**31),
    )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # stops by count
        inputs = ((evidence - mean) / spread).astype(np.float32)
        network.fit(inputs, genuine)
        network.set_params(learning_rate_init=2e-4, max_iter=1 + network.max_iter // 4)  # to settle
        network.fit(inputs, genuine)
    hidden = network.coefs_[0].T / spread
    padded = np.pad(hidden, ((0, 0), (0, lib.RID_EVIDENCE - len(mean))))
    fill(scorer.hidden_weights, padded * 2**16, np.int16)
    fill(scorer.hidden_biases, (network.intercepts_[0] - hidden @ mean) * 2**16, np.int32)
    fill(scorer.output_weights, network.coefs_[1][:, 0] * 2**8, np.int16)
    scorer.output_bias = round(network.intercepts_[1][0] * 2**8)
