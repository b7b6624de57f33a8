"""`doctor`: what is wrong with a device, and what to do."""

from dataclasses import asdict

import click

from ridgeid.cli import options
from ridgeid.cli.output import emit
from ridgeid.errors import RidgeidError


@click.command()
@options.port()
@options.as_json()
def doctor(port: str | None, as_json: bool) -> None:
    """Check a device's link, firmware, sensor and flash."""
    from ridgeid.doctor import examine

    faults = []
    for finding in examine(port):
        remedy = f" ({finding.remedy})" if finding.remedy else ""
        text = f"{finding.check:<9}{finding.status:<8}{finding.detail}{remedy}"
        emit(asdict(finding), text, as_json)
        if finding.status == "fault":
            faults.append(finding)
    if faults:
        raise RidgeidError(f"{faults[0].check}: {faults[0].detail}", faults[0].remedy)
