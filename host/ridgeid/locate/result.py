"""What either method finds."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ridgeid.errors import RidgeidError
from ridgeid.locate.image import RidgeImage

HEAVIEST_CLUSTER = 56  # a full disc


@dataclass(frozen=True)
class Located(ABC):
    """Distinct points, row by row."""

    image: RidgeImage
    places: NDArray[np.intp]  # x and y in the normalised image
    sampled: int  # how many places were tested

    @property
    def points(self) -> NDArray[np.float64]:
        """The points' x and y in the pixels of the original image."""
        return self.image.to_source(self.places)

    @abstractmethod
    def details(self) -> list[dict[str, object]]:
        """What the method measured at each point."""

    @abstractmethod
    def extras(self) -> dict[str, object]:
        """What the method says of the whole image."""

    def records(self) -> list[dict[str, Any]]:
        """The points, ready for JSON."""
        pairs = zip(self.points.round(2).tolist(), self.details(), strict=True)
        return [{"x": x, "y": y, **details} for (x, y), details in pairs]


def check_cluster(cluster: bool, least: int | None) -> None:
    """Refuses a least weight that could have no effect, or that no cluster could reach."""
    if least is not None and not cluster:
        raise RidgeidError("--min-cluster does not apply with --no-cluster")
    if least is not None and not 1 <= least <= HEAVIEST_CLUSTER:
        raise RidgeidError(f"--min-cluster must be from 1 to {HEAVIEST_CLUSTER}")
