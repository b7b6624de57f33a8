"""Becoming a device's owner: for the first time, or again with the recovery code."""

import secrets
from contextlib import closing
from typing import Any

from ridgeid._native import lib
from ridgeid.device import keys, wire
from ridgeid.device.client import Device
from ridgeid.device.errors import Unpaired, WrongKey
from ridgeid.device.keys import Key
from ridgeid.device.line import Line, notice_of, plain_frame
from ridgeid.device.link import PHYSICAL_RESET, Link, flash_fault, greet


def pair(port: Any = None) -> str | None:
    """Binds a new device to this computer, and gives it the bundled model.

    Returns the recovery code, which is kept nowhere; or None if the device was ours already.
    If it fails after the binding, call it again, and get a code from `Device.new_recovery_code`.
    """
    with closing(Line(port)) as line:
        code = claim(line)
        Device(line).ensure_model()
    return code


def claim(line: Line) -> str | None:
    """The first half of `pair`. The keys cross the line in the clear, this once."""
    try:
        greet(line, lib.RID_KEY_OWNER)
    except Unpaired:
        pass
    else:
        return None

    key = Key(secrets.token_bytes(lib.RID_DEVICE_ID_BYTES), lib.RID_KEY_OWNER)
    code = keys.new_recovery_code()
    offer = wire.pack(
        "rid_pairing",
        device_id=key.device,
        seed=secrets.token_bytes(lib.RID_KEY_BYTES),
        owner_key=key.secret,
        recovery_key=keys.recovery_secret(code),
    )

    def accept(frame: Any) -> bool | None:
        if notice_of(frame) == lib.RID_NOTICE_ALREADY_PAIRED:
            raise WrongKey(f"{line.name}: another host has paired the device", PHYSICAL_RESET)
        if notice_of(frame) == lib.RID_NOTICE_FLASH_FAULT:
            raise flash_fault(line)
        return notice_of(frame) == lib.RID_NOTICE_READY or None

    keys.propose(key)
    line.exchange(plain_frame(lib.RID_KIND_PAIR, offer), accept)
    keys.confirm(key)
    return code


def recover(port: Any, code: str) -> Key:
    """Gives this computer a new owner's key. The old one stops working; the fingers stay."""
    secret, number = keys.recovery_secret(code), lib.RID_KEY_RECOVERY
    with closing(Line(port)) as line:
        try:
            link = Link(line, number, lambda device: [Key(device, number, secret)])
        except WrongKey:
            raise WrongKey(f"{line.name}: wrong key: not this device's recovery code") from None
        return link.replace_owner_key()
