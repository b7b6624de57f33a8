"""The structs of shared/protocol.h, to and from bytes."""

from typing import Any

from ridgeid._native import ffi
from ridgeid.errors import RidgeidError


def pack(struct: str, **fields: object) -> bytes:
    return bytes(ffi.buffer(ffi.new(f"{struct} *", fields)))


def unpack(struct: str, data: bytes) -> tuple[Any, bytes]:
    """The struct at the start of the data, and what follows it."""
    size = ffi.sizeof(struct)
    if len(data) < size:
        raise RidgeidError("the device's reply is too short", "update its firmware, and ridgeid")
    value = ffi.new(f"{struct} *")
    ffi.memmove(value, data, size)
    return value[0], data[size:]


def word(number: int) -> bytes:
    return number.to_bytes(4, "little")


def padded(size: int) -> int:
    """Names are padded to a multiple of 4 bytes."""
    return size + -size % 4


def text(data: bytes) -> str:
    """A damaged name is still shown."""
    return data.decode(errors="replace")
