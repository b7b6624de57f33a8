"""A register-level model of the FPC1020A, in its four revisions, and of the FPC1021."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ridgeid.emulator.chip import Chip, Frame, WrongSequence, require

QUERY, SLEEP, DEEP_SLEEP, IDLE = 0x20, 0x28, 0x2C, 0x34
CAPTURE, READ_IMAGE, SOFT_RESET = 0xC0, 0xC4, 0xF8
PEEK_FLAGS, FLAGS, ZONES, IDENTITY = 0x18, 0x1C, 0xD4, 0xFC
WINDOW, TEST_PATTERN, DRIVE, GAIN, PIXEL_CONTROL = 0x54, 0x78, 0x8C, 0xA0, 0xA8
READ_ONLY_BYTES = {PEEK_FLAGS: 1, FLAGS: 1, ZONES: 2, IDENTITY: 2}
WRITABLE_BYTES = {
    WINDOW: 4,
    TEST_PATTERN: 2,
    DRIVE: 1,
    GAIN: 2,
    PIXEL_CONTROL: 2,
    0x5C: 1,
    0x64: 1,
    0x68: 8,
    0x6C: 1,
    0x88: 4,
    0x90: 1,
    0x9C: 5,
    0xD8: 1,
    0xDC: 2,
}
FINGER_DOWN, ERROR, IMAGE_READY, DONE, JUST_RESET = 0x01, 0x04, 0x20, 0x80, 0xFF
DRIVE_SUPPLIES = {b"\x02", b"\x12", b"\x22"}
REVISION_TEST = {GAIN: b"\x0f\x00", TEST_PATTERN: b"\xff\xff", DRIVE: b"\x04"}
FLUSH_WINDOW = (1, 72)
ALL_ZONES = 0xFFF
COMMON_SETUP = {0x5C: "0b", 0xD8: "50", 0xDC: "00ff"}
EARLY_ADC = {0x88: "00080000", 0x9C: "5540003f34"}


@dataclass(frozen=True)
class Part:
    identity: int
    side: int
    test_levels: tuple[int, int]  # left and right, under the test pattern
    setup: dict[int, str]  # without which it gives no image
    pixel_control: tuple[str, str]  # for detection, and for capture


def _setup(early: str, late: str, drive_delay: str, more: dict[int, str]) -> dict[int, str]:
    return COMMON_SETUP | {0x68: early * 4 + late * 4, 0x90: drive_delay} | more


_EARLY, _LATE = ("0f0b", "0f1b"), ("0f0a", "0f1e")
PARTS = {
    "A1": Part(0x020A, 192, (200, 140), _setup("36", "3f", "37", {0x6C: "33"} | EARLY_ADC), _EARLY),
    "A2": Part(0x020A, 192, (200, 200), _setup("14", "1e", "15", {0x6C: "0f"} | EARLY_ADC), _EARLY),
    "A3": Part(0x020A, 192, (140, 165), _setup("17", "23", "18", {0x6C: "0f"}), _LATE),
    "A4": Part(0x020A, 192, (50, 50), _setup("08", "14", "09", {}), _LATE),
    "FPC1021": Part(0x021B, 160, (50, 50), _setup("08", "14", "09", {}), _LATE),
}


class Fpc1020(Chip):
    """A finger smaller than the chip lies at its centre. `zones` are those that it covers."""

    def __init__(self, finger: Callable[[], Frame | None], part: Part) -> None:
        self.part = part
        self.zones = ALL_ZONES
        super().__init__(finger)

    def reset(self) -> None:
        self.registers: dict[int, bytes] = {}
        self.capture_gain: bytes | None = None
        self.asleep = False
        self._flags = JUST_RESET
        self._covered = 0
        self._image = b""
        self._image_announced = False
        self._flushed = self.part is PARTS["FPC1021"]

    def fail(self) -> None:
        self._image = b""
        self._flags |= ERROR

    def output(self, opcode: int) -> bytes:
        if opcode == READ_IMAGE:
            return b"\x00" + self._image
        if opcode in READ_ONLY_BYTES:
            values = {ZONES: self._covered, IDENTITY: self.part.identity}
            return values.get(opcode, self._flags).to_bytes(READ_ONLY_BYTES[opcode])
        return self.registers.get(opcode, b"")

    def execute(self, opcode: int, rest: bytes) -> None:
        require(not self.asleep or opcode in (IDLE, SOFT_RESET), "the chip is asleep")
        if opcode in READ_ONLY_BYTES:
            require(len(rest) == READ_ONLY_BYTES[opcode], "wrong length for this register")
            if opcode == FLAGS:
                self._image_announced |= self._flags == IMAGE_READY
                self._flags = 0
        elif opcode in WRITABLE_BYTES:
            require(len(rest) == WRITABLE_BYTES[opcode], "wrong length for this register")
            self.registers[opcode] = rest
        elif self._flags == JUST_RESET:
            pass  # a driver that missed the reset finds out from the flags
        elif opcode == READ_IMAGE:
            require(self._image and self._image_announced, "the image was read before its flag")
            require(len(rest) == 1 + len(self._image), "the read is not a dummy byte and a window")
            self._image = b""
        else:
            require(not rest, "a command is one byte")
            self._command(opcode)

    def _command(self, opcode: int) -> None:
        if opcode == SOFT_RESET:
            self.reset()
        elif opcode in (SLEEP, DEEP_SLEEP, IDLE):
            self.asleep = opcode != IDLE
        elif opcode not in (QUERY, CAPTURE):
            raise WrongSequence("unknown command")
        elif self.fault == "stuck":
            pass
        elif opcode == QUERY:
            self._require_setup(self.part.pixel_control[0])
            self._covered = 0 if self.finger() is None else self.zones
            self._flags |= DONE | (FINGER_DOWN if self._covered else 0)
        else:
            self._image, self._image_announced = self._capture().tobytes(), False
            self._flags |= IMAGE_READY

    def _require_setup(self, pixel_control: str) -> None:
        require(self._flushed, "the ADC was not flushed after the reset")
        for address, value in (self.part.setup | {PIXEL_CONTROL: pixel_control}).items():
            written = self.registers.get(address, b"").hex()
            require(written == value, f"register {address:#04x} is {written!r}, not {value!r}")
        require(self.registers.get(DRIVE) in DRIVE_SUPPLIES, "the finger drive is off")
        require(GAIN in self.registers, "no gain was set")
        require(TEST_PATTERN not in self.registers, "the test pattern is still on")

    def _capture(self) -> Frame:
        side = self.part.side
        top, rows, left, columns = self.registers.get(WINDOW, bytes(4))
        require(0 < rows <= side - top and 0 < columns <= side - left, "the window is off the chip")
        require(left % 8 == columns % 8 == 0, "columns come in groups of 8")
        array = np.full((side, side), 255, np.uint8)
        if not self._flushed and (rows, columns) == FLUSH_WINDOW:
            self._flushed = True
        elif REVISION_TEST.items() <= self.registers.items():
            array[1:, : side // 2], array[1:, side // 2 :] = self.part.test_levels
        else:
            self._require_setup(self.part.pixel_control[1])
            self.capture_gain = self.registers[GAIN]
            if (finger := self.finger()) is not None:
                height, width = finger.shape
                y, x = (side - height) // 2, (side - width) // 16 * 8
                array[y : y + height, x : x + width] = finger
        return array[top : top + rows, left : left + columns]
