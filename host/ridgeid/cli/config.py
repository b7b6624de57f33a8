"""`config`: a device's settings."""

import click

from ridgeid.cli import options
from ridgeid.cli.output import emit
from ridgeid.errors import RidgeidError


@click.command()
@options.port()
@options.as_json()
@click.argument("assignments", nargs=-1, metavar="[KEY=VALUE]...")
def config(port: str | None, as_json: bool, assignments: tuple[str, ...]) -> None:
    """Show or change a device's settings.

    \b
    protocol     native, or ef01 to answer 0xEF01 clients too, with no authentication
    ef01-manage  off, or on to let those clients enrol, delete and transfer
    baud         auto, or the resting rate: a multiple of 9600, up to 115200
    sensor-gain  auto, or the chip's two gain bytes, such as 0x0a02
    """
    from ridgeid.device import Device

    changes = {}
    for assignment in assignments:
        key, equals, value = assignment.partition("=")
        if not equals:
            raise RidgeidError(f"{assignment!r} is not KEY=VALUE", "see `ridgeid config --help`")
        changes[key.strip().lower()] = value
    with Device.open(port) as device:
        if changes:
            device.configure(changes)
        settings = device.config
    if as_json:
        emit(settings, "", as_json)
    else:
        click.echo("\n".join(f"{key}={value}" for key, value in settings.items()))
