"""`synth`: synthetic prints."""

from pathlib import Path

import click

from ridgeid.cli import options
from ridgeid.cli.output import emit
from ridgeid.sensors import Sensor

COUNT = click.IntRange(1, 100)


@click.command(context_settings={"show_default": True})
@click.argument("out", type=click.Path(file_okay=False, path_type=Path))
@click.option("--fingers", type=click.IntRange(1, 100_000), default=20, help="Fingers to enrol.")
@options.sensor()
@click.option("--touches", type=COUNT, default=16, help="Enrolment touches a finger.")
@click.option("--probes", type=COUNT, default=10, help="Probes a finger, enrolled or not.")
@click.option(
    "--strangers",
    type=click.IntRange(0, 100_000),
    show_default="a third of --fingers",
    help="Fingers that are probed but not enrolled.",
)
@click.option("--rough", is_flag=True, help="Distort each touch by itself.")
@click.option(
    "--impressions",
    type=COUNT,
    help="Write this many whole impressions a finger, for `ridgeid train`, instead of a suite.",
)
@click.option("--seed", type=click.IntRange(0), default=0, help="Another seed gives other fingers.")
@options.as_json()
def synth(
    out: Path,
    fingers: int,
    sensor: Sensor,
    touches: int,
    probes: int,
    strangers: int | None,
    rough: bool,
    impressions: int | None,
    seed: int,
    as_json: bool,
) -> None:
    """Make a suite of synthetic touches.

    OUT gets enroll/, probe/ and stranger/, each with a folder for each finger.
    """
    from ridgeid.synth import write_prints, write_suite

    if impressions:
        write_prints(out, fingers, impressions, seed)
    else:
        write_suite(out, fingers, sensor, touches, probes, strangers, float(rough), seed)
    images = sum(1 for _ in out.rglob("*.png"))
    record = {"folder": str(out), "fingers": fingers, "images": images}
    emit(record, f"wrote {images} images to {out}", as_json)
