"""A register-level model of the FPC1011F."""

from ridgeid.emulator.chip import Chip, WrongSequence, require

PIXELS = 152 * 200
SCAN, READ_DATA, READ_STATUS, READ_REGISTERS = 0x11, 0x20, 0x21, 0x50
DRIVE, REFERENCE = 0x75, 0x76
WRITABLE = {DRIVE, REFERENCE, 0x77, 0x7C, 0x7F, 0x81, 0x82, 0x83, 0x84}
READY, BUSY = b"\x03", b"\x00"
REGISTER_BYTES = 16
POLLS_UNTIL_READY = 1


class Fpc1011(Chip):
    """It scans from the bottom row up, and a ridge reads high."""

    def reset(self) -> None:
        self.registers: dict[int, int] = {}
        self._queue = b""
        self._polls_left = 0
        self._streaming = False
        self._may_scan = True

    def fail(self) -> None:
        self._queue = b""
        self._may_scan = False

    @property
    def _ready(self) -> bool:
        return bool(self._queue) and not self._polls_left and self.fault != "stuck"

    def output(self, opcode: int) -> bytes:
        if opcode == READ_STATUS:
            return b"\x00" + (READY if self._ready else BUSY)
        if opcode == READ_DATA and self._ready:
            # Once it streams, the chip goes on through the two bytes of a repeated command.
            return self._queue[1:] if self._streaming else b"\x00" + self._queue
        return b""

    def execute(self, opcode: int, rest: bytes) -> None:
        require(rest, "a command has two bytes")
        if opcode == READ_STATUS:
            self._polls_left = max(0, self._polls_left - 1)
        elif opcode == READ_DATA:
            taken = len(rest) + 1 if self._streaming else len(rest) - 1
            require(self._ready, "data was read before it was ready")
            require(taken <= len(self._queue), "more was read than the chip had")
            self._queue, self._streaming = self._queue[taken:], True
        elif opcode == READ_REGISTERS:
            self._queue, self._streaming, self._may_scan = bytes(REGISTER_BYTES), False, True
        elif opcode == SCAN:
            self._scan()
        elif opcode in WRITABLE:
            require(len(rest) == 1, "a register has one byte")
            self.registers[opcode] = rest[0]
        else:
            raise WrongSequence("unknown command")

    def _scan(self) -> None:
        require(self._may_scan, "a second scan needs a reset, or a read of the registers")
        require(self.registers.get(DRIVE), "the finger drive is off")
        finger = self.finger()
        self._queue = bytes(PIXELS) if finger is None else (~finger[::-1]).tobytes()
        self._polls_left, self._streaming, self._may_scan = POLLS_UNTIL_READY, False, False
