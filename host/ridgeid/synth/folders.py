"""Writes synthetic fingers in the layouts that the commands read."""

import csv
from collections.abc import Iterable, Mapping
from pathlib import Path

import cv2
import numpy as np

from ridgeid.errors import RidgeidError
from ridgeid.fields import Image
from ridgeid.progress import parallel_map
from ridgeid.sensors import DEFAULT_SENSOR, Sensor
from ridgeid.synth.finger import DPI, UPRIGHT_DEGREES, Finger

_COLUMNS = ["image", "finger", "person", "source", "degrees", "a", "b", "x", "c", "d", "y"]
_PRESSES = 4  # for each role of a finger
_FINGERS_A_PERSON = 4


def write_enrolments(
    folder: Path, fingers: Mapping[str, Finger], sensor: Sensor = DEFAULT_SENSOR, touches: int = 4
) -> Path:
    """`folder/<name>/NN.png`, as `ridgeid enroll` reads it. Returns the folder."""
    for name, finger in fingers.items():
        for n, frame in enumerate(finger.enrolment(sensor, touches)):
            _save(folder / name / f"{n:02}.png", frame)
    return folder


def write_prints(folder: Path, fingers: int, impressions: int = 8, seed: int = 0) -> Path:
    """Whole impressions, as `folder/synthetic<seed>-<dpi>dpi/<person>-<position>_<n>.png`."""
    _require_empty(folder)

    def write(number: int) -> None:
        finger = Finger(number, seed)
        for n in range(impressions):
            name = f"synthetic{seed}-{DPI}dpi/{_name(number)}_{n + 1}.png"
            _save(folder / name, finger.press(n).image)

    list(parallel_map(write, range(fingers), "Pressing", "finger"))
    return folder


def write_suite(
    folder: Path,
    fingers: int,
    sensor: Sensor = DEFAULT_SENSOR,
    touches: int = 16,
    probes: int = 10,
    strangers: int | None = None,
    rough: float = 0.0,
    seed: int = 0,
) -> Path:
    """A suite, as `ridgeid.suite` reads it. Returns the folder.

    Each of `fingers` has `touches` to enrol and `probes` from other presses. Each of `strangers`,
    by default a third as many, has `probes` too. Odd-numbered probes lie at any angle.
    """
    _require_empty(folder)
    strangers = max(1, fingers // 3) if strangers is None else strangers
    total = fingers + strangers
    # Spread evenly, so that strangers include other fingers of enrolled people.
    unenrolled = {(n + 1) * total // strangers - 1 for n in range(strangers)}

    def write(number: int) -> list[list[object]]:
        finger = Finger(number, seed)
        if number in unenrolled:
            return list(cut(finger, "stranger", probes))
        return [*cut(finger, "enroll", touches), *cut(finger, "probe", probes)]

    def cut(finger: Finger, role: str, count: int) -> Iterable[list[object]]:
        name, first = _name(finger.number), 0 if role == "enroll" else _PRESSES
        rng = np.random.default_rng([seed, finger.number, first, count, 1])
        presses = [finger.press(first + n) for n in range(min(count, _PRESSES))]
        for n in range(count):
            limit = 180 if role != "enroll" and n % 2 else UPRIGHT_DEGREES
            degrees = rng.uniform(-limit, limit)
            frame, pose = presses[n % _PRESSES].touch(sensor, rng, degrees, rough=rough)
            image, source = f"{role}/{name}/{n:02}.png", f"{name}_{first + n % _PRESSES + 1}"
            _save(folder / image, frame)
            yield [image, name, name.split("-")[0], source, round(degrees, 1), *pose.round(4).flat]

    rows = [row for rows in parallel_map(write, range(total), "Pressing", "finger") for row in rows]
    with (folder / "touches.csv").open("w", encoding="utf-8", newline="") as table:
        csv.writer(table).writerows([_COLUMNS, *rows])
    return folder


def _name(number: int) -> str:
    person, position = divmod(number, _FINGERS_A_PERSON)
    return f"{person:04}-{position + 1}"


def _require_empty(folder: Path) -> None:
    if folder.exists() and any(folder.iterdir()):
        raise RidgeidError(f"{folder} is not empty", "give a new folder, so that sets do not mix")


def _save(path: Path, image: Image) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(cv2.imencode(".png", image)[1].tobytes())
