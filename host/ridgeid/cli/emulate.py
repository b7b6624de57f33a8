"""`emulate`: a device without hardware."""

import json
from contextlib import ExitStack, closing
from pathlib import Path

import click

from ridgeid.boards import BOARDS, DEFAULT_BOARD
from ridgeid.cli import options
from ridgeid.sensors import DEFAULT_SENSOR, Sensor


@click.command()
@click.argument("state", type=click.Path(file_okay=False, path_type=Path))
@options.sensor(default=None, show_default=f"the device's, the gallery's or {DEFAULT_SENSOR.name}")
@options.gallery(help="Pair the device, and load this gallery into it.", envvar=None)
@click.option("--board", type=click.Choice(BOARDS), show_default=f"the device's or {DEFAULT_BOARD}")
@click.option("--wipe", is_flag=True, help="Hold the physical reset, which erases all fingers.")
def emulate(
    state: Path, sensor: Sensor | None, gallery: Path | None, board: str | None, wipe: bool
) -> None:
    """Run the firmware in an emulator, until it is stopped.

    The first line of output gives its port. Its flash is kept in the folder STATE. While the file
    STATE/finger.png exists, that finger lies on the sensor.
    """
    from ridgeid.emulator import Emulator
    from ridgeid.gallery import Gallery

    with ExitStack() as stack:
        fingers = None if gallery is None else stack.enter_context(Gallery(gallery))
        if fingers is not None:
            sensor = sensor or fingers.sensor
        emulator = stack.enter_context(closing(Emulator(state, sensor, board)))
        emulator.power_on(wipe)
        if fingers is not None:
            emulator.preload(fingers)
        click.echo(json.dumps({"port": emulator.port}))
        emulator.wait()
