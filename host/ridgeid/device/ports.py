"""Finding, opening and closing serial ports."""

import re
import threading
from typing import Any

import serial

from ridgeid._native import lib
from ridgeid.device.errors import NoDevice

READ_SECONDS = 0.02
WRITE_SECONDS = 7  # the longest frame takes 5.4 s at the lowest rate


def discover() -> str:
    """The only USB serial port. It does not guess among several, since they may not be ours."""
    from serial.tools.list_ports import comports

    found = sorted(str(port.device) for port in comports() if port.vid is not None)
    if not found:
        raise NoDevice("no USB serial port found", "plug the device in, or give --port")
    if len(found) > 1:
        raise NoDevice(f"several serial ports: {', '.join(found)}", "choose one with --port")
    return found[0]


def open_port(name: str) -> Any:
    # pyserial refuses a write time-out over RFC 2217, whose socket has one of its own.
    write_seconds = None if name.lower().startswith("rfc2217://") else WRITE_SECONDS
    try:
        return serial.serial_for_url(
            name,
            baudrate=lib.RID_START_BAUD,
            timeout=READ_SECONDS,
            write_timeout=write_seconds,
            exclusive=True,
        )
    except Exception as error:  # pyserial lets others through besides its own, as of termios
        reason = error.__context__ or error  # pyserial wraps the system's error in its own words
        hint = "check --port, and that no other program is using it"
        if isinstance(reason, PermissionError):
            hint = "join the group that owns the port, usually dialout"
        elif re.fullmatch(r"[\w.-]+:\d+", name):
            hint = f"for a network port, write socket://{name}"
        elif re.fullmatch(r"(socket|rfc2217)://[\w.-]*:?", name):
            raise NoDevice(f"{name}: no device: it needs a host and a port number") from None
        elif isinstance(reason, ConnectionRefusedError):
            hint = "check --port, and that the emulator or the serial bridge is running"
        cause = reason.strerror if isinstance(reason, OSError) and reason.strerror else error
        raise NoDevice(f"{name}: no device: {cause}", hint) from None


def is_socket(name: str) -> bool:
    """A raw socket has no baud rate of its own."""
    return name.lower().startswith("socket://")


def close_port(port: Any) -> None:
    if is_socket(port.name):
        # pyserial closes a socket at once, and then sleeps for 0.3 s.
        closer = threading.Thread(target=port.close, daemon=True)
        closer.start()
        closer.join(0.002)
    else:
        port.close()
