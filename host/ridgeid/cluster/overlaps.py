"""The thesis's ground truth file: how much of each probe its finger's enrolled touches cover."""

import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path, PureWindowsPath

import numpy as np
from numpy.typing import NDArray

from ridgeid.errors import RidgeidError
from ridgeid.gallery import name_key
from ridgeid.spreadsheets import read_lines

# An image's path, a colon if the touch is an enrolled one, and numbers.
ROW = re.compile(
    r'"?(?P<image>.*\.[A-Za-z]\w*)"?(?:[\s,;]*(?P<enrolled>:)|(?![^\s,;]))(?P<cells>.*)'
)
CELL = re.compile(r'[^\s,;"]+')
DIGIT = re.compile(r"\d")
MOST_LINE = 20_000  # characters


def read_overlaps(
    path: Path, probes: Sequence[Path], touches: Sequence[int]
) -> NDArray[np.float64]:
    """Shares from 0 to 1, probe after probe. `touches` says how many each probe's finger has.

    A row may name its probe by any end of the path that fits no other. Enrolled touches' rows,
    which have a colon before their alignment, are not needed for the scores; nor are titles, totals
    and other lines without an image and a number.
    """
    endings = defaultdict(list)
    for number, probe in enumerate(probes):
        for length in (1, 2, 3):
            endings[tuple(map(name_key, probe.parts[-length:]))].append(number)

    rows: dict[int, list[float]] = {}
    for line_number, line in enumerate(read_lines(path), start=1):
        row = ROW.fullmatch(line.strip()) if len(line) <= MOST_LINE else None
        if not row or row["enrolled"] or line.startswith("#") or not DIGIT.search(row["cells"]):
            continue
        try:
            number = _probe_named(row["image"], endings)
            if number in rows:
                raise ValueError(f"a second row for {row['image']}")
            rows[number] = _shares(_cells(row["cells"]), touches[number])
        except ValueError as error:
            raise RidgeidError(f"{path}, line {line_number}: {error}") from None

    missing = [probe for number, probe in enumerate(probes) if number not in rows]
    if missing:
        raise RidgeidError(
            f"{path} has no row for {len(missing)} of the probes, first {missing[0]}",
            "a row is an image's path, then percentages",
        )
    return np.concatenate([rows[number] for number in range(len(probes))])


def _probe_named(image: str, endings: dict[tuple[str, ...], list[int]]) -> int:
    # A probe's own path is probe/<finger>/<image>; the suite may have moved since. A Windows path
    # splits at either kind of slash.
    fitting = endings.get(PureWindowsPath(name_key(image)).parts[-3:], [])
    if not fitting:
        raise ValueError(f"{image} is not a probe of this suite")
    if len(fitting) > 1:
        raise ValueError(f"{image} fits {len(fitting)} probes; write probe/<finger>/<image>")
    return fitting[0]


def _cells(text: str) -> list[str]:
    # Between semicolons or tabs, a spreadsheet's comma is a decimal one.
    return CELL.findall(text.replace(",", ".") if ";" in text or "\t" in text else text)


def _shares(cells: list[str], touches: int) -> list[float]:
    if len(cells) != touches:
        raise ValueError(f"{len(cells)} overlaps, but the finger has {touches} enrolled touches")
    return [_share(cell) for cell in cells]


def _share(cell: str) -> float:
    with suppress(ValueError):
        if 0 <= (percent := float(cell.removesuffix("%"))) <= 100:
            return percent / 100
    raise ValueError(f"{cell} is not a percentage from 0 to 100")
