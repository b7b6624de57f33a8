"""What a controller may ask: is a finger there, and whose is it?"""

import struct

from .errors import DeviceFault
from .link import Link

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .link import Steps

MATCH = "match"
NO_MATCH = "no-match"
POOR_IMAGE = "poor-image"
NO_FINGER = "no-finger"
SLOWED = "slowed"

COMMAND_SENSE = 1
COMMAND_TOUCH = 2

REPLY_OK = 0
REPLY_SLOWED = 5
REPLY_SENSOR_MISSING = 6
REPLY_SENSOR_STUCK = 7
REPLY_SENSOR_WRONG = 8
REPLY_FLASH_FAULT = 9

VERDICT_BYTES = 28  # the name follows

_OUTCOMES = {1: MATCH, 2: NO_MATCH, 3: POOR_IMAGE, 4: NO_FINGER}
_FAULTS = {
    REPLY_SENSOR_MISSING: "the reader's sensor is missing",
    REPLY_SENSOR_STUCK: "the reader's sensor is stuck",
    REPLY_SENSOR_WRONG: "the reader has the wrong sensor for its firmware",
    REPLY_FLASH_FAULT: "the reader's flash has failed",
}
_SENSE_MS = 50


class Touch:
    """True only for a match, so that `if reader.identify():` is safe."""

    def __init__(self, result: str, finger: "str | None" = None, wait_ms: int = 0) -> None:
        self.result = result
        self.finger = finger  # the name, for a match
        self.wait_ms = wait_ms  # until a slowed reader judges touches again

    def __bool__(self) -> bool:
        return self.result == MATCH

    def __repr__(self) -> str:
        return f"Touch({self.result!r}, {self.finger!r}, {self.wait_ms})"


class Touches:
    def __init__(self, link: Link) -> None:
        self._link = link
        self._lifted = True

    def finger_present(self) -> "Steps[bool]":
        code, body = yield from self._link.call(COMMAND_SENSE)
        _check(code)
        if not body[0]:
            self._lifted = True
        return bool(body[0])

    def identify(self) -> "Steps[Touch]":
        code, body = yield from self._link.call(COMMAND_TOUCH)
        if code == REPLY_SLOWED:
            touch = Touch(SLOWED, wait_ms=struct.unpack("<I", body)[0])
        else:
            _check(code)
            result = _OUTCOMES[body[0]]
            touch = Touch(result, body[VERDICT_BYTES:].decode() if result == MATCH else None)
        self._lifted = touch.result == NO_FINGER
        return touch

    def next_touch(self) -> "Steps[Touch]":
        """Judges each touch once: a stranger's resting finger would otherwise slow the reader."""
        while True:
            if (yield from self.finger_present()) and self._lifted:
                touch = yield from self.identify()
                if touch.result != NO_FINGER:
                    return touch
            yield _SENSE_MS


def _check(code: int) -> None:
    if code != REPLY_OK:
        raise DeviceFault(_FAULTS.get(code, f"the reader refused, with code {code}"))
