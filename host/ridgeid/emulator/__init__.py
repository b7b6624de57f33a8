"""A device without hardware: the real firmware on an emulated processor, with a model sensor."""

import socket
import subprocess
import threading
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import Self

from ridgeid import tables
from ridgeid.device.line import Line
from ridgeid.device.pairing import claim
from ridgeid.emulator import processors
from ridgeid.emulator.bench import Bench, SerialLine
from ridgeid.emulator.chip import Chip, Fault, Frame
from ridgeid.emulator.fpc1011 import Fpc1011
from ridgeid.emulator.fpc1020 import PARTS, Fpc1020
from ridgeid.emulator.state import State
from ridgeid.errors import RidgeidError
from ridgeid.gallery import Gallery
from ridgeid.sensors import Sensor

__all__ = ["Emulator"]


def _chip_for(state: State) -> Chip:
    if state.sensor.driver == "fpc1011":
        return Fpc1011(state.finger)
    small = max(state.sensor.shape) <= PARTS["FPC1021"].side
    return Fpc1020(state.finger, PARTS["FPC1021" if small else "A4"])


class Emulator:
    """The device in the folder `state`, which is made if it is new. `with` switches it on and off.

    An existing device remembers its sensor and board. `chip` may be replaced while it is off.
    """

    def __init__(
        self,
        state: Path | str,
        sensor: Sensor | None = None,
        board: str | None = None,
        qemu_arguments: Sequence[str] = (),
    ) -> None:
        self._state = State(Path(state), sensor, board)
        self._line = SerialLine()
        self._qemu_arguments = list(qemu_arguments)
        self._log = self._state.folder / "emulator.log"
        self._running: tuple[subprocess.Popen[bytes], threading.Thread] | None = None
        self._bench: Bench | None = None
        self.sensor = self._state.sensor
        self.board = self._state.board
        self.flash = self._state.flash
        self.port = self._line.url
        self.chip = _chip_for(self._state)

    def __enter__(self) -> Self:
        try:
            self.power_on()
        except BaseException:
            self.close()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.cut_power()
        self._line.close()
        self._state.close()

    def power_on(self, wipe: bool = False, cut_after: int = 0) -> None:
        """Starts the device afresh, on the same port.

        `wipe` holds the physical reset. `cut_after` cuts the power in the middle of that flash
        operation, where the first is 1.
        """
        self.cut_power()
        self.chip.reset()
        command = processors.command(self.board, self.flash) + self._qemu_arguments
        wire, far_end = socket.socketpair()
        with far_end, self._log.open("wb") as log:
            process = subprocess.Popen(
                command, stdin=far_end.fileno(), stdout=log, stderr=log, pass_fds=[self._state.lock]
            )
        self._bench = Bench(wire, self._line, self.chip, wipe, cut_after)
        thread = threading.Thread(target=self._bench.run, name="bench", daemon=True)
        thread.start()
        self._running = process, thread
        if not self._bench.wait_for_start():
            self.wait()

    def cut_power(self) -> None:
        if self._running:
            process, thread = self._running
            process.kill()
            process.wait()
            self._line.interrupt()
            thread.join()
            self._running = None

    def preload(self, gallery: Gallery) -> None:
        """Pairs a new device with this computer, and writes a gallery straight into its flash."""
        if gallery.sensor != self.sensor:
            raise RidgeidError(
                f"{gallery.path} is for the sensor {gallery.sensor.name}, "
                f"but the emulated device has {self.sensor.name}"
            )
        with closing(Line(self.port)) as line:
            claim(line)
        self.cut_power()
        tables.preload(self.flash, gallery)
        self.power_on()

    def wait(self) -> None:
        """Returns when the device loses power, and raises if its emulator fails."""
        if self._running and (status := self._running[0].wait()):
            raise RidgeidError(f"the emulator stopped with status {status}", f"see {self._log}")

    @property
    def powered(self) -> bool:
        return self._bench is not None and self._bench.running

    def touch(self, frame: Frame) -> None:
        """Lays a finger on the sensor, until `lift` or the next touch."""
        self._state.touch(frame)

    def lift(self) -> None:
        self._state.lift()

    @property
    def touch_output(self) -> bool:
        """Whether the touch pin says that a finger is there."""
        return self._bench is not None and self._bench.touched

    @property
    def crashes(self) -> list[int]:
        """Where the processor has faulted since power-up."""
        return self._bench.faults if self._bench else []

    @property
    def sensor_fault(self) -> Fault | None:
        return self.chip.fault

    @sensor_fault.setter
    def sensor_fault(self, fault: Fault | None) -> None:
        self.chip.fault = fault
