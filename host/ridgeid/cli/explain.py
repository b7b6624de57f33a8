"""`explain`: a picture of why two touches did or did not match."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from ridgeid.cli import options
from ridgeid.cli.output import emit
from ridgeid.errors import RidgeidError
from ridgeid.sensors import Sensor

if TYPE_CHECKING:
    from ridgeid.reading import Ridges


@click.command()
@click.argument("image", type=options.FILE)
@click.argument("other", type=options.FILE, required=False)
@click.option("-o", "--output", type=options.OUTPUT, required=True, help="The picture to write.")
@options.gallery()
@options.finger(help="Compare with this finger of the gallery.")
@options.sensor()
@options.model()
@options.dpi()
@options.ridges()
@options.as_json()
def explain(
    image: Path,
    other: Path | None,
    output: Path,
    gallery: Path | None,
    finger: str | None,
    sensor: Sensor,
    model: Path | None,
    dpi: int | None,
    ridges: Ridges | None,
    as_json: bool,
) -> None:
    """Draw why two touches did or did not match.

    Compares IMAGE with OTHER, or with an enrolled --finger. Exits 1 if they do not match.
    """
    from ridgeid import explanation
    from ridgeid.gallery import Gallery
    from ridgeid.model import Model

    if other and finger is None:
        chosen = Model.load(model) if model else None
        found = explanation.explain(
            image, other, sensor=sensor, model=chosen, dpi=dpi, ridges=ridges
        )
    elif gallery and finger is not None and not other:
        with Gallery(gallery) as opened:
            found = explanation.explain_enrolled(image, opened, finger, dpi=dpi, ridges=ridges)
    else:
        raise RidgeidError("give either a second image, or --gallery and --finger")
    found.save(output)
    record = {
        "result": "match" if found.matched else "no-match",
        **{name: getattr(found, name) for name in ("score", "threshold", "overlap", "degrees")},
        "picture": str(output),
    }
    emit(record, f"{found}; see {output}", as_json)
    raise SystemExit(0 if found.matched else 1)
