"""The ways in which talking to a device fails. Each has its own remedy."""

import math

from ridgeid._native import lib
from ridgeid.errors import RidgeidError


class NoDevice(RidgeidError):
    """The port does not open, or nothing answers on it."""


class DeviceLost(RidgeidError):
    """It answered before, and then went silent or restarted."""


class WrongBaud(RidgeidError):
    """Bytes arrive, but they make no frame."""


class WrongVersion(RidgeidError):
    """The device speaks another version of the protocol."""


class WrongKey(RidgeidError):
    """The device is another owner's, or is not the one that was expected."""


class Unpaired(RidgeidError):
    """The device has no owner yet."""


class DuplicateFinger(RidgeidError):
    """The finger on the sensor is enrolled already."""


class Refused(RidgeidError):
    """The device understood, and said no. `code` is a rid_reply, and `body` came with it."""

    code: int
    body: bytes


class Slowed(Refused):
    """After repeated failures, the device judges no live touch for a while."""

    @property
    def seconds(self) -> float:
        return int.from_bytes(self.body, "little") / 1000


UPDATE = "update ridgeid, or the device with `ridgeid update-firmware`"
DOCTOR = "run `ridgeid doctor`"
REFUSALS: dict[int, tuple[str, str | None]] = {
    lib.RID_REPLY_UNKNOWN_COMMAND: ("the device does not know this command", UPDATE),
    lib.RID_REPLY_MALFORMED: ("the device found the request malformed", None),
    lib.RID_REPLY_FORBIDDEN: ("this key may not do that", "use the owner's key"),
    lib.RID_REPLY_OUT_OF_ORDER: ("the device was interrupted by other work", "start again"),
    lib.RID_REPLY_SENSOR_MISSING: ("the device's sensor is missing", "check its wiring"),
    lib.RID_REPLY_SENSOR_STUCK: ("the device's sensor is stuck", DOCTOR),
    lib.RID_REPLY_SENSOR_WRONG: ("the sensor is not the chip that the firmware drives", DOCTOR),
    lib.RID_REPLY_FLASH_FAULT: ("the device could not write its flash", DOCTOR),
    lib.RID_REPLY_FULL: ("the device is full", "delete some fingers"),
    lib.RID_REPLY_NOT_FOUND: ("the device does not hold that", None),
    lib.RID_REPLY_CORRUPT: ("data on the device fails its checksum", "flash it again"),
    lib.RID_REPLY_EXISTS: ("the device holds that finger already", None),
    lib.RID_REPLY_DELETED: ("that finger was deleted on the device", None),
    lib.RID_REPLY_NO_MODEL: ("the device has no model", "run `ridgeid pair` again, or flash it"),
    lib.RID_REPLY_CORE_FAULT: ("the device could not process the touch", DOCTOR),
}


def refusal(port: str, code: int, body: bytes) -> Refused:
    if code == lib.RID_REPLY_SLOWED:
        wait = math.ceil(int.from_bytes(body, "little") / 1000)
        error: Refused = Slowed(f"{port}: too many failed touches", f"try again in {wait} s")
    else:
        cause, hint = REFUSALS.get(code, (f"the device refused, with code {code}", UPDATE))
        error = Refused(f"{port}: {cause}", hint)
    error.code, error.body = code, body
    return error
