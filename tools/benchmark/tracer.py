"""Builds the QEMU plugin in tracer.c, and reads what it records."""

from pathlib import Path

import numpy as np
from linkmap import Piece
from workspace import run

from ridgeid._native import lib

FLASH, STACK = 0x21000000, 0x20000000  # on mps2-an386
CODE_BYTES, FLASH_BYTES, STACK_BYTES = lib.LAYOUT_STORE, lib.LAYOUT_FLASH_BYTES, 8192
LINE_BYTES = 32


class Tracer:
    """Records from the start of `rid_extract` until the firmware reads its instruction counter."""

    def __init__(self, folder: Path, pieces: list[Piece]) -> None:
        self._functions = [piece for piece in pieces if piece.section.startswith(".text")]
        file, plugin = folder / "trace", folder / "tracer.so"
        self._memory = np.memmap(
            file, np.uint8, "w+", shape=2 * CODE_BYTES + FLASH_BYTES // LINE_BYTES + STACK_BYTES
        )
        counts, self.flash_read, self._stack_used = np.split(
            self._memory, [2 * CODE_BYTES, -STACK_BYTES]
        )
        self._instructions = counts.view(np.uint32)

        addresses = {piece.section: piece.address for piece in pieces}
        settings = {
            "START": addresses[".text.rid_extract"],
            "STOP": addresses[".text.board_work_count"],
            "FLASH": FLASH,
            "FLASH_BYTES": FLASH_BYTES,
            "CODE_BYTES": CODE_BYTES,
            "LINE_BYTES": LINE_BYTES,
            "STACK": STACK,
            "STACK_BYTES": STACK_BYTES,
            "TRACE": f'"{file}"',
        }
        defines = [f"-D{name}={value}" for name, value in settings.items()]
        run(
            "cc",
            "-O2",
            "-shared",
            "-fPIC",
            *defines,
            Path(__file__).with_suffix(".c"),
            "-o",
            plugin,
        )
        self.qemu_arguments = ["-plugin", str(plugin)]

    def clear(self) -> None:
        self._memory[:] = 0

    def instructions(self) -> dict[Piece, int]:
        """Those of each function, since `clear`."""
        before = np.concatenate([[0], self._instructions.cumsum(dtype=np.int64)])
        return {
            each: int(
                before[(each.address + each.size - FLASH) // 2]
                - before[(each.address - FLASH) // 2]
            )
            for each in self._functions
        }

    def stack_bytes(self) -> int:
        return STACK_BYTES - int(self._stack_used.argmax())
