"""Learns the projection from ring samples to a descriptor, by contrast between points."""

import numpy as np
from numpy.typing import NDArray

from ridgeid._native import lib
from ridgeid.progress import track
from ridgeid.training.draft import Draft, fill
from ridgeid.training.trials import Pairs

Floats = NDArray[np.float32]

BATCH = 768
TEMPERATURE = 0.05
SHARPNESS = 20.0  # of the tanh that stands in for the stored signs, on a vector of length 1
RATE, DECAY = 7e-3, 0.1
DROPPED = 0.08  # of the inputs, at each step
INPUT_SCALE = 1 / 64
LARGEST_HIDDEN, DESCRIPTOR_RMS = 3000, 32  # in the core's integers


class Projection:
    """Two layers with a ReLU between them. Untrained, it is a random projection."""

    def __init__(self, rings: NDArray[np.int8], rng: np.random.Generator) -> None:
        def weights(inputs: int, outputs: int) -> Floats:
            return rng.standard_normal((inputs, outputs), np.float32) / np.float32(inputs**0.5)

        self._mean = rings.mean(axis=0, dtype=np.float32)
        self._parameters = [
            weights(lib.RID_RING_VALUES, lib.RID_HIDDEN),
            np.zeros(lib.RID_HIDDEN, np.float32),
            weights(lib.RID_HIDDEN, lib.RID_DIMENSIONS),
            np.zeros(lib.RID_DIMENSIONS, np.float32),
        ]
        self._parameters[3] -= self._forward(rings)[2].mean(axis=0)

    def __call__(self, rings: NDArray[np.int8]) -> Floats:
        """Descriptors of length 1."""
        return _unit(self._forward(rings)[2])[0]

    def _forward(self, rings: NDArray[np.int8]) -> tuple[Floats, Floats, Floats]:
        first, first_bias, second, second_bias = self._parameters
        inputs = (rings - self._mean) * np.float32(INPUT_SCALE)
        hidden = np.maximum(inputs @ first + first_bias, 0)
        return inputs, hidden, hidden @ second + second_bias

    def fit(self, pairs: Pairs, steps: int, rng: np.random.Generator) -> None:
        """AdamW, at a rate that falls to zero."""
        moments = [(np.zeros_like(p), np.zeros_like(p)) for p in self._parameters]
        kept = rng.random((16 * BATCH, lib.RID_RING_VALUES)) > DROPPED
        for step in track(range(1, steps + 1), "learning the descriptor", "step"):
            batch = rng.integers(len(pairs.finger), size=BATCH)
            rings = np.concatenate([pairs.probed[batch], pairs.stored[batch]])
            rings *= kept[rng.integers(len(kept) - len(rings)) :][: len(rings)]
            rate = RATE * min(step / 50, 1) * (1 - step / steps)
            gradients = self._gradients(rings, pairs.finger[batch])
            for value, gradient, (mean, square) in zip(
                self._parameters, gradients, moments, strict=True
            ):
                mean += 0.1 * (gradient - mean)
                square += max(0.01, 1 / step) * (gradient**2 - square)
                value -= rate * (mean / (np.sqrt(square) + 1e-8) + DECAY * value)

    def _gradients(self, rings: NDArray[np.int8], fingers: NDArray[np.intp]) -> list[Floats]:
        """Of InfoNCE: each probed point must pick the signs of its own stored point."""
        inputs, hidden, outputs = self._forward(rings)
        unit, length = _unit(outputs)
        probed, signs = unit[:BATCH], np.tanh(SHARPNESS * unit[BATCH:])
        scale = 1 / (TEMPERATURE * lib.RID_DIMENSIONS**0.5)
        odds = np.exp((scale * probed) @ signs.T)
        odds *= (fingers[:, None] != fingers) | np.eye(BATCH, dtype=bool)  # may be the same point
        errors = odds / odds.sum(axis=1, keepdims=True)
        errors[np.diag_indices(BATCH)] -= 1
        by_signs = (errors.T @ probed) * (SHARPNESS * (1 - signs**2))
        by_unit = np.concatenate([errors @ signs, by_signs]) * (scale / BATCH)
        by_outputs = (by_unit - unit * (by_unit * unit).sum(axis=1, keepdims=True)) / length
        by_hidden = (by_outputs @ self._parameters[2].T) * (hidden > 0)
        return [
            inputs.T @ by_hidden,
            by_hidden.sum(axis=0),
            hidden.T @ by_outputs,
            by_outputs.sum(axis=0),
        ]

    def write(self, draft: Draft, rings: NDArray[np.int8]) -> None:
        """Quantises the layers, scaled to suit these typical rings."""
        _, hidden, outputs = self._forward(rings[:: 1 + len(rings) // 20_000])
        hidden_gain = LARGEST_HIDDEN / hidden.max()
        output_gain = DESCRIPTOR_RMS / outputs.std()
        first, first_bias, second, second_bias = self._parameters
        first = first * INPUT_SCALE
        _write_layer(
            draft, "hidden", first * hidden_gain, (first_bias - self._mean @ first) * hidden_gain
        )
        _write_layer(draft, "output", second * output_gain / hidden_gain, second_bias * output_gain)


def _unit(vectors: Floats) -> tuple[Floats, Floats]:
    length = np.linalg.norm(vectors, axis=1, keepdims=True) + np.float32(1e-6)
    return vectors / length, length


def _write_layer(draft: Draft, layer: str, weights: np.ndarray, biases: np.ndarray) -> None:
    steps = np.abs(weights).max(axis=0) / 127 + 1e-9
    fields = draft.fields.projection
    fill(getattr(fields, f"{layer}_weights"), (weights / steps).T, np.int8)
    fill(getattr(fields, f"{layer}_biases"), (biases + 0.5) / steps, np.int32)  # 0.5 rounds
    fill(getattr(fields, f"{layer}_scales"), steps * 2**24, np.int32)
