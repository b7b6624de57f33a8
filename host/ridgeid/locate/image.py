"""A print as both methods read it: normalised by the core, at 363 dpi."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ridgeid import core, scans
from ridgeid._native import ffi, lib
from ridgeid.errors import RidgeidError
from ridgeid.images import Pixels
from ridgeid.limits import check_dpi
from ridgeid.sensors import DEFAULT_SENSOR, Sensor

FINEST_DPI = 800  # that the core resamples itself
CELL: int = lib.RID_LOCATE_CELL
WORK_PER_PIXEL = 8  # bytes; an image at MIN_DPI doubles in area


@dataclass(frozen=True)
class RidgeImage:
    """A rid_locate_image, and how it lies on the original."""

    pixels: NDArray[np.int8]
    periods: NDArray[np.uint8]
    scale: float = 1.0  # original pixels to one of these
    origin: tuple[float, float] = (0.0, 0.0)  # where the first pixel's centre lies

    @property
    def width(self) -> int:
        return int(self.pixels.shape[1])

    @property
    def height(self) -> int:
        return int(self.pixels.shape[0])

    @property
    def period_map(self) -> NDArray[np.float32]:
        """The ridge period at each pixel, or 0 without contact."""
        periods = np.asarray(self.periods / lib.RID_LOCATE_PIXEL, np.float32)
        return periods.repeat(CELL, axis=0).repeat(CELL, axis=1)

    @property
    def contact(self) -> NDArray[np.bool_]:
        return self.period_map > 0

    @property
    def native(self) -> Any:
        """A pointer to the rid_locate_image, good for as long as this object lives."""
        pixels, periods = ffi.from_buffer("int8_t[]", self.pixels), ffi.from_buffer(self.periods)
        return ffi.new("rid_locate_image *", (pixels, periods, self.width, self.height))

    def to_source(self, places: NDArray[np.intp]) -> NDArray[np.float64]:
        return np.asarray(places * self.scale + self.origin)

    def crop(self, left: int, top: int, side: int) -> "RidgeImage":
        """A square, or what the image has of it. All three numbers are multiples of CELL."""
        pixels = self.pixels[top : top + side, left : left + side]
        periods = self.periods[top // CELL :, left // CELL :][: side // CELL, : side // CELL]
        x, y = self.to_source(np.array([left, top]))
        return RidgeImage(pixels.copy(), periods.copy(), self.scale, (x, y))


def normalise(pixels: Pixels, sensor: Sensor) -> RidgeImage:
    """Grey pixels of any size, with the resolution and polarity of `sensor`."""
    check_dpi(sensor.dpi)
    frame, dpi = np.ascontiguousarray(pixels, np.uint8), sensor.dpi
    if dpi > FINEST_DPI:
        frame, dpi = scans.resample(frame, dpi, DEFAULT_SENSOR), DEFAULT_SENSOR.dpi
    profile = ffi.new("rid_sensor *", (*frame.shape[::-1], dpi, sensor.bright_ridges))
    image = ffi.new("rid_locate_image *")
    work = ffi.new("rid_work *", core.work(lib.RID_WORK_BYTES + WORK_PER_PIXEL * frame.size))
    status = lib.rid_locate_prepare(image, ffi.from_buffer(frame), profile, work)
    if status == lib.RID_BAD_SENSOR:
        size = f"{pixels.shape[1]}x{pixels.shape[0]} pixels"
        raise RidgeidError(f"the image is too small to hold ridges: {size} at {sensor.dpi} dpi")
    core.checked(status)
    shape = np.array([image.height, image.width])
    plane, periods = _copy(image.pixels, shape), _copy(image.periods, shape // CELL)
    scale = sensor.dpi / core.DPI  # about the centre
    y, x = (np.array(pixels.shape) - 1 - (shape - 1) * scale) / 2
    return RidgeImage(plane.view(np.int8), periods, scale, (x, y))


def _copy(pointer: Any, shape: NDArray[np.intp]) -> NDArray[np.uint8]:
    return np.frombuffer(ffi.buffer(pointer, shape.prod()), np.uint8).reshape(shape).copy()
