"""Firmware updates over the owner's link."""

import hmac
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ridgeid._native import ffi, lib
from ridgeid.boards import firmware_path
from ridgeid.device import Device, wire
from ridgeid.device.errors import DeviceLost, NoDevice, Refused
from ridgeid.errors import RidgeidError

CRC_BYTES = 4
REFUSALS = {
    lib.RID_UPDATE_MALFORMED: "it is malformed",
    lib.RID_UPDATE_WRONG_BOARD: "it is for the board {new.board}, not {old.board}",
    lib.RID_UPDATE_WRONG_SENSOR: "it is for the sensor {new.sensor}, not {old.sensor}",
    lib.RID_UPDATE_DOWNGRADE: "{new.release} would be a downgrade from {old.release}",
    lib.RID_UPDATE_OUT_OF_ORDER: "the transfer was interrupted",
    lib.RID_UPDATE_NOT_VOUCHED: "the owner's key does not vouch for what arrived",
    lib.RID_UPDATE_FLASH_FAULT: "its flash could not store it",
}


@dataclass(frozen=True)
class Image:
    """A firmware image for one slot, or just its header."""

    data: bytes

    @property
    def header(self) -> Any:
        return wire.unpack("rid_image_header", self.data)[0]

    @property
    def board(self) -> str:
        return wire.text(ffi.string(self.header.board))

    @property
    def sensor(self) -> str:
        return wire.text(ffi.string(self.header.sensor))

    @property
    def release(self) -> str:
        """Such as "0.1.0"."""
        version = self.header.version
        return f"{version >> 16}.{version >> 8 & 0xFF}.{version & 0xFF}"

    def offer(self, owner_key: bytes) -> bytes:
        """A rid_update_offer, in which the owner vouches for exactly these bytes."""
        voucher = hmac.digest(hmac.digest(owner_key, b"firmware", "sha256"), self.data, "sha256")
        return wire.pack("rid_update_offer", header=self.header, voucher=voucher)


def read_update(path: Path) -> list[Image]:
    """The images of an update file, by slot."""
    with path.open("rb") as file:
        rest = file.read(lib.RID_SLOTS * lib.LAYOUT_SLOT_BYTES + 1)
    if not rest.startswith(wire.word(lib.RID_IMAGE_MAGIC)):
        hint = "it ends in .update; a .uf2 file goes onto the board's USB drive instead"
        raise RidgeidError(f"{path}: not a firmware update", hint)
    images = []
    for slot in range(lib.RID_SLOTS):
        header = Image(rest.ljust(lib.RID_IMAGE_VECTORS, b"\0")).header
        if header.magic == lib.RID_IMAGE_MAGIC and header.format != lib.RID_IMAGE_FORMAT:
            raise RidgeidError(f"{path}: an update in another format", "update ridgeid")
        data, rest = rest[: header.size], rest[header.size :]
        whole = data[-CRC_BYTES:] == wire.word(zlib.crc32(data[:-CRC_BYTES]))
        if not (whole and lib.rid_image_plausible(ffi.addressof(header), slot)):
            raise RidgeidError(f"{path}: the update is truncated or damaged", "copy it again")
        images.append(Image(data))
    return images


def bundled_update(device: Device) -> list[Image]:
    return read_update(firmware_path(running_image(device).board, device.sensor, "update"))


def running_image(device: Device) -> Image:
    """Only its header."""
    return Image(device.call(lib.RID_COMMAND_IMAGE))


def update_firmware(device: Device, images: list[Image] | None = None) -> tuple[Image, Image]:
    """Installs an update, by default the bundled one, and sees it start. Gives the old and the new.

    Whatever goes wrong, the device keeps its fingers, and firmware that runs.
    """
    old = running_image(device)
    new = (images or bundled_update(device))[1 - old.header.slot]
    try:
        with device.fast():
            device.call(lib.RID_COMMAND_UPDATE_BEGIN, new.offer(device.key.secret))
            device.write_pieces(lib.RID_COMMAND_UPDATE_WRITE, new.data, "firmware")
        device.call(lib.RID_COMMAND_UPDATE_FINISH)
    except Refused as refused:
        if refused.code != lib.RID_REPLY_BAD_UPDATE:
            raise
        cause = REFUSALS.get(refused.body[0], "no reason is known").format(old=old, new=new)
        raise RidgeidError(
            f"{device.line.name}: the device refused the update: {cause}",
            f"it still runs {old.release}",
        ) from None
    _await_start(device, old, new)
    return old, new


def _await_start(device: Device, old: Image, new: Image) -> None:
    device.disconnect()
    try:
        started = running_image(device).header.slot == new.header.slot
    except (DeviceLost, NoDevice):
        raise DeviceLost(
            f"{device.line.name}: the device has not come back from the update",
            f"if the new firmware hangs, it returns to {old.release} within half a minute",
        ) from None
    if not started:
        raise RidgeidError(
            f"{device.line.name}: the new firmware did not start",
            f"the device fell back to {old.release}, and keeps its fingers",
        )
