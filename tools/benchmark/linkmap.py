"""What the linker put where in a firmware image."""

import re
from dataclasses import dataclass
from pathlib import Path

# An input section: its name, address, size, and the library and object that it came from.
_SECTION = re.compile(
    r"^ (\.\S+)\s+0x(\w+)\s+0x(\w+) (?:\S*?(\w+)\.a\()?\S*?([\w-]+)\.(?:c\.obj|o)", re.M
)


@dataclass(frozen=True)
class Piece:
    """A function or a variable."""

    section: str
    address: int
    size: int
    library: str
    source: str

    @property
    def name(self) -> str:
        return self.section.removeprefix(".text.").partition(".")[0] or self.source


def read_map(path: Path) -> list[Piece]:
    placed = path.read_text().partition("Linker script and memory map")[2]
    return [
        Piece(section, int(address, 16), int(size, 16), library, source)
        for section, address, size, library, source in _SECTION.findall(placed)
        if section.startswith((".text", ".rodata", ".data", ".bss"))
    ]
