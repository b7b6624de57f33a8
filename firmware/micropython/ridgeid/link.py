"""One authenticated request at a time, over a UART that may lose bytes or be tampered with.

Whatever waits is a generator that yields milliseconds to sleep, so that the blocking reader and
the asyncio one share all of it.
"""

import json
import os
from binascii import unhexlify
from time import ticks_add, ticks_diff, ticks_ms

from . import wire
from .errors import DeviceFault, NoDevice, WrongKey

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Callable, Generator, TypeVar

    from _mpy_shed.time_mp import _TicksMs as Ticks
    from machine import UART

    T = TypeVar("T")
    Steps = Generator[int, None, T]

KEY_FILE_VERSION = 1
NONCE_BYTES = 16
DEVICE_ID_BYTES = 8

NOTICE_READY = 0
NOTICE_BUSY = 1
NOTICE_DAMAGED = 2
NOTICE_NO_SESSION = 4
NOTICE_UNPAIRED = 5
NOTICE_FLASH_FAULT = 7

_POLL_MS = 2
_RESEND_MS = 600  # of silence: a busy reader says so more often, and drops half a frame sooner
_READ_BYTES = 64


class _SessionLost(Exception):
    pass


class Link:
    def __init__(self, uart: "UART", key_file: str, timeout_ms: int) -> None:
        try:
            with open(key_file) as file:
                fields = json.load(file)
            if fields["version"] != KEY_FILE_VERSION:
                raise ValueError
            self._device_id = unhexlify(fields["device"])
            self._key_number = bytes([fields["number"]])
            self._key = unhexlify(fields["key"])
        except (KeyError, TypeError, ValueError):
            raise ValueError(f"{key_file} is not a key file of this version of ridgeid")
        self._uart = uart
        self._timeout_ms = timeout_ms
        self._session: wire.Session | None = None

    def call(self, command: int) -> "Steps[tuple[int, bytes]]":
        """The reply's code and body.

        Nothing on the wire can extend the deadline, so a match cannot be held back for later.
        """
        deadline = ticks_add(ticks_ms(), self._timeout_ms)
        while True:
            # A call that fails or is cancelled leaves no session behind.
            session, self._session = self._session, None
            try:
                session = session or (yield from self._shake_hands(deadline))
                request = session.request(command)
                reply = yield from self._exchange(request, wire.KIND_REPLY, session.reply, deadline)
            except _SessionLost:  # the reader has restarted, or its owner has used the port
                continue
            self._session = session
            return reply

    def _shake_hands(self, deadline: "Ticks") -> "Steps[wire.Session]":
        hello = self._key_number + os.urandom(NONCE_BYTES)
        challenge = yield from self._exchange(
            wire.frame(wire.KIND_HELLO, hello),
            wire.KIND_CHALLENGE,
            lambda payload: payload if payload.startswith(hello) else None,
            deadline,
        )
        nonce_at = len(hello) + DEVICE_ID_BYTES
        if challenge[len(hello) : nonce_at] != self._device_id:
            raise WrongKey("this key belongs to another reader")
        authentication_key = wire.hmac(self._key, b"authenticate")
        if not wire.is_tagged(authentication_key, challenge):
            raise WrongKey("the reader does not hold this key; it may have been revoked")
        nonce = challenge[nonce_at : nonce_at + NONCE_BYTES]
        yield from self._exchange(
            wire.frame(wire.KIND_PROOF, wire.tag(authentication_key, self._key_number + nonce)),
            wire.KIND_NOTICE,
            lambda payload: payload if payload == bytes([NOTICE_READY]) else None,
            deadline,
        )
        return wire.Session(self._key, nonce)

    def _exchange(
        self, frame: bytes, kind: int, accept: "Callable[[bytes], T | None]", deadline: "Ticks"
    ) -> "Steps[T]":
        """Sends the frame again and again, until `accept` makes something of an answer."""
        parser = wire.Parser()
        resend_at = ticks_ms()
        heard = False
        while ticks_diff(deadline, ticks_ms()) > 0:
            if ticks_diff(ticks_ms(), resend_at) >= 0:
                parser = wire.Parser()
                self._uart.write(frame)
                resend_at = ticks_add(ticks_ms(), _RESEND_MS)
            waiting = min(self._uart.any(), _READ_BYTES)
            if waiting:
                parser.feed(self._uart.read(waiting) or b"")
                heard = True
            while received := parser.take():
                answer = accept(received[1]) if received[0] == kind else None
                if answer is not None:
                    return answer
                if received[0] == wire.KIND_NOTICE and received[1]:
                    resend_at = _heed(received[1][0], resend_at)
            yield 0 if waiting else _POLL_MS
        if heard:
            raise NoDevice("no valid answer from the reader; check the baud rate")
        raise NoDevice("the reader is silent; check its power, wiring and baud rate")


def _heed(notice: int, resend_at: "Ticks") -> "Ticks":
    """When to send again. Anyone can forge a notice, so it can only delay or end a call."""
    if notice == NOTICE_NO_SESSION:
        raise _SessionLost
    if notice == NOTICE_UNPAIRED:
        raise WrongKey("the reader is not paired")
    if notice == NOTICE_FLASH_FAULT:
        raise DeviceFault("the reader's flash has failed")
    if notice == NOTICE_BUSY:
        return ticks_add(ticks_ms(), _RESEND_MS)
    return ticks_ms() if notice == NOTICE_DAMAGED else resend_at
