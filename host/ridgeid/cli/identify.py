"""`identify`: whose finger is in each image, or on a device's sensor."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ridgeid.cli import options
from ridgeid.cli.output import emit
from ridgeid.errors import RidgeidError

if TYPE_CHECKING:
    from ridgeid.device import Verdict
    from ridgeid.reading import Ridges

Record = dict[str, Any]

LONGEST_WAIT = 86_400  # seconds


@click.command()
@click.argument("paths", metavar="[IMAGE | DIR]...", nargs=-1, type=options.PATH)
@options.gallery()
@options.port()
@options.dpi()
@options.ridges()
@click.option(
    "--wait",
    type=options.Number(0, LONGEST_WAIT),
    default=3,
    show_default=True,
    metavar="SECONDS",
    help="How long a device waits for a finger on its sensor.",
)
@options.as_json()
def identify(
    paths: tuple[Path, ...],
    gallery: Path | None,
    port: str | None,
    dpi: int | None,
    ridges: Ridges | None,
    wait: float,
    as_json: bool,
) -> None:
    """Name the finger in each image, or on a device's sensor.

    Exits 0 only if every touch matched, and otherwise 1.
    """
    from ridgeid.folders import find_images

    images = find_images(paths)
    if path := options.chosen_gallery(gallery, port):
        records = _on_host(path, images, dpi, ridges)
    else:
        records = _on_device(port, images, dpi, ridges, wait)
    all_matched = True
    for record in records:
        emit(record, describe(record), as_json)
        all_matched &= record["result"] == "match"
    raise SystemExit(0 if all_matched else 1)


def describe(record: Record) -> str:
    advice = {
        "match": "{finger} (score {score:.1f})",
        "no-match": "(nobody who is enrolled)",
        "poor-image": "(press flat and still, with a clean, dry finger)",
        "no-finger": "(the frame is empty)",
    }[record["result"]]
    line = f"{record['image'] or 'sensor'}: {record['result']} {advice.format_map(record)}"
    if "instructions" in record:
        line += f", in {record['instructions'] / 1e6:.1f} M instructions"
    return line


def _on_host(
    path: Path, images: list[Path], dpi: int | None, ridges: Ridges | None
) -> Iterator[Record]:
    from ridgeid.gallery import Gallery
    from ridgeid.identification import Identifier

    if not images:
        raise RidgeidError("nothing to identify", "name an image or a folder")
    with Gallery(path) as gallery:
        identifier = Identifier(gallery, dpi=dpi, ridges=ridges)
    for image, answer in zip(images, identifier.identify_all(images), strict=True):
        yield {"image": str(image), **vars(answer)}


def _on_device(
    port: str | None, images: list[Path], dpi: int | None, ridges: Ridges | None, wait: float
) -> Iterator[Record]:
    from ridgeid.progress import track
    from ridgeid.reading import Reader

    def record(image: str | None, verdict: Verdict) -> Record:
        fields = dict(vars(verdict))
        extras = {name: fields.pop(name) for name in ("instructions", "cycles", "leaves")}
        known = {name: value for name, value in extras.items() if value}
        return {"image": image, "result": fields.pop("outcome"), **fields, **known}

    with options.chosen_device(port) as device:
        if not images:
            yield record(None, device.identify(wait=wait))
            return
        reader = Reader(device.sensor, dpi, ridges)
        with device.fast():
            for image in track(images, "identifying", "touch"):
                yield record(str(image), device.identify(reader.frame(image)))
