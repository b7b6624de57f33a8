"""What a small sensor would see of a full impression, real or synthetic."""

import cv2
import numpy as np
from numpy.typing import NDArray

from ridgeid.fields import Image, Matrix, blur, grain, grid, rotation, swell, to_image
from ridgeid.sensors import Sensor

GOOD_CONTACT = 0.8  # of the frame

# A roughness of 1, as standard deviations.
_STRETCH_MM = 0.127
_PRESSURE, _PRESSURE_ACROSS_FRAME = 0.5, 0.4  # 1 moves the edge of a ridge by a pixel
_NOISE = 0.15  # of the frame's own deviation

_CELL = 4  # pixels a side in the contact map
_PLACES_TRIED = 64
_LATTICE = np.mgrid[-3:4, -3:4].reshape(2, -1) / 7  # where a frame's contact is sampled
_NEIGHBOURS = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))


class Impression:
    """A whole print with dark ridges. `contact` says where the finger lies, if that is known."""

    def __init__(self, image: Image, dpi: float, contact: NDArray[np.bool_] | None = None) -> None:
        self.image, self.dpi = image, dpi
        self.contact = find_contact(image, dpi) if contact is None else contact
        cells = self.contact[::_CELL, ::_CELL]
        if not cells.any():
            raise ValueError("the impression shows no finger")
        self._cells = np.pad(cells, 1)  # so that a place beyond the edge clips to no contact
        self._centres = np.argwhere(cells)[:, ::-1] * float(_CELL)
        around = image[::_CELL, ::_CELL][~cells]
        self._background = float(np.median(around) if around.size else image.max())
        self._softened: dict[float, Image] = {}

    def touch(
        self,
        sensor: Sensor,
        rng: np.random.Generator,
        degrees: float,
        shape: Matrix | None = None,
        rough: float = 0.0,
    ) -> tuple[Image, Matrix]:
        """A frame at a random place with good contact, and its pose. See `place` and `cut`."""
        pose = self.place(sensor, rng, degrees, shape)
        return self.cut(sensor, rng, pose, rough), pose

    def place(
        self, sensor: Sensor, rng: np.random.Generator, degrees: float, shape: Matrix | None = None
    ) -> Matrix:
        """A pose: the 2x3 map from a frame's pixels to the impression's.

        `shape` makes another finger of this one: it mirrors, stretches or scales the frame's
        footprint, so `np.eye(2) / 0.8` gives ridges of 0.8 times the period.
        """
        linear = rotation(degrees) * (self.dpi / sensor.dpi)
        if shape is not None:
            linear = shape @ linear
        size = np.array([sensor.width, sensor.height])
        centres = self._centres[rng.integers(len(self._centres), size=_PLACES_TRIED)]
        centres += rng.uniform(-_CELL / 2, _CELL / 2, 2)
        samples = centres[:, :, None] + linear @ (_LATTICE * size[:, None])
        x, y = (samples / _CELL + 1.5).astype(np.intp).transpose(1, 0, 2)
        rows, columns = self._cells.shape
        contact = self._cells[y.clip(0, rows - 1), x.clip(0, columns - 1)].mean(axis=1)
        first_good_or_best = np.minimum(contact, GOOD_CONTACT).argmax()
        return np.column_stack([linear, centres[first_good_or_best] - linear @ (size - 1) / 2])

    def cut(
        self, sensor: Sensor, rng: np.random.Generator, pose: Matrix, rough: float = 0.0
    ) -> Image:
        """The frame at a pose.

        `rough` gives it a skin stretch, a pressure and a noise of its own, as a separate press
        has; 1 is typical. The stretch, about 0.1 mm, is not part of the pose.
        """
        shape = (sensor.height, sensor.width)
        x, y = grid(shape)
        if rough:
            reach = rough * _STRETCH_MM * sensor.dpi / 25.4
            x, y = x + reach * swell(rng, shape), y + reach * swell(rng, shape)
        across, down = (a * x + (b * y + c) for a, b, c in pose.tolist())
        source = self._seen_at(sensor.dpi)
        frame = np.asarray(
            cv2.remap(source, across, down, cv2.INTER_CUBIC, borderValue=(self._background,)),
            np.uint8,
        )
        if rough:
            frame = _press_unevenly(frame, rng, rough)
        return ~frame if sensor.bright_ridges else frame

    def _seen_at(self, dpi: float) -> Image:
        """The image without the detail that a coarser sensor's cells average away."""
        cell = self.dpi / dpi
        if cell < 1.2:
            return self.image
        if dpi not in self._softened:
            self._softened[dpi] = to_image(blur(self.image, cell / 12**0.5))
        return self._softened[dpi]


def _press_unevenly(frame: Image, rng: np.random.Generator, rough: float) -> Image:
    pressure = rng.normal(0, _PRESSURE) + _PRESSURE_ACROSS_FRAME * swell(rng, frame.shape)
    pressure *= rough
    grey = frame.astype(np.float32)
    grey += (rough * _NOISE * float(cv2.meanStdDev(frame)[1][0, 0])) * grain(rng, frame.shape)
    grey -= pressure.clip(0, 1) * (frame - cv2.erode(frame, _NEIGHBOURS))
    grey -= pressure.clip(-1, 0) * (cv2.dilate(frame, _NEIGHBOURS) - frame)
    return to_image(grey)


def find_contact(image: Image, dpi: float) -> NDArray[np.bool_]:
    """Where a whole print has ridges: its largest textured region, with the holes filled."""
    millimetre = dpi / 25.4
    ridges = blur(image, 0.05 * millimetre) - blur(image, 0.2 * millimetre)
    cells = cv2.resize(
        np.abs(ridges), None, fx=1 / _CELL, fy=1 / _CELL, interpolation=cv2.INTER_AREA
    )
    strength = blur(np.asarray(cells, np.float32), 0.35 * millimetre / _CELL)
    textured = (strength > max(0.35 * float(np.quantile(strength, 0.9)), 0.5)).astype(np.uint8)
    # Opening drops the thin lines that the edge of a scanner's window leaves.
    solid = cv2.morphologyEx(textured, cv2.MORPH_OPEN, np.ones((7, 7), np.uint8))
    outlines, _ = cv2.findContours(solid, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    finger = np.zeros_like(textured)
    if outlines:
        cv2.fillPoly(finger, [max(outlines, key=len)], (255,))
    inner = cv2.erode(finger, _NEIGHBOURS)
    return np.asarray(cv2.resize(inner, image.shape[::-1]) > 127)
