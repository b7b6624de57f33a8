"""Grows ridges along a flow, and finds where they end or fork.

Ridges spread from scattered seeds, as they do before birth. Minutiae appear where the fronts meet
out of step and where the flow diverges.
"""

import cv2
import numpy as np

from ridgeid.fields import Matrix, Plane, blur, grid

_STEPS = 11
_SEEDS_PER_RIDGE_SQUARE = 0.22

Map = tuple[Plane, Plane]


def grow_ridges(angle: Plane, period: Plane, rng: np.random.Generator) -> Plane:
    """A wave that is positive on ridges, of height about 1. `period` is in pixels, 4 or more."""
    along = _steps(angle, 0.55 * period)
    across = _steps(angle + np.pi / 2, 0.375 * period)  # under a half, as blur favours long waves
    wave = np.zeros_like(angle)
    seeds = rng.integers(wave.size, size=int(_SEEDS_PER_RIDGE_SQUARE * (period**-2).sum()))
    wave.flat[seeds] = 1
    for _ in range(_STEPS):
        # A place follows its neighbours on the ridge, and opposes those across it.
        wave = wave + _sample(wave, along[0]) + _sample(wave, along[1])
        wave = blur(2 * wave - _sample(wave, across[0]) - _sample(wave, across[1]), 0.8)
        wave = (0.62 * wave).clip(-1, 1)
    return 1.3 * blur(wave, 0.6)


def find_minutiae(wave: Plane, angle: Plane, period: Plane) -> Matrix:
    """Rows of x, y, direction and 1 for a fork or 0 for an ending.

    A minutia is a place around which the ridges' phase winds by a full turn. Its direction, in
    radians, points to the side that has one ridge more.
    """
    ahead, behind = _steps(angle + np.pi / 2, 0.25 * period)
    quadrature = (_sample(wave, behind) - _sample(wave, ahead)) / 2
    corners = [np.s_[:-1, :-1], np.s_[:-1, 1:], np.s_[1:, 1:], np.s_[1:, :-1]]
    # A flow has no sense of forwards, so each square takes that of its first corner.
    agreement = [np.cos(angle[corner] - angle[corners[0]]) for corner in corners]
    phasors = [
        wave[c] + 1j * quadrature[c] * np.sign(a) for c, a in zip(corners, agreement, strict=True)
    ]
    winding = sum(np.angle(phasors[n] * phasors[n - 1].conj()) for n in range(4))
    parallel = np.abs(agreement).min(axis=0) > 0.97  # not so at a core or a delta
    rows, columns = np.nonzero((np.abs(winding) > np.pi) & parallel)

    direction = angle[rows, columns] + np.pi * (np.asarray(winding)[rows, columns] < 0)
    place = columns + 0.5 + 1j * (rows + 0.5)
    spacing = period[rows, columns]
    # Two windings within a ridge of each other are a kink, not two minutiae.
    alone = (np.abs(place[:, None] - place) < 0.8 * spacing).sum(axis=1) == 1
    inserted = (place + 0.6 * spacing * np.exp(1j * direction)).astype(np.complex64)[None]
    fork = _sample(wave, (inserted.real, inserted.imag))[0] < 0
    found = np.column_stack([place.real, place.imag, direction % (2 * np.pi), fork])
    return np.compress(alone, found, axis=0)


def _steps(angle: Plane, length: Plane) -> tuple[Map, Map]:
    """The places one step ahead of each pixel, and one step behind."""
    x, y = grid(angle.shape)
    dx, dy = length * np.cos(angle), length * np.sin(angle)
    return (x + dx, y + dy), (x - dx, y - dy)


def _sample(plane: Plane, places: Map) -> Plane:
    return np.asarray(cv2.remap(plane, *places, cv2.INTER_LINEAR), np.float32)
