"""The boards, and the firmware that the package carries for each."""

from pathlib import Path
from typing import Literal

from ridgeid.errors import RidgeidError
from ridgeid.sensors import Sensor

# Each board's kind of factory image, which holds the bootloader too.
BOARDS = {"mps2-an386": "bin", "mps2-an386-m0plus": "bin", "rp2040": "uf2"}
DEFAULT_BOARD = "mps2-an386"


def firmware_path(
    board: str, sensor: Sensor, kind: Literal["factory", "update", "elf", "map"] = "factory"
) -> Path:
    """A bundled file. The ELF file, and the one linker map, are of the image for slot 0."""
    from ridgeid import _native

    if board not in BOARDS:
        raise RidgeidError(f"unknown board {board!r}", f"choose from {', '.join(BOARDS)}")
    name = f"{sensor.name}.{BOARDS[board] if kind == 'factory' else kind}"
    path = Path(_native.__file__).parent / "firmware" / board / name
    if not path.is_file():
        raise RidgeidError(
            f"this installation has no firmware for {sensor.name} on {board}",
            "install ridgeid again, with gcc-arm-none-eabi and libnewlib-arm-none-eabi present",
        )
    return path
