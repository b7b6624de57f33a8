"""Checks of a device, from its port to its flash, each with what to do about a fault."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ridgeid._native import ffi, lib
from ridgeid.boards import BOARDS
from ridgeid.capture import finger_present, take_frame
from ridgeid.device import Device, wire
from ridgeid.device.errors import Refused
from ridgeid.device.line import Line
from ridgeid.errors import RidgeidError
from ridgeid.update import bundled_update, running_image

CHIPS = {0x000: "FPC1011", 0x020: "FPC1020", 0x021: "FPC1021"}  # by identity, less its last digit
DEAD_LEVELS = 64  # from the median of an empty frame
TOLERABLE_DEAD_SHARE = 0.005
WORN_ERASES = 50_000  # half of what NOR flash is usually rated for
LINK_TRIALS = 20
SENSOR_FAULTS = {
    lib.RID_REPLY_SENSOR_MISSING: (
        "nothing answers on the SPI bus",
        "check the sensor's power, ground, MISO, select and reset wires",
    ),
    lib.RID_REPLY_SENSOR_STUCK: (
        "it never finishes a scan",
        "check MOSI and the clock, shorten the wires, and cycle its power",
    ),
    lib.RID_REPLY_SENSOR_WRONG: (
        "this firmware cannot drive the chip with identity {chip.id:#06x}",
        "load the firmware for your sensor, from `ridgeid firmware --sensor`",
    ),
}


@dataclass(frozen=True)
class Finding:
    check: str
    status: Literal["ok", "warning", "fault"]
    detail: str
    remedy: str | None = None


def examine(port: str | None) -> Iterator[Finding]:
    """Stops at the first fault that hides the rest. It changes nothing that is stored."""
    check = "port"
    try:
        with closing(Line(port)) as line:
            yield Finding(check, "ok", f"{line.name} opens")
            check = "link"
            device = Device(line)
            for examine_part in (_link, _firmware, _sensor, _flash):
                yield from examine_part(device)
    except RidgeidError as error:
        yield Finding(check, "fault", error.cause, error.hint)


def _link(device: Device) -> Iterator[Finding]:
    before = device.line.traffic.round_trips
    for _ in range(LINK_TRIALS):
        device.call(lib.RID_COMMAND_INFO)
    if repeats := device.line.traffic.round_trips - before - LINK_TRIALS:
        detail = f"{LINK_TRIALS} requests needed {repeats} repeats"
        yield Finding("link", "warning", detail, "shorten the cable, and check the ground wire")
    else:
        yield Finding("link", "ok", f"paired with this computer, as {device.key.device.hex()}")


def _firmware(device: Device) -> Iterator[Finding]:
    image = running_image(device)
    detail = f"{image.release} for {image.sensor} on {image.board}"
    if image.board in BOARDS and bundled_update(device)[0].header.version > image.header.version:
        yield Finding("firmware", "warning", f"{detail} is old", "run `ridgeid update-firmware`")
    else:
        yield Finding("firmware", "ok", detail)


def _sensor(device: Device) -> Iterator[Finding]:
    try:
        chip, _ = wire.unpack("rid_chip", device.call(lib.RID_COMMAND_CHIP))
        pixels = _pixels(device)
    except Refused as refused:
        if refused.code not in SENSOR_FAULTS:
            raise
        detail, remedy = SENSOR_FAULTS[refused.code]
        chip, _ = wire.unpack("rid_chip", refused.body.ljust(ffi.sizeof("rid_chip"), b"\0"))
        yield Finding("sensor", "fault", detail.format(chip=chip), remedy)
        return
    name = CHIPS.get(chip.id >> 4, f"identity {chip.id:#06x}")
    yield Finding("sensor", "ok", f"{name}, revision A{chip.revision}" if chip.revision else name)
    yield pixels


def _pixels(device: Device) -> Finding:
    frame = take_frame(device)
    if finger_present(device):
        remedy = "lift the finger; if there is none, clean the sensor or lower sensor-gain"
        return Finding("pixels", "warning", "not checked, since a finger is on the sensor", remedy)
    dead = np.count_nonzero(np.abs(frame - np.median(frame)) > DEAD_LEVELS)
    detail = f"{dead:,} of {frame.size:,} are dead"
    if dead > TOLERABLE_DEAD_SHARE * frame.size:
        return Finding("pixels", "fault", detail, "clean the sensor; if they stay, replace it")
    return Finding("pixels", "ok", detail)


def _flash(device: Device) -> Iterator[Finding]:
    damaged = [entry.name for entry in device.check()]
    info = device.info
    restore = "flash the gallery again, or enrol them anew"
    replace = "back the device up, and plan to replace the board"
    found = []
    if damaged:
        found.append(Finding("flash", "fault", f"damaged fingers: {', '.join(damaged)}", restore))
    if info.lost:
        found.append(Finding("flash", "fault", f"{info.lost} records are unreadable", restore))
    if info.bad_blocks or info.most_erases > WORN_ERASES:
        detail = f"{info.bad_blocks} bad blocks, and up to {info.most_erases:,} erases of one"
        found.append(Finding("flash", "warning", detail, replace))
    if not info.model_id:
        found.append(Finding("flash", "fault", "it holds no model", "run `ridgeid flash`"))
    if info.fingers >= info.capacity:
        found.append(Finding("flash", "warning", "it is full", "delete fingers to enrol more"))
    detail = f"{info.fingers:,} of {info.capacity:,} fingers, all intact"
    yield from found or [Finding("flash", "ok", detail)]
