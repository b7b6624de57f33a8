"""`evaluate`: error rates on a suite."""

from pathlib import Path

import click

from ridgeid.cli import options
from ridgeid.cli.output import emit, warn
from ridgeid.sensors import Sensor


@click.command()
@click.argument("suite", type=options.PATH)
@options.sensor()
@options.model()
@options.as_json()
@click.option("--report", type=options.OUTPUT, help="Also write an HTML report with plots.")
def evaluate(
    suite: Path, sensor: Sensor, model: Path | None, as_json: bool, report: Path | None
) -> None:
    """Measure hit rate and error rates on a suite.

    SUITE holds enroll/, probe/ and stranger/, each with a folder of touches for each finger.
    """
    from ridgeid.evaluation import run
    from ridgeid.evaluation.figures import LABELS
    from ridgeid.model import Model
    from ridgeid.suite import read_suite

    evaluation = run.evaluate(read_suite(suite), sensor, Model.load(model) if model else None)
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
