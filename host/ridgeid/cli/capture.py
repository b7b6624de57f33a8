"""`capture`: frames from a device's sensor, as files."""

from itertools import islice
from pathlib import Path

import click

from ridgeid.cli import options
from ridgeid.cli.output import emit, warn
from ridgeid.limits import MAX_TOUCHES


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@options.finger(required=True, help="Whose finger it is.")
@click.option("--touches", type=click.IntRange(1, MAX_TOUCHES), default=8, show_default=True)
@click.option("--keep-poor", is_flag=True, help="Also save frames that are too poor to enrol.")
@options.port()
@options.as_json()
def capture(
    folder: Path, finger: str, touches: int, keep_poor: bool, port: str | None, as_json: bool
) -> None:
    """Save touches of a device's sensor as images.

    They become FOLDER/NAME/00.png and on, for `enroll`, `evaluate` and `train`.
    """
    from ridgeid import capture
    from ridgeid.device import Device

    target = capture.finger_folder(folder, finger)
    with Device.open(port) as device:
        for frame in islice(capture.touches(device, warn, keep_poor), touches):
            path = capture.save_touch(target, frame)
            emit({"image": str(path), "finger": finger}, f"saved {path}", as_json)
