"""Simulated bad touches, and frames that are no touch at all.

Frames have dark ridges, and lengths suit 363 to 508 dpi. A `strength` of 1 is a touch that a person
would call clearly bad; 0 leaves the frame almost as it was.
"""

from collections.abc import Callable

import cv2
import numpy as np

from ridgeid.fields import Image, Plane, blur, grain, grid, rotation, swell, to_image
from ridgeid.sensors import Sensor

Rng = np.random.Generator


def dry(frame: Image, rng: Rng, strength: float = 1.0) -> Image:
    """Only the high spots of the skin touch: ridges are thin, pale, dotted and broken."""
    ink, paper, depth = _ink(frame)
    gaps = grain(rng, frame.shape, 1.5) + 0.5 * swell(rng, frame.shape, 5)
    touching = (1 - strength * (0.4 + 0.55 * gaps)).clip(0, 1)
    thinned = (ink - 0.2 * strength).clip(0) / (1 - 0.2 * strength)
    return to_image(paper - depth * thinned * touching)


def wet(frame: Image, rng: Rng, strength: float = 1.0) -> Image:
    """Water fills the valleys, in patches, and joins neighbouring ridges."""
    ink, paper, depth = _ink(frame)
    puddles = 0.45 + 0.25 * grain(rng, frame.shape, 4) + 0.3 * swell(rng, frame.shape, 5)
    water = (strength * puddles).clip(0, 1) * (4 * blur(ink, 4)).clip(0, 1)
    soaked = ink + (1 - ink) * water
    return to_image(paper - depth * blur(soaked, 0.3 + 0.4 * strength))


def pressed(frame: Image, rng: Rng, strength: float = 1.0) -> Image:
    """A hard press spreads the skin from its centre and flattens ridges until valleys close."""
    height, width = frame.shape
    x, y = grid(frame.shape)
    x0, y0 = rng.uniform(0.25, 0.75) * width, rng.uniform(0.25, 0.75) * height
    load = np.exp(-((x - x0) ** 2 + (y - y0) ** 2) / (0.5 * width * height))
    spread = 0.07 * strength * load
    ink, paper, depth = _ink(frame)
    ink = np.asarray(
        cv2.remap(ink, x - spread * (x - x0), y - spread * (y - y0), cv2.INTER_CUBIC), np.float32
    )
    widened = cv2.dilate(ink, np.ones((3, 3), np.uint8))
    ink += min(strength, 1) * load * (widened - ink)
    return to_image(paper - depth * (blur(ink, 0.6) * (1 + 0.6 * strength * load)).clip(0, 1))


def residue(frame: Image, rng: Rng, contrast: float | None = None) -> Image:
    """The trace that this touch leaves on the sensor, with the sensor's own noise.

    It keeps `contrast` of the touch's depth: by default 2 to 10%.
    """
    ink, paper, depth = _ink(frame)
    contrast = rng.uniform(0.02, 0.1) if contrast is None else contrast
    grease = (1 + 0.25 * swell(rng, frame.shape, 5) + 0.25 * grain(rng, frame.shape, 1.5)).clip(0)
    trace = contrast * depth * blur(ink, 0.7) * grease
    return to_image(min(paper, 245) - trace + rng.uniform(0.5, 2) * grain(rng, frame.shape))


def sliver(frame: Image, rng: Rng, share: float | None = None) -> Image:
    """Only `share` of the frame, at an edge or a corner, is touched: by default 3 to 15%."""
    _, paper, _ = _ink(frame)
    share = rng.uniform(0.03, 0.15) if share is None else share
    inwards, _ = _axes(frame.shape, rng)
    touched = ((np.quantile(inwards, share) - inwards) / 4 + 0.5).clip(0, 1)
    return to_image(paper + touched * (frame - np.float32(paper)) + grain(rng, frame.shape))


CONDITIONS: dict[str, Callable[..., Image]] = {"dry": dry, "wet": wet, "pressed": pressed}

# Each draws a wave from -1 to 1, given two axes in radians of a ridge period.
PATTERNS: dict[str, Callable[[Plane, Plane, Rng], Plane]] = {
    "blank": lambda u, v, rng: 0 * u,
    "noise": lambda u, v, rng: grain(rng, u.shape) * 0.5,
    "blobs": lambda u, v, rng: grain(rng, u.shape, rng.uniform(1, 4)),
    "stripes": lambda u, v, rng: np.cos(u),
    "plain-ridges": lambda u, v, rng: np.cos(
        u + v**2 * rng.uniform(-0.004, 0.004) + swell(rng, u.shape)
    ),
    "rings": lambda u, v, rng: np.cos(np.hypot(u, v)),
    "spiral": lambda u, v, rng: np.cos(np.hypot(u, v) + np.arctan2(v, u) * int(rng.integers(1, 4))),
    "checks": lambda u, v, rng: 3 * np.cos(u / 2**0.5) * np.cos(v / 2**0.5),
    "cloth": lambda u, v, rng: (np.cos(u) + np.cos(v) + grain(rng, u.shape, 1.5) / 2) / 2,
    "maze": lambda u, v, rng: 4 * _band(grain(rng, u.shape, 1.5)),
    "brushed": lambda u, v, rng: _streaks(u, v, rng),
}


def pattern(kind: str, sensor: Sensor, rng: Rng) -> Image:
    """A frame of something that is no finger, with detail as fine as ridges. See PATTERNS."""
    shape = (sensor.height, sensor.width)
    wavenumber = 2 * np.pi / (rng.uniform(0.38, 0.58) * sensor.dpi / 25.4)
    u, v = _axes(shape, rng)
    wave = PATTERNS[kind](u * wavenumber, v * wavenumber, rng).clip(-1, 1)
    grey = rng.uniform(110, 150) + rng.uniform(40, 100) * wave
    return to_image(grey + rng.uniform(0.5, 4) * grain(rng, shape))


def _ink(frame: Image) -> tuple[Plane, float, float]:
    """The frame from 0 in valleys to 1 on ridges, the valleys' grey, and the ridges' depth."""
    ridge, paper = np.quantile(frame[::3, ::3], [0.03, 0.97]).tolist()
    depth = max(paper - ridge, 1.0)
    return ((paper - frame.astype(np.float32)) / depth).clip(0, 1), paper, depth


def _axes(shape: tuple[int, ...], rng: Rng) -> tuple[Plane, Plane]:
    """Pixel coordinates at a random angle, from a random origin in the frame."""
    x, y = grid(shape)
    x, y = x - rng.uniform(0, shape[1]), y - rng.uniform(0, shape[0])
    u, v = (a * x + b * y for a, b in rotation(rng.uniform(0, 360)).tolist())
    return u, v


def _band(plane: Plane) -> Plane:
    for _ in range(4):
        plane = 4 * (blur(plane, 1.5) - blur(plane, 3))
    return plane


def _streaks(u: Plane, v: Plane, rng: Rng) -> Plane:
    noise = grain(rng, (512, 512), 1.0)
    streaks = cv2.remap(noise, 256 + u * 1.2, 256 + v / 12, cv2.INTER_LINEAR)
    return np.asarray(streaks, np.float32)
