"""The programs that emulate a board's processor. Each talks to the bench on its standard input."""

import shutil
import sys
from pathlib import Path

from ridgeid.errors import RidgeidError

RP2040JS = "rp2040js@1.4.3"


def command(board: str, flash: Path) -> list[str]:
    return _rp2040js(flash) if board == "rp2040" else _qemu(flash)


def _program(name: str, package: str) -> str:
    if path := shutil.which(name):
        return path
    raise RidgeidError(f"the emulator needs {name}", f"apt-get install {package}")


def _qemu(flash: Path) -> list[str]:
    path = str(flash.resolve()).replace(",", ",,")
    return [
        _program("qemu-system-arm", "qemu-system-arm"),
        *("-machine", "mps2-an386,memory-backend=flash"),
        *("-object", f"memory-backend-file,id=flash,size=16M,share=on,mem-path={path}"),
        *("-global", "armv7m.init-nsvtor=0x21000100"),  # the bootloader's vectors, in the flash
        *("-icount", "shift=7,sleep=off"),
        *("-semihosting-config", "enable=on,target=native"),
        *("-nodefaults", "-display", "none"),
    ]


def _rp2040js(flash: Path) -> list[str]:
    node = _program("node", "nodejs npm")
    library = Path(sys.prefix, "lib", "node_modules", "rp2040js")
    if not library.is_dir():
        hint = f"npm install --global --prefix {sys.prefix} {RP2040JS}"
        raise RidgeidError("the RP2040 emulator needs rp2040js", hint)
    return [node, str(Path(__file__).with_name("rp2040.cjs")), str(library), str(flash.resolve())]
