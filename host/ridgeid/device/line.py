"""Frames over a serial port: sent until they are answered, at a rate that the device hears."""

import itertools
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

from ridgeid._native import ffi, lib
from ridgeid.device import ports
from ridgeid.device.errors import DeviceLost, NoDevice, WrongBaud, WrongVersion

Answer = TypeVar("Answer")

SILENCE_SECONDS = 6.0  # after which a device counts as gone
RESEND_SECONDS = 2.5 * lib.RID_BUSY_MS / 1000
PROBE_SECONDS = 0.15  # for an answer at one rate, while looking for the device's
LONGEST_SECONDS = 600.0  # however often the device says that it is busy
FALLBACK_SECONDS = lib.RID_BAUD_FALLBACK_MS / 1000
MOST_DAMAGED = 20  # in one exchange
NOISE_BYTES = 4  # as many may come of plugging in, or of a 0xEF01 device starting
BITS_PER_BYTE = 10
HEADER_BYTES = ffi.sizeof("rid_header")

# Every rate at which a device may rest, with the usual two asked more often.
USUAL_RATES = [lib.RID_START_BAUD, lib.RID_EF01_BAUD]
OTHER_RATES = range(lib.RID_BAUD_STEP, lib.RID_START_BAUD, lib.RID_BAUD_STEP)
PROBE_RATES = [*USUAL_RATES, *USUAL_RATES, *OTHER_RATES]


@dataclass
class Traffic:
    """What has crossed the line."""

    sent: int = 0  # bytes
    received: int = 0
    round_trips: int = 0


def plain_frame(kind: int, payload: bytes) -> bytes:
    frame = ffi.new("rid_frame *")
    lib.rid_header_make(ffi.addressof(frame, "header"), kind, len(payload))
    ffi.memmove(frame.payload, payload, len(payload))
    return bytes(ffi.buffer(frame, lib.rid_frame_close(frame)))


def payload_of(frame: Any) -> bytes:
    return bytes(ffi.buffer(frame.payload, frame.header.size))


def notice_of(frame: Any) -> int | None:
    is_notice = frame.header.kind == lib.RID_KIND_NOTICE and frame.header.size == 1
    return int(frame.payload[0]) if is_notice else None


class Line:
    """An open port. `port` is a name or URL, None to discover one, or an open pyserial object."""

    def __init__(self, port: Any = None) -> None:
        port = port or ports.discover()
        self._port = ports.open_port(port) if isinstance(port, str) else port
        self.name = str(self._port.name)
        self.resting_baud: int = self._port.baudrate
        self.traffic = Traffic()
        self._parser = ffi.new("rid_parser *")
        self._heard_at: float | None = None

    def close(self) -> None:
        ports.close_port(self._port)

    @property
    def baud(self) -> int:
        return int(self._port.baudrate)

    def set_baud(self, baud: int) -> None:
        """Stays as it is if the adapter lacks the rate: the device then falls back."""
        before = self.baud
        if baud != before:
            try:
                self._port.baudrate = baud
            except Exception:  # of termios, pyserial or Python, depending on the system
                with self._explained():
                    self._port.baudrate = before

    def find(self, request: bytes, accept: Callable[[Any], Answer | None]) -> Answer:
        """Like `exchange`, but first finds the rate at which the device rests."""
        deadline = time.monotonic() + SILENCE_SECONDS
        received = self.traffic.received
        rates = itertools.chain([self.resting_baud], itertools.cycle(PROBE_RATES))
        while time.monotonic() < deadline:
            self.set_baud(next(rates))
            until = self._send(request) + PROBE_SECONDS
            while (frame := self._receive(until)) is not None:
                if frame.header.kind in (lib.RID_KIND_NOTICE, lib.RID_KIND_CHALLENGE):
                    self.resting_baud, self._heard_at = self.baud, time.monotonic()
                    answer = accept(frame)
                    return self.exchange(request, accept) if answer is None else answer
                received += len(request)  # an echo is no noise
        if self.traffic.received - received > NOISE_BYTES and self._heard_at is None:
            raise WrongBaud(
                f"{self.name}: wrong baud rate, or another kind of device: its bytes make no frame",
                f"check --port; a serial bridge must run at {lib.RID_START_BAUD} baud",
            )
        raise NoDevice(f"{self.name}: no device answers", "check --port, the power, and TX and RX")

    def exchange(
        self,
        request: bytes,
        accept: Callable[[Any], Answer | None],
        limit: float = LONGEST_SECONDS,
    ) -> Answer:
        """Sends a frame until `accept` makes something of a rid_frame that comes back."""
        start = alive_at = time.monotonic()
        resend_at, damaged = 0.0, 0
        while (now := time.monotonic()) < min(alive_at + SILENCE_SECONDS, start + limit):
            if now >= resend_at:
                if now - (self._heard_at or now) > FALLBACK_SECONDS:
                    self.set_baud(self.resting_baud)
                resend_at = self._send(request) + RESEND_SECONDS
            frame = self._receive(min(resend_at, alive_at + SILENCE_SECONDS))
            if frame is None:
                continue
            if notice_of(frame) == lib.RID_NOTICE_BUSY:
                alive_at = self._heard_at = time.monotonic()
                resend_at = max(resend_at, alive_at + RESEND_SECONDS)
            elif notice_of(frame) == lib.RID_NOTICE_DAMAGED:
                resend_at, damaged = 0.0, damaged + 1
                if damaged == MOST_DAMAGED:
                    raise DeviceLost(f"{self.name}: every frame arrives damaged", "check the cable")
            elif (answer := accept(frame)) is not None:
                self._heard_at = time.monotonic()
                return answer
        raise DeviceLost(f"{self.name}: the device went silent", "check its power and cable")

    def _send(self, request: bytes) -> float:
        """Gives the time by which the last byte will have left."""
        self._parser.filled = 0
        self.traffic.sent += len(request)
        self.traffic.round_trips += 1
        done_at = time.monotonic() + self._line_seconds(len(request))
        with self._explained():
            self._port.write(request)
        return done_at

    def _receive(self, until: float) -> Any:
        """The next frame, or None once the time is up. A frame that has begun gets time to end."""
        parser, taken = self._parser, ffi.new("size_t *")
        header, latest = parser.frame.header, until + self._line_seconds(ffi.sizeof("rid_frame"))
        while time.monotonic() < (latest if parser.filled >= HEADER_BYTES else until):
            wanted = HEADER_BYTES - parser.filled
            if wanted <= 0:
                wanted += header.size + lib.RID_CRC_BYTES
            with self._explained():
                data = self._port.read(wanted)
            self.traffic.received += len(data)
            if lib.rid_parser_feed(parser, taken, data, len(data)) == lib.RID_PARSE_FRAME:
                self._check_version(header.version)
                return parser.frame
        return None

    def _check_version(self, version: int) -> None:
        if version != lib.RID_PROTOCOL_VERSION:
            raise WrongVersion(
                f"{self.name}: wrong version: the device speaks protocol {version}, "
                f"and this ridgeid {lib.RID_PROTOCOL_VERSION}",
                "use the release of ridgeid that matches its firmware",
            )

    def _line_seconds(self, size: int) -> float:
        return size * BITS_PER_BYTE / self.baud

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except Exception:  # pyserial lets others through besides its own, as of termios
            raise DeviceLost(
                f"{self.name}: the device was disconnected", "check its power and cable"
            ) from None
