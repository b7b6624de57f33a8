"""A suite: touches to enrol, probes of those fingers, and touches of strangers.

SUITE/enroll/<finger>/<images>
SUITE/probe/<finger>/<images>
SUITE/stranger/<finger>/<images>    optional
SUITE/touches.csv                   optional: image, and person or degrees
"""

import logging
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ridgeid.errors import RidgeidError
from ridgeid.folders import find_fingers
from ridgeid.gallery import name_key
from ridgeid.spreadsheets import read_records

LAYOUT = (
    "a suite has enroll/<finger>/<images>, probe/<finger>/<images> and stranger/<finger>/<images>"
)
STRANGER_EVERY = 4  # fingers, of a folder that is split

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class SuiteTouch:
    path: Path
    finger: str
    person: str  # the finger's name, unless touches.csv says
    degrees: float | None = None  # from upright, if touches.csv says


@dataclass(frozen=True)
class Suite:
    folder: Path
    enroll: list[SuiteTouch]
    probe: list[SuiteTouch]
    stranger: list[SuiteTouch]

    @property
    def enrolments(self) -> dict[str, list[Path]]:
        """The images of each finger to enrol."""
        fingers: dict[str, list[Path]] = {}
        for touch in self.enroll:
            fingers.setdefault(touch.finger, []).append(touch.path)
        return fingers


def read_suite(folder: Path) -> Suite:
    """Lists a suite's touches, without opening the images."""
    table = folder / "touches.csv"
    notes = _read_notes(table)

    def touches(role: str) -> list[SuiteTouch]:
        if not (folder / role).is_dir():
            if role == "stranger":
                return []
            raise RidgeidError(f"{folder} has no folder {role}", LAYOUT)
        found = []
        for finger, paths in find_fingers(folder / role).items():
            for path in paths:
                image = name_key(path.relative_to(folder).as_posix())
                person, degrees = notes.pop(image, ("", None))
                found.append(SuiteTouch(path, finger, person or finger, degrees))
        return found

    suite = Suite(folder, touches("enroll"), touches("probe"), touches("stranger"))
    if unused := [image for image in notes if image]:
        log.warning(
            "%r: ignored %d row(s) for images that the suite lacks, such as %r "
            "(write paths as probe/<finger>/<image>)",
            str(table),
            len(unused),
            unused[0],
        )
    enrolled = suite.enrolments
    for touch in suite.probe:
        if touch.finger not in enrolled:
            raise RidgeidError(
                f"{touch.path.parent} is a finger that is not in enroll", "move it to stranger"
            )
    for touch in suite.stranger:
        if touch.finger in enrolled:
            raise RidgeidError(f"{touch.path.parent} is also in enroll", "move it to probe")
    return suite


def split_folder(folder: Path, enrolled: int) -> Suite:
    """A suite from a folder of fingers. Of each, the first `enrolled` images are to enrol."""
    suite = Suite(folder, [], [], [])
    for number, (finger, paths) in enumerate(find_fingers(folder).items(), start=1):
        touches = [SuiteTouch(path, finger, finger) for path in paths]
        if number % STRANGER_EVERY:
            suite.enroll.extend(touches[:enrolled])
            suite.probe.extend(touches[enrolled:])
        else:
            suite.stranger.extend(touches)
    if not suite.probe:
        raise RidgeidError(
            f"{folder}: no finger has more than {enrolled} image(s), so none is left to probe with"
        )
    return suite


def _read_notes(path: Path) -> dict[str, tuple[str, float | None]]:
    """Each image's person and angle."""
    notes = {}
    for line, row in read_records(path, "image") if path.exists() else ():
        try:
            image = name_key(row.get("image", "").replace("\\", "/"))
            person = " ".join(name_key(row.get("person", "")).split())
            notes[image] = person, _degrees(row.get("degrees", ""))
        except ValueError as error:
            raise RidgeidError(f"{path}, line {line}: {error}") from None
    return notes


def _degrees(cell: str) -> float | None:
    if not cell:
        return None
    with suppress(ValueError):
        # No angle has thousands, so a comma is a decimal one.
        degrees = float(cell.replace(",", ".").replace("\N{MINUS SIGN}", "-"))
        if abs(degrees) <= 360:
            return degrees
    raise ValueError(f"degrees must be empty, or a number from -360 to 360, not {cell!r}")
