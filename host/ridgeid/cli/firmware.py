"""`firmware` and `update-firmware`: the first image of a board, and the later ones."""

from pathlib import Path

import click

from ridgeid.boards import BOARDS, firmware_path
from ridgeid.cli import options
from ridgeid.cli.output import emit
from ridgeid.sensors import Sensor


@click.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--board", type=click.Choice(BOARDS), default="rp2040", show_default=True)
@options.sensor()
@click.option("--update", is_flag=True, help="Write the file for `update-firmware` instead.")
@options.as_json()
def firmware(folder: Path, board: str, sensor: Sensor, update: bool, as_json: bool) -> None:
    """Write the first firmware image for a new board.

    FOLDER may be an RP2040's USB drive.
    """
    source = firmware_path(board, sensor, "update" if update else "factory")
    target = folder / f"ridgeid-{board}-{source.name}"
    target.write_bytes(source.read_bytes())
    emit({"file": str(target)}, f"wrote {target}", as_json)


@click.command("update-firmware")
@click.argument("image", type=options.FILE, required=False)
@options.port()
@options.as_json()
def update_firmware(image: Path | None, port: str | None, as_json: bool) -> None:
    """Install new firmware on a device.

    IMAGE is by default the one that came with this ridgeid. The device keeps its fingers, refuses a
    downgrade, and falls back if the image does not start.
    """
    from ridgeid import update
    from ridgeid.device import Device

    images = update.read_update(image) if image else None
    with Device.open(port) as device:
        old, new = update.update_firmware(device, images)
    record = {"old": old.release, "new": new.release}
    emit(record, f"the device now runs {new.release} (it had {old.release})", as_json)
