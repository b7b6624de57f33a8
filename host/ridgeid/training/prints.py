"""The fingers in folders of prints, and whose they are."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ridgeid.errors import RidgeidError
from ridgeid.folders import find_fingers

HELD_OUT = 0.2  # of the fingers
LEAST_FINGERS = 10


@dataclass(frozen=True)
class Prints:
    """The impressions of one finger."""

    person: str
    files: tuple[Path, ...]
    dpi: float


def read_prints(folders: Iterable[Path | str], dpi: float | None) -> list[Prints]:
    """Each folder is a set, or holds sets named `<name>-<dpi>dpi`. `dpi` serves for other names."""
    fingers = [prints for folder in folders for prints in _read_sets(Path(folder), dpi)]
    fingers = [prints for prints in dict.fromkeys(fingers) if len(prints.files) > 1]
    if len(fingers) < LEAST_FINGERS:
        raise RidgeidError(
            f"training needs {LEAST_FINGERS} fingers with two impressions or more,"
            f" and found {len(fingers)}"
        )
    return fingers


def _read_sets(folder: Path, dpi: float | None) -> Iterator[Prints]:
    for place in sorted(path for path in folder.glob("*dpi") if _stated_dpi(path)) or [folder]:
        fingers = find_fingers(place)
        resolution = _stated_dpi(place) or dpi
        if resolution is None:
            raise RidgeidError(
                f"the resolution of {place} is unknown",
                "give --dpi or --sensor, or end the folder's name in -500dpi",
            )
        for name, files in fingers.items():
            person = re.sub(r"-\d+$", "", name)  # a finger may be named <person>-<position>
            yield Prints(f"{place.resolve()}/{person}", tuple(files), resolution)


def _stated_dpi(folder: Path) -> int | None:
    stated = re.search(r"(\d+)dpi$", folder.resolve().name)
    return int(stated[1]) if stated else None


def split_by_person(
    fingers: list[Prints], rng: np.random.Generator
) -> tuple[list[Prints], list[Prints]]:
    """The fingers to fit on, and those to calibrate on. Nobody is in both."""
    people = list(dict.fromkeys(prints.person for prints in fingers))
    if len(people) < 2:
        raise RidgeidError("training needs the fingers of at least two people")
    held_out: list[Prints] = []
    for index in rng.permutation(len(people))[1:]:
        theirs = [prints for prints in fingers if prints.person == people[index]]
        if not held_out or len(held_out) + len(theirs) <= HELD_OUT * len(fingers):
            held_out += theirs
    return [prints for prints in fingers if prints not in held_out], held_out
