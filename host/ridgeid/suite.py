"""Reads a suite: touches to enrol, probes of those fingers, and touches of strangers.

SUITE/enroll/<finger>/<images>
SUITE/probe/<finger>/<images>
SUITE/stranger/<finger>/<images>    optional
SUITE/touches.csv                   optional: image, and person or degrees
"""

import csv
from dataclasses import dataclass
from pathlib import Path

from ridgeid.errors import RidgeidError
from ridgeid.folders import find_fingers

LAYOUT = (
    "a suite has enroll/<finger>/<images>, probe/<finger>/<images> and stranger/<finger>/<images>"
)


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
    notes = _read_notes(folder / "touches.csv")

    def touches(role: str) -> list[SuiteTouch]:
        if not (folder / role).is_dir():
            if role == "stranger":
                return []
            raise RidgeidError(f"{folder} has no folder {role}", LAYOUT)
        found = []
        for finger, paths in find_fingers(folder / role).items():
            for path in paths:
                person, degrees = notes.get(path.relative_to(folder).as_posix(), ("", None))
                found.append(SuiteTouch(path, finger, person or finger, degrees))
        return found

    suite = Suite(folder, touches("enroll"), touches("probe"), touches("stranger"))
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


def _read_notes(path: Path) -> dict[str, tuple[str, float | None]]:
    """Each image's person and angle."""
    if not path.exists():
        return {}
    hint = "save it as comma-separated UTF-8 with a header row, or remove it"
    with path.open(encoding="utf-8-sig", newline="") as table:
        rows = csv.DictReader(table, restval="", skipinitialspace=True)
        try:
            rows.fieldnames = [name.strip().lower() for name in rows.fieldnames or ()]
            if "image" not in rows.fieldnames:
                raise RidgeidError(f"{path} has no column named image", hint)
            return {
                row["image"].strip().replace("\\", "/"): (
                    row.get("person", "").strip(),
                    float(row["degrees"]) if row.get("degrees") else None,
                )
                for row in rows
            }
        except (ValueError, csv.Error) as error:
            raise RidgeidError(f"{path}, line {rows.line_num}: {error}", hint) from None
