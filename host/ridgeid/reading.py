"""From what a user has (a frame or a scan, as a file or an array) to what the core takes."""

import logging
from pathlib import Path
from typing import Literal

import numpy as np

from ridgeid import core, images, samples, scans
from ridgeid.core import Outcome
from ridgeid.errors import RidgeidError
from ridgeid.images import Pixels
from ridgeid.limits import check_dpi
from ridgeid.sensors import DEFAULT_SENSOR, Sensor

Touch = Path | str | Pixels
Ridges = Literal["dark", "bright"]

log = logging.getLogger(__name__)


class Reader:
    """Reads frames of a sensor or, given their `dpi`, scans of any size."""

    def __init__(self, sensor: Sensor, dpi: int | None = None, ridges: Ridges | None = None):
        if dpi is not None:
            check_dpi(dpi)
        if ridges not in (None, "dark", "bright"):
            raise RidgeidError(f"ridges are 'dark' or 'bright', not {ridges!r}")
        self.sensor, self.dpi = sensor, dpi
        self._bright = ridges == "bright" if ridges else sensor.bright_ridges
        self._doubt_polarity = not ridges and not self._bright

    def views(self, touch: Touch) -> list[bytes] | Outcome:
        """The touch's usable views, or why it has none."""
        frames, sensor = self._frames(touch, DEFAULT_SENSOR)  # the largest frames merge best
        results = [core.extract(frame, sensor) for frame in frames]
        if views := [view for view in results if isinstance(view, bytes)]:
            return views
        return Outcome.POOR_IMAGE if Outcome.POOR_IMAGE in results else Outcome.NO_FINGER

    def frame(self, touch: Touch) -> Pixels:
        """The touch as the sensor itself would give it: of a scan, the middle."""
        return self._frames(touch, self.sensor)[0][0]

    def _frames(self, touch: Touch, scan_sensor: Sensor) -> tuple[list[Pixels], Sensor]:
        label, pixels = self._pixels(touch)
        if self.dpi is None or (self.dpi, pixels.shape) == (self.sensor.dpi, self.sensor.shape):
            images.check_frame(pixels, self.sensor, label, "for a scan, state its --dpi")
            frames, sensor = [pixels], self.sensor
        else:
            scan = scans.resample(pixels, self.dpi, scan_sensor)
            if self._doubt_polarity and scans.has_dark_background(scan):
                self._doubt_polarity = False  # one warning is enough
                log.warning(
                    "%r has a dark background, so its polarity is ambiguous: ridges are read as "
                    "dark (state --ridges bright or --ridges dark)",
                    label,
                )
            frames, sensor = scans.cut_frames(scan, scan_sensor), scan_sensor
        invert = self._bright != sensor.bright_ridges
        return [np.ascontiguousarray(~frame if invert else frame) for frame in frames], sensor

    def _pixels(self, touch: Touch) -> tuple[str, Pixels]:
        if not isinstance(touch, np.ndarray):
            return str(touch), images.read_image(touch, self.sensor)
        if touch.ndim != 2 or not touch.size:
            raise RidgeidError(f"an image must be a 2-D grey array, not of shape {touch.shape}")
        return "array", samples.grey(touch, "array")
