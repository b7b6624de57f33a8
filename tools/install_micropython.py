"""Installs the MicroPython interpreter and its type stubs into build/micropython.

Debian 12 has no MicroPython, so it comes from conda-forge, through a conda client from PyPI.
"""

import asyncio
import subprocess
import sys
from pathlib import Path

import rattler

VERSION = "1.29"
FOLDER = Path(__file__).resolve().parents[1] / "build" / "micropython"


async def install_interpreter() -> None:
    packages = await rattler.solve(
        ["conda-forge"],
        [f"micropython={VERSION}"],
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(packages, FOLDER, show_progress=False)


def install_stubs() -> None:
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--upgrade"]
    stubs = f"micropython-rp2-stubs=={VERSION}.*"
    subprocess.run([*pip, "--target", FOLDER / "stubs", stubs], check=True)


if __name__ == "__main__":
    asyncio.run(install_interpreter())
    install_stubs()
