"""Turns a bootloader and a sensor's two images into the files that the package carries.

Beside the factory image (.bin or .uf2) it writes the update file (.update), and the first image
with its symbols (.elf).
"""

import argparse
import struct
import subprocess
import tempfile
import zlib
from pathlib import Path

ERASED = b"\xff"
RP2040_FLASH = 0x10000000
RP2040_FAMILY = 0xE48BFF56
STAGE2_BYTES = 252
UF2_START = (0x0A324655, 0x9E5D5157, 0x2000)  # two magic numbers, and "a family is given"
UF2_END = 0x0AB16F30
UF2_PAYLOAD = 256


def contents(elf: Path, objcopy: str) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        binary = Path(folder, "image")
        subprocess.run([objcopy, "-O", "binary", "--gap-fill", "0xff", elf, binary], check=True)
        return binary.read_bytes()


def with_crc(image: bytes) -> bytes:
    return image + struct.pack("<I", zlib.crc32(image))


def with_stage2_crc(flash: bytes) -> bytes:
    """The RP2040's ROM wants CRC-32/MPEG-2, which is zlib's with all bits mirrored."""
    mirrored = bytes(int(f"{byte:08b}"[::-1], 2) for byte in flash[:STAGE2_BYTES])
    crc = int(f"{zlib.crc32(mirrored) ^ 0xFFFFFFFF:032b}"[::-1], 2)
    return flash[:STAGE2_BYTES] + struct.pack("<I", crc) + flash[STAGE2_BYTES + 4 :]


def uf2(flash: bytes) -> bytes:
    starts = range(0, len(flash), UF2_PAYLOAD)
    return b"".join(
        struct.pack(
            "<8I476sI",
            *UF2_START,
            *(RP2040_FLASH + start, UF2_PAYLOAD, number, len(starts), RP2040_FAMILY),
            flash[start : start + UF2_PAYLOAD].ljust(UF2_PAYLOAD, ERASED),
            UF2_END,
        )
        for number, start in enumerate(starts)
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("factory", type=Path)
    parser.add_argument("bootloader", type=Path)
    parser.add_argument("images", type=Path, nargs=2)
    parser.add_argument("--objcopy", required=True)
    parser.add_argument("--slot-offset", type=lambda text: int(text, 0), required=True)
    arguments = parser.parse_args()

    images = [with_crc(contents(elf, arguments.objcopy)) for elf in arguments.images]
    bootloader = contents(arguments.bootloader, arguments.objcopy)
    flash = bootloader.ljust(arguments.slot_offset, ERASED) + images[0]

    factory = arguments.factory
    factory.parent.mkdir(parents=True, exist_ok=True)
    factory.with_suffix(".update").write_bytes(b"".join(images))
    strip = [arguments.objcopy, "--strip-debug", arguments.images[0], factory.with_suffix(".elf")]
    subprocess.run(strip, check=True)
    factory.write_bytes(uf2(with_stage2_crc(flash)) if factory.suffix == ".uf2" else flash)


if __name__ == "__main__":
    main()
