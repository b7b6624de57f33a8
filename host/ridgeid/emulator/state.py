"""The folder that holds an emulated device: its flash, what it is, and the finger on it."""

import fcntl
import json
import logging
import os
import time
from pathlib import Path

from ridgeid._native import lib
from ridgeid.boards import DEFAULT_BOARD, firmware_path
from ridgeid.emulator.chip import Frame
from ridgeid.errors import RidgeidError
from ridgeid.images import read_frame, write_image
from ridgeid.sensors import DEFAULT_SENSOR, Sensor

FORMAT = 1
UF2_BLOCK, UF2_PAYLOAD = 512, slice(32, 288)
LOCK_SECONDS = 3.0  # a killed emulator takes a moment to go

log = logging.getLogger(__name__)


class State:
    """Opens the folder for one emulator alone, and makes a new device in it if it has none."""

    def __init__(self, folder: Path, sensor: Sensor | None, board: str | None) -> None:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.folder = folder
        self.flash = folder / "flash.bin"
        self._description = folder / "device.json"
        self._finger = folder / "finger.png"
        self._seen: tuple[int, ...] = ()
        self._frame: Frame | None = None
        self.lock = os.open(folder, os.O_RDONLY)
        try:
            self._take_lock()
            if not self.flash.exists():
                self._create(sensor or DEFAULT_SENSOR, board or DEFAULT_BOARD)
            self.sensor, self.board = self._describe()
            self._check(sensor or self.sensor, board or self.board)
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        if self.lock >= 0:  # or a second call would close whichever file now has that number
            os.close(self.lock)
        self.lock = -1

    def finger(self) -> Frame | None:
        """What lies on the sensor now. A file that is no frame is reported once, and is nothing."""
        try:
            status = self._finger.stat()
            version = (status.st_ino, status.st_ctime_ns, status.st_size)
            if version != self._seen:
                self._seen, self._frame = version, None
                self._frame = read_frame(self._finger, self.sensor)
        except FileNotFoundError:
            self._seen, self._frame = (), None
        except (OSError, RidgeidError) as error:
            log.warning("no finger lies on the sensor: %s", error)
        return self._frame

    def touch(self, frame: Frame) -> None:
        partial = self.folder / ".finger.png"
        write_image(partial, frame)
        partial.replace(self._finger)
        self._seen = ()

    def lift(self) -> None:
        self._finger.unlink(missing_ok=True)

    def _take_lock(self) -> None:
        deadline = time.monotonic() + LOCK_SECONDS
        while time.monotonic() < deadline:
            try:
                return fcntl.flock(self.lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                time.sleep(0.05)
        raise RidgeidError(f"{self.folder}: another emulator is running this device")

    def _create(self, sensor: Sensor, board: str) -> None:
        path = firmware_path(board, sensor)
        image = path.read_bytes()
        if path.suffix == ".uf2":
            blocks = (image[at : at + UF2_BLOCK] for at in range(0, len(image), UF2_BLOCK))
            image = b"".join(block[UF2_PAYLOAD] for block in blocks)
        description = {"version": FORMAT, "board": board, "sensor": sensor.name}
        self._description.write_text(json.dumps(description) + "\n", encoding="utf-8")
        partial = self.folder / ".flash.bin"
        partial.touch(mode=0o600)  # it will hold keys and fingers
        partial.write_bytes(image.ljust(lib.LAYOUT_FLASH_BYTES, b"\xff"))
        partial.replace(self.flash)

    def _describe(self) -> tuple[Sensor, str]:
        try:
            match json.loads(self._description.read_bytes()):
                case {"version": version, "sensor": str(sensor), "board": str(board)}:
                    if version == FORMAT:
                        return Sensor.named(sensor), board
        except ValueError:
            pass
        raise RidgeidError(f"{self._description}: damaged, or from another version of ridgeid")

    def _check(self, sensor: Sensor, board: str) -> None:
        if (sensor, board) != (self.sensor, self.board):
            raise RidgeidError(
                f"{self.folder}: this device is {self.board} with the sensor {self.sensor.name}, "
                f"not {board} with {sensor.name}",
                "use a new folder",
            )
        if self.flash.stat().st_size != lib.LAYOUT_FLASH_BYTES:
            raise RidgeidError(f"{self.flash}: truncated, or not the flash of a device")
