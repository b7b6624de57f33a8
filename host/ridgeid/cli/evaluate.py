"""`evaluate`: error rates on a suite."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from ridgeid.cli import options
from ridgeid.cli.output import emit, warn
from ridgeid.errors import RidgeidError
from ridgeid.sensors import Sensor

if TYPE_CHECKING:
    from ridgeid.reading import Ridges


@click.command()
@click.argument("suite", type=options.PATH)
@click.option(
    "--split",
    type=click.IntRange(1),
    metavar="N",
    help="SUITE is a plain folder of fingers: enrol N images of each, and probe with the rest.",
)
@options.sensor()
@options.model()
@options.dpi()
@options.ridges()
@options.as_json()
@click.option("--report", type=options.OUTPUT, help="Also write an HTML report with plots.")
def evaluate(
    suite: Path,
    split: int | None,
    sensor: Sensor,
    model: Path | None,
    dpi: int | None,
    ridges: Ridges | None,
    as_json: bool,
    report: Path | None,
) -> None:
    """Measure hit rate and error rates on a suite.

    SUITE holds enroll/, probe/ and stranger/, each with a folder of touches for each finger.
    """
    from ridgeid.evaluation import run
    from ridgeid.evaluation.figures import LABELS
    from ridgeid.model import Model
    from ridgeid.suite import read_suite, split_folder

    if not split and suite.is_dir() and not (suite / "enroll").exists():
        raise RidgeidError(
            f"{suite} has no folder enroll, so it is no suite",
            "for a plain folder of fingers, give --split N",
        )
    touches = split_folder(suite, split) if split else read_suite(suite)
    chosen = Model.load(model) if model else None
    evaluation = run.evaluate(touches, sensor, chosen, dpi=dpi, ridges=ridges)
    figures, summary = evaluation.figures, evaluation.summary()

    if as_json:
        emit(summary, "", as_json)
    else:
        lines = {
            "Fingers enrolled": f"{evaluation.enrolled} of {summary['fingers']}",
            "Probes, strangers' touches": f"{len(figures.probes)}, {len(figures.strangers)}",
            "Mean shortlist": f"{figures.shortlist_length:.1f}",
            "Penetration": f"{figures.penetration:.2%}",
            **{LABELS[name]: str(rate) for name, rate in figures.rates.items()},
            "Wrong finger given": str(figures.wrong_finger),
        }
        for label, value in lines.items():
            click.echo(f"{label:<31}{value}")
        click.echo("In brackets: 95% confidence bounds over fingers.")
    if figures.caution:
        warn(figures.caution)
    if report:
        from ridgeid.evaluation.page import write_report

        write_report(report, evaluation)
