"""Points over the print."""

import cv2
import numpy as np
from numpy.typing import NDArray

from ridgeid.images import Pixels

LONGER_SIDE = 600  # small prints are enlarged towards this
RED = (230, 30, 30)


def enlarge(pixels: Pixels) -> Pixels:
    zoom = max(1, min(8, LONGER_SIDE // max(pixels.shape)))
    enlarged = cv2.resize(pixels, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_CUBIC)
    return np.asarray(enlarged, np.uint8)


def draw(pixels: Pixels, points: NDArray[np.float64], clustered: bool) -> Pixels:
    """An RGB picture: a ring round each cluster's point, or else a dot on each located pixel."""
    picture = cv2.cvtColor(enlarge(pixels), cv2.COLOR_GRAY2RGB)
    zoom = len(picture) // len(pixels)
    radius, thickness = (4 * zoom, min(zoom, 2)) if clustered else (zoom // 2, cv2.FILLED)
    for x, y in np.rint((points + 0.5) * zoom - 0.5).astype(int).tolist():
        cv2.circle(picture, (x, y), radius, RED, thickness, cv2.LINE_AA)
    return np.asarray(picture, np.uint8)
