"""Everything around the emulated processor: the serial line, the sensor chip and the pins.

The processor's side sends a header (a letter, a number and a size, as three little-endian 32-bit
words) and that many bytes. Some messages get an answer: a 32-bit size, and that many bytes.

| Letter | Number         | Bytes    | Answer                                        |
|--------|----------------|----------|-----------------------------------------------|
| L      | ms to wait     |          | what the serial client sent, up to 4096 bytes |
| W      |                | to write |                                               |
| S      | zeros to clock | SPI out  | what came in during the zeros                 |
| U      | zeros to clock | SPI out  |                                               |
| V      | an SPI opcode  |          | what the chip would send after it             |
| R, T   | level          |          | (the sensor's reset pin, the touch output)    |
| P      |                |          | the level of the physical reset pin           |
| E      | a size         |          | random bytes                                  |
| C      |                |          | which flash operation to cut, or 0            |
| F      | an address     |          | (the processor faulted there)                 |
"""

import contextlib
import logging
import os
import select
import socket
import struct
import threading
from typing import BinaryIO

from ridgeid.emulator.chip import Chip

HEADER = struct.Struct("<III")
WORD = struct.Struct("<I")
RECEIVE_BYTES = 4096

log = logging.getLogger(__name__)


class SerialLine:
    """A TCP port on loopback, which serves its clients in turn."""

    def __init__(self) -> None:
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._client: socket.socket | None = None
        self.url = f"socket://127.0.0.1:{self._listener.getsockname()[1]}"

    def receive(self, seconds: float, wire: socket.socket) -> bytes:
        """Waits for bytes, but not beyond the end of the wire."""
        source = self._client or self._listener
        if source not in select.select([source, wire], [], [], seconds)[0]:
            return b""
        with contextlib.suppress(ConnectionError):
            if self._client is None:
                self._client = self._listener.accept()[0]
                self._client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
                return b""
            if data := self._client.recv(RECEIVE_BYTES):
                return data
        self.drop_client()
        return b""

    def send(self, data: bytes) -> None:
        """As on a real line, bytes that nobody listens to are lost."""
        if self._client:
            with contextlib.suppress(ConnectionError):
                self._client.sendall(data)

    def interrupt(self) -> None:
        """Ends a send that waits for a client who does not read. Safe from any thread."""
        if client := self._client:
            with contextlib.suppress(OSError):
                client.shutdown(socket.SHUT_RDWR)

    def drop_client(self) -> None:
        if self._client:
            self._client.close()
            self._client = None

    def close(self) -> None:
        self._listener.close()


class Bench:
    """Answers one processor, from power-up until its power goes."""

    def __init__(
        self, wire: socket.socket, line: SerialLine, chip: Chip, wipe: bool, cut_after: int
    ) -> None:
        self._wire = wire
        self._line = line
        self._chip = chip
        self._wipe = wipe
        self._cut_after = cut_after
        self._heard = threading.Event()
        self.running = True
        self.touched = False
        self.faults: list[int] = []

    def run(self) -> None:
        try:
            with contextlib.suppress(ConnectionError), self._wire.makefile("rb") as stream:
                self._serve(stream)
        finally:
            self.running = self.touched = False
            self._wire.close()
            self._line.drop_client()
            self._heard.set()

    def wait_for_start(self) -> bool:
        """Waits until the processor speaks, or is gone. True if it still runs."""
        self._heard.wait()
        return self.running

    def _serve(self, stream: BinaryIO) -> None:
        while len(header := stream.read(HEADER.size)) == HEADER.size:
            self._heard.set()
            letter, number, size = HEADER.unpack(header)
            if len(data := stream.read(size)) < size:
                return
            if (answer := self._handle(chr(letter), number, data)) is not None:
                self._wire.sendall(WORD.pack(len(answer)) + answer)

    def _handle(self, letter: str, number: int, data: bytes) -> bytes | None:
        match letter:
            case "L":
                return self._line.receive(number / 1000, self._wire)
            case "W":
                self._line.send(data)
            case "S":
                return self._chip.exchange(data + bytes(number))[len(data) :]
            case "U":
                self._chip.exchange(data + bytes(number))
            case "V":
                return self._chip.preview(number)
            case "R":
                self._chip.set_reset_pin(bool(number))
            case "T":
                self.touched = not number
            case "P":
                held, self._wipe = self._wipe, False
                return bytes([not held])
            case "E":
                return os.urandom(number)
            case "C":
                return WORD.pack(self._cut_after)
            case "F":
                self.faults.append(number)
                log.warning("the firmware faulted at %#010x, and restarts", number)
        return None
