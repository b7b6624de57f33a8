"""A door controller's side of the ridgeid protocol. `ridgeid.aio` has the same for asyncio."""

from time import sleep_ms

from .errors import DeviceFault, NoDevice, ReaderError, WrongKey, WrongVersion
from .link import Link
from .touches import MATCH, NO_FINGER, NO_MATCH, POOR_IMAGE, SLOWED, Touch, Touches

TYPE_CHECKING = False
if TYPE_CHECKING:
    from machine import UART

    from .link import Steps, T

__all__ = [
    "MATCH",
    "NO_FINGER",
    "NO_MATCH",
    "POOR_IMAGE",
    "SLOWED",
    "DeviceFault",
    "NoDevice",
    "Reader",
    "ReaderError",
    "Touch",
    "WrongKey",
    "WrongVersion",
]

TIMEOUT_MS = 3000


class Reader:
    """A reader on a UART. `key_file` comes from `ridgeid keys add-controller`."""

    def __init__(self, uart: "UART", key_file: str, timeout_ms: int = TIMEOUT_MS) -> None:
        self._touches = Touches(Link(uart, key_file, timeout_ms))

    def finger_present(self) -> bool:
        return _run(self._touches.finger_present())

    def identify(self) -> Touch:
        """Judges what is on the sensor now."""
        return _run(self._touches.identify())

    def next_touch(self) -> Touch:
        """Waits for the last finger to be lifted and for a new touch, and judges that."""
        return _run(self._touches.next_touch())


def _run(steps: "Steps[T]") -> "T":
    try:
        while True:
            sleep_ms(next(steps))
    except StopIteration as stop:
        result: T = stop.value
        return result
