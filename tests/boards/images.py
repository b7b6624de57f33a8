"""Firmware images that differ from the bundled ones, or that are made up."""

import random
import zlib

from ridgeid._native import ffi, lib
from ridgeid.device import wire
from ridgeid.update import Image


def sealed(body):
    return Image(body + wire.word(zlib.crc32(body)))


def altered(image, code=None, **fields):
    """With other header fields, or with other code at its entry point."""
    header = image.header
    for name, value in fields.items():
        setattr(header, name, value.ljust(24, b"\0") if isinstance(value, bytes) else value)
    packed = bytes(ffi.buffer(ffi.addressof(header)))
    body = bytearray(packed + image.data[len(packed) : -4])
    if code:
        address = int.from_bytes(body[lib.RID_IMAGE_VECTORS + 4 :][:4], "little")
        entry = (address & ~1) % lib.LAYOUT_FLASH_BYTES - lib.rid_slot_offset(header.slot)
        body[entry : entry + len(code)] = code
    return sealed(bytes(body))


def made_up(slot, version, size=9000):
    header = wire.pack(
        "rid_image_header",
        magic=lib.RID_IMAGE_MAGIC,
        format=lib.RID_IMAGE_FORMAT,
        version=version,
        size=size,
        slot=slot,
        board=b"board",
        sensor=b"sensor",
    )
    return sealed(header + random.Random(version).randbytes(size - len(header) - 4))
