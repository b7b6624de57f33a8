"""A synthetic finger, and its presses."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from ridgeid.fields import Image, Matrix, Plane, grain, grid, rotation, swell, to_image
from ridgeid.sensors import DEFAULT_SENSOR, Sensor
from ridgeid.synth.flow import KINDS, draw_flow
from ridgeid.synth.ridges import find_minutiae, grow_ridges
from ridgeid.touches import Impression

DPI = 508
UPRIGHT_DEGREES = 15

_MM = DPI / 25.4
_SHAPE = (440, 340)  # of an impression
_COARSE = 5 / 3  # ridges grow on a grid with cells of this many pixels
_ENROLMENT_PRESSES = 4
_SKIN, _PRESS, _TOUCH, _ENROLMENT = range(4)  # independent random streams


@dataclass(frozen=True)
class Touch:
    frame: Image
    # Rows of x, y, direction and 1 for a fork or 0 for an ending, for those that show in the frame.
    # The direction, in radians from x towards y, points to the side that has one ridge more.
    minutiae: Matrix


class Finger:
    """The finger with this number. Everything about it follows from the number and the seed."""

    def __init__(self, number: int, seed: int = 0) -> None:
        self.number, self.seed = number, seed
        rng = self._stream(_SKIN)
        self.kind = str(rng.choice(list(KINDS), p=list(KINDS.values())))
        height, width = round(_SHAPE[0] / _COARSE), round(_SHAPE[1] / _COARSE)
        x, y = grid((height, width))
        cell = _COARSE / _MM
        flow = draw_flow(self.kind, (x - width / 2) * cell, (y - height / 2) * cell, rng)
        self._angle, self._period = flow.angle, flow.period / cell
        self._wave = grow_ridges(self._angle, self._period, rng)
        self._relief = _relief(self._wave, rng)
        self._radii = rng.uniform([6.8, 9.0], [7.8, 10.2]) * _MM

    def touch(
        self,
        sensor: Sensor = DEFAULT_SENSOR,
        press: int = 0,
        degrees: float = 0,
        at: tuple[float, float] = (0, 0),
    ) -> Image:
        """A frame centred within about a millimetre of `at`, in mm from the middle of the pad.

        Each value of `press` is a separate press, and none is among those of `enrolment`.
        """
        return self._touch(sensor, press, degrees, at)[0]

    def labelled_touch(
        self,
        sensor: Sensor = DEFAULT_SENSOR,
        press: int = 0,
        degrees: float = 0,
        at: tuple[float, float] = (0, 0),
    ) -> Touch:
        """The frame that `touch` gives, with its true minutiae."""
        frame, pressed, pose = self._touch(sensor, press, degrees, at)
        minutiae = _moved(pressed.minutiae, np.asarray(cv2.invertAffineTransform(pose), float))
        inside = (minutiae[:, :2] >= 0) & (minutiae[:, :2] <= [sensor.width - 1, sensor.height - 1])
        return Touch(frame, minutiae[inside.all(axis=1)])

    def enrolment(self, sensor: Sensor = DEFAULT_SENSOR, touches: int = 4) -> list[Image]:
        """Upright frames as a careful user gives them: the middle first, then around it."""
        rng = self._stream(_ENROLMENT)
        presses = [Press(self, rng) for _ in range(min(touches, _ENROLMENT_PRESSES))]
        step = 0.16 * min(sensor.width, sensor.height) * 25.4 / sensor.dpi
        frames = []
        for n in range(touches):
            at = min(step * n**0.5, 4) * np.exp(2.4j * n)  # a sunflower spiral
            degrees = rng.uniform(-UPRIGHT_DEGREES, UPRIGHT_DEGREES)
            pose = _pose(sensor, degrees, (at.real, at.imag))
            frames.append(presses[n % len(presses)].cut(sensor, rng, pose, rough=0.5))
        return frames

    def press(self, number: int = 0) -> "Press":
        """A whole impression, at DPI."""
        return Press(self, self._stream(_PRESS, number))

    @cached_property
    def minutiae(self) -> Matrix:
        """As in `Touch`, on the undistorted skin."""
        found = find_minutiae(self._wave, self._angle, self._period)
        found[:, :2] = (found[:, :2] + 0.5) * _COARSE - 0.5
        return found

    def _touch(
        self, sensor: Sensor, press: int, degrees: float, at: tuple[float, float]
    ) -> tuple[Image, "Press", Matrix]:
        pressed, pose = self.press(press), _pose(sensor, degrees, at)
        return pressed.cut(sensor, self._stream(_TOUCH, press), pose), pressed, pose

    def _stream(self, purpose: int, number: int = 0) -> np.random.Generator:
        return np.random.default_rng([self.seed, self.number, purpose, number])


class Press(Impression):
    """One press of a finger, with its own place, skin stretch, pressure and moisture."""

    def __init__(self, finger: Finger, rng: np.random.Generator) -> None:
        self._finger = finger
        x, y = grid(_SHAPE)
        x0, y0 = x - _SHAPE[1] / 2, y - _SHAPE[0] / 2
        strain = rotation(rng.normal(0, 3)) - np.eye(2) + rng.normal(0, 0.012, (2, 2))
        # From each pixel to the place on the skin that it shows.
        self._shift = [
            a * x0 + (b * y0 + rng.normal(0, 0.4 * _MM)) + 0.1 * _MM * swell(rng, _SHAPE, 4)
            for a, b in strain.tolist()
        ]
        relief = cv2.remap(finger._relief, x + self._shift[0], y + self._shift[1], cv2.INTER_LINEAR)

        wide, tall = (finger._radii * rng.uniform(0.94, 1.04)).tolist()
        outwards = (
            np.abs(x0 / wide) ** 2.4 + np.abs(y0 / tall) ** 2.4 + 0.06 * swell(rng, _SHAPE, 6)
        )
        pressure = (
            rng.normal(0.1, 0.15) + 0.13 * swell(rng, _SHAPE, 6) - 7 * (outwards - 0.85).clip(0)
        )
        moisture = rng.uniform(0.08, 0.25) * grain(rng, _SHAPE, 1.25)
        ink = (0.5 + rng.uniform(0.6, 0.9) * (relief + pressure + moisture)).clip(0, 1)
        depth = rng.uniform(140, 200) * (
            1 + 0.1 * swell(rng, _SHAPE, 8) + 0.06 * grain(rng, _SHAPE, 2)
        )
        grey = rng.uniform(225, 245) - depth * ink + rng.uniform(2, 5) * grain(rng, _SHAPE, 0.5)
        super().__init__(to_image(grey), DPI, outwards < 0.92)

    @cached_property
    def minutiae(self) -> Matrix:
        """As in `Touch`, for those in contact."""
        skin = self._finger.minutiae
        tips = skin[:, :2] + 8 * np.column_stack([np.cos(skin[:, 2]), np.sin(skin[:, 2])])
        places = self._shown_at(skin[:, :2])
        dx, dy = (self._shown_at(tips) - places).T
        shown = np.column_stack([places, np.arctan2(dy, dx) % (2 * np.pi), skin[:, 3]])
        return np.compress(self.contact[_pixels(places)], shown, axis=0)

    def _shown_at(self, skin: Matrix) -> Matrix:
        places = skin
        for _ in range(4):  # the shift is gentle, so this converges at once
            places = skin - np.column_stack([shift[_pixels(places)] for shift in self._shift])
        return places


def _relief(wave: Plane, rng: np.random.Generator) -> Plane:
    """The skin's height, about -1 to 1: ridges with uneven edges, sweat pores and a few creases."""
    relief = np.asarray(cv2.resize(wave, _SHAPE[::-1], interpolation=cv2.INTER_CUBIC), np.float32)
    pores = (grain(rng, _SHAPE, 1.0) - 1.4).clip(0, 1) * relief.clip(0)
    relief += 0.16 * grain(rng, _SHAPE, 1.5) - rng.uniform(0.3, 1.3) * pores
    creases = np.zeros(_SHAPE, np.uint8)
    for _ in range(rng.poisson(1.5)):
        heading = rotation(rng.normal(0, 25))[:, 0] * rng.uniform(0.5, 2) * _MM
        path = rng.uniform(0, _SHAPE[::-1]) + np.cumsum(heading + rng.normal(0, 2, (5, 2)), axis=0)
        cv2.polylines(creases, [path.astype(np.int32)], False, (255,), 2, cv2.LINE_AA)
    return relief - creases * np.float32(rng.uniform(0.6, 1.3) / 255)


def _pose(sensor: Sensor, degrees: float, at: tuple[float, float]) -> Matrix:
    linear = rotation(degrees) * DPI / sensor.dpi
    centre = np.array(_SHAPE[::-1]) / 2 + np.array(at) * _MM
    return np.column_stack([linear, centre - linear @ [sensor.width - 1, sensor.height - 1] / 2])


def _moved(minutiae: Matrix, pose: Matrix) -> Matrix:
    """Minutiae under a map that only turns, scales and shifts."""
    direction = (minutiae[:, 2] + np.arctan2(pose[1, 0], pose[0, 0])) % (2 * np.pi)
    return np.column_stack(
        [minutiae[:, :2] @ pose[:, :2].T + pose[:, 2], direction, minutiae[:, 3]]
    )


def _pixels(places: Matrix) -> tuple[np.ndarray, np.ndarray]:
    """The row and column of each place, held inside an impression."""
    x, y = np.rint(places).astype(np.intp).T
    return y.clip(0, _SHAPE[0] - 1), x.clip(0, _SHAPE[1] - 1)
