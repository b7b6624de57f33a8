"""`enroll`: fingers into a gallery from images, or into a device from its sensor."""

from __future__ import annotations

from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ridgeid.cli import options
from ridgeid.cli.output import emit, warn
from ridgeid.errors import RidgeidError
from ridgeid.limits import check_name
from ridgeid.sensors import Sensor

if TYPE_CHECKING:
    from ridgeid.enrolment import Enrolment
    from ridgeid.reading import Ridges


@click.command()
@click.argument("paths", metavar="[DIR | IMAGE]...", nargs=-1, type=options.PATH)
@options.gallery(help="A gallery file; it is made if need be.")
@options.port()
@options.finger(help="Enrol one finger, under this name.")
@click.option(
    "--touches",
    type=click.IntRange(1),
    help="How many to take from a device's sensor.  [default: 8]",
)
@options.sensor(default=None, show_default="the gallery's, or fpc1020")
@options.model(help="Use this model; a gallery that exists moves to it.")
@options.dpi()
@options.ridges()
@click.option("--allow-duplicates", is_flag=True, help="Accept a finger that has another name.")
@options.as_json()
def enroll(
    paths: tuple[Path, ...],
    gallery: Path | None,
    port: str | None,
    finger: str | None,
    touches: int | None,
    sensor: Sensor | None,
    model: Path | None,
    dpi: int | None,
    ridges: Ridges | None,
    allow_duplicates: bool,
    as_json: bool,
) -> None:
    """Enrol fingers from images, or from a device's sensor.

    DIR holds <finger>/<images>, or <finger>_<impression> images side by side. Poor touches are
    skipped. A name that is already there is replaced. Exits 1 if a finger was left out.
    """
    path = options.chosen_gallery(gallery, port)
    if path is None:
        if paths:
            raise RidgeidError("images are enrolled into a --gallery", "then `ridgeid flash` it")
        enrolled = _enroll_on_device(port, finger, touches, allow_duplicates, as_json)
        raise SystemExit(0 if enrolled else 1)
    if touches:
        raise RidgeidError("--touches is for a device's sensor", "a gallery takes every image")

    from ridgeid import enrolment
    from ridgeid.gallery import Gallery
    from ridgeid.model import Model

    images = _images(paths, finger)
    new_model = Model.load(model) if model else None
    with Gallery.create(path, sensor) as opened, ExitStack() as stack:
        if new_model and not opened.uses(new_model):
            stack.enter_context(opened.transaction())  # a failed enrolment undoes the move too
            opened.move_to(new_model)
        results = enrolment.enroll(
            opened, images, allow_duplicates=allow_duplicates, dpi=dpi, ridges=ridges
        )
        total = len(opened)
    for result in results:
        if as_json or not result.left_out:
            emit(asdict(result), describe(result), as_json)
        if result.left_out:
            warn(describe(result))
    left_out = sum(result.left_out for result in results)
    warn(f"{path} holds {total} finger(s)" + (f"; {left_out} left out" if left_out else ""))
    raise SystemExit(1 if left_out else 0)


def describe(result: Enrolment) -> str:
    if result.duplicate_of is not None:
        return (
            f"{result.finger}: left out as a duplicate of {result.duplicate_of} "
            "(--allow-duplicates accepts it)"
        )
    if result.left_out:
        return f"{result.finger}: left out, since every touch is poor or empty"
    skipped = f", {result.skipped} poor skipped" if result.skipped else ""
    return f"{result.finger}: {result.result}, {result.touches} touch(es){skipped}"


def _images(paths: tuple[Path, ...], finger: str | None) -> dict[str, list[Path]]:
    from ridgeid.folders import find_fingers, find_images

    if not paths:
        raise RidgeidError("nothing to enrol", "name a folder of <finger>/<images>")
    if finger is not None:
        return {finger: find_images(paths)}
    touches: dict[str, list[Path]] = {}
    for folder in paths:
        if folder.is_file():
            raise RidgeidError(f"{folder}: not a folder", "to enrol images, give --finger NAME")
        for name, images in find_fingers(folder).items():
            # Data sets number their fingers alike, and two fingers must not become one.
            if touches.setdefault(name, images) != images:
                raise RidgeidError(f"{name!r} is in two of the folders", "join or rename them")
    return touches


def _enroll_on_device(
    port: str | None, finger: str | None, touches: int | None, allow_duplicates: bool, as_json: bool
) -> bool:
    from ridgeid.device import Device, DuplicateFinger
    from ridgeid.device.enrolment import TOUCHES

    if finger is None:
        raise RidgeidError("nothing to enrol", "give --gallery and a folder, or --finger NAME")
    check_name(finger)
    with Device.open(port) as device:
        try:
            device.enroll(
                finger, lambda step: warn(str(step)), allow_duplicates, touches or TOUCHES
            )
        except DuplicateFinger as duplicate:
            warn(f"{finger}: left out: {duplicate}")
            if as_json:
                emit({"finger": finger, "result": "duplicate"}, "", as_json)
            return False
    emit({"finger": finger, "result": "enrolled"}, f"{finger}: enrolled", as_json)
    return True
