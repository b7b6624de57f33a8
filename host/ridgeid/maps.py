"""A look inside a template: the ridges and points of its parts, in pixels at core.DPI."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ridgeid import core
from ridgeid._native import ffi, lib


class RidgeMap:
    """One part of a template. firmware/core/src/map.h defines its bits."""

    def __init__(self, template: bytes, part: int = 0) -> None:
        size = 4 * (lib.RID_MAP_SIDE**2 + lib.RID_PART_POINTS) + 16
        self._memory = ffi.new("uint8_t[]", size)
        self.native: Any = ffi.new("rid_map *")
        memory = ffi.new("rid_work *", [self._memory, size])
        core.checked(lib.rid_template_unpack(self.native, core.native(template), part, memory))
        rows, columns = self.native.rows, self.native.columns
        self.blocks = _words(self.native.blocks, rows * columns).reshape(rows, columns)
        self.packed_points = _words(self.native.points, self.native.point_count)

    @property
    def points(self) -> NDArray[np.float64]:
        """Rows of x, y, the direction of the ridge's normal in radians, and a quality to 63."""
        packed = self.packed_points
        direction = (packed >> 6 & 255) * (2 * np.pi / 256)
        return np.column_stack([packed >> 14 & 511, packed >> 23, direction, packed & 63])

    @property
    def quality(self) -> NDArray[np.uint32]:
        """Of each block, to 14; 0 is no contact."""
        return np.uint32(2) * (self.blocks & np.uint32(7))

    def waves(self) -> NDArray[np.float64]:
        """Each block's phase at its centre, normal, and wavenumber a pixel, in radians."""
        wavenumbers = np.array(list(lib.rid_wavenumbers))[self.blocks >> 3 & 15]
        steps = np.stack([self.blocks >> 8 & 0xE0, (self.blocks >> 6 & 126) + 1, wavenumbers])
        return np.asarray(steps * (2 * np.pi / 256), np.float64)

    def picture(self) -> NDArray[np.uint8]:
        """Dark ridges, paler where their quality is low, and white where there is no contact."""
        y, x = np.indices(np.multiply(self.blocks.shape, lib.RID_BLOCK))
        phase, normal, wavenumber = self.waves()[:, y // 8, x // 8]
        phase += wavenumber * ((x % 8 - 3.5) * np.cos(normal) + (y % 8 - 3.5) * np.sin(normal))
        depth = np.sqrt(self.quality[y // 8, x // 8] / lib.RID_BEST_QUALITY)
        return np.asarray(255 * (1 - depth * (1 - np.cos(phase)) / 2), np.uint8)

    def rings(self, points: NDArray[np.uint32]) -> NDArray[np.int8]:
        """The ring samples round each of these packed points, from which it is described."""
        values = np.empty((len(points), lib.RID_RING_VALUES), np.int8)
        start = ffi.from_buffer("int8_t[]", values)
        for row, point in enumerate(points.tolist()):
            lib.rid_sample_rings(start + row * lib.RID_RING_VALUES, self.native, point)
        return values


def _words(start: Any, count: int) -> NDArray[np.uint32]:
    return np.frombuffer(ffi.buffer(start, 4 * count), np.uint32).copy()
