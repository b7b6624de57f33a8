"""`train`: a model from folders of prints."""

from pathlib import Path

import click

from ridgeid.cli import options
from ridgeid.cli.output import emit
from ridgeid.sensors import Sensor


@click.command()
@click.argument("folders", nargs=-1, required=True, type=click.Path(exists=True, file_okay=False))
@click.option("-o", "--output", required=True, type=options.OUTPUT, help="The model to write.")
@click.option(
    "--seed", default=0, type=click.IntRange(min=0), help="The same seed gives the same model."
)
@options.dpi(envvar=None, help="Of folders whose names do not end in it, as in scans-500dpi.")
@options.sensor(envvar=None, default=None, help="Instead of --dpi, for this sensor's frames.")
@click.option(
    "--effort",
    default=1.0,
    type=options.Number(0, 10, min_open=True),
    help="Scales the touches cut and the steps taken. 1 is the bundled model's.",
)
@options.as_json()
def train(
    folders: tuple[str, ...],
    output: Path,
    seed: int,
    dpi: int | None,
    sensor: Sensor | None,
    effort: float,
    as_json: bool,
) -> None:
    """Learn a model from folders of prints.

    Each finger needs several impressions.
    """
    from ridgeid import training

    model = training.train(folders, seed, sensor.dpi if sensor and not dpi else dpi, effort)
    model.save(output)
    emit(
        {"model": str(output), "id": f"{model.id:08x}"},
        f"wrote {output}, id {model.id:08x}",
        as_json,
    )
