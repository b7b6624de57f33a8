"""The direction and spacing of a finger's ridges.

Ridges run in arcs between two points beside the finger's crease, and each core or delta adds half a
turn around itself. Its reflection below the crease keeps the ridges there level.
"""

from dataclasses import dataclass

import numpy as np

from ridgeid.fields import Plane, swell

# How common each pattern is.
KINDS = {"arch": 0.05, "tented arch": 0.03, "left loop": 0.32, "right loop": 0.32, "whorl": 0.28}


@dataclass(frozen=True)
class Flow:
    angle: Plane  # of the ridges, in radians from x towards y
    period: Plane  # mm


def draw_flow(kind: str, x: Plane, y: Plane, rng: np.random.Generator) -> Flow:
    """A flow at places given in mm from the middle of the finger pad, with y downwards."""
    shape = (y.size, x.size)
    crease, reach, tall = rng.uniform(9.5, 11.5), rng.uniform(11.5, 15), rng.uniform(1.0, 1.35)
    lean = rng.normal(0, 0.07)
    up = crease - y + 0.45 * swell(rng, shape, 4)
    z = x + lean * y + 0.45 * swell(rng, shape, 4) + 1j * up.clip(0.01)

    arcs = (z.real + 1j * z.imag / tall) ** 2 - reach**2
    angle = np.arctan(tall * arcs.imag / arcs.real)
    cores, deltas = _singular_points(
        kind, complex(rng.normal(0, 0.7), crease + rng.normal(0.7, 0.9)), rng
    )
    for core, delta in zip(cores, deltas, strict=True):
        turn = (z - core) * (z - core.conjugate()) * ((z - delta) * (z - delta.conjugate())).conj()
        angle += np.angle(turn) / 2
    if len(cores) == 1:  # a loop stands steeper than the bare field makes it
        side = np.tanh((deltas[0] - cores[0]).real / 2)
        angle += side * rng.uniform(0.15, 0.5) * np.exp(-((np.abs(z - cores[0]) / 4.5) ** 2))
    if not cores:
        hump = z.real / rng.uniform(2.5, 4.5)
        angle -= rng.uniform(0.7, 1.4) * hump * np.exp(-(hump**2) / 2) * np.tanh(z.imag / 7) / 1.5

    # Ridges lie closest around the core, and widen towards the crease.
    period = rng.normal(0.435, 0.035) * (
        1 + 0.05 * swell(rng, shape, 4) + 0.16 * (y / 10).clip(0) ** 2
    )
    return Flow(-angle + 0.05 * swell(rng, shape, 6), period.clip(0.36, 0.62))


def _singular_points(
    kind: str, core: complex, rng: np.random.Generator
) -> tuple[list[complex], list[complex]]:
    """Cores and deltas, in mm from the middle of the crease, with the imaginary axis upwards."""

    def delta(side: int) -> complex:
        return core + complex(side * rng.uniform(2, 6), -rng.uniform(3.5, 7.5))

    match kind:
        case "arch":
            return [], []
        case "tented arch":
            return [core], [core + complex(rng.normal(0, 0.4), -rng.uniform(2, 5))]
        case "left loop":
            return [core], [delta(1)]
        case "right loop":
            return [core], [delta(-1)]
    twin = core + complex(rng.normal(0, 1), -rng.uniform(0.5, 3))
    return [core, twin], [delta(-1) - 1.5 - 1.5j, delta(1) + 1.5 - 1.5j]
