"""The host's end of the authenticated link: the handshake, and sealed requests."""

import hmac
import secrets
from collections.abc import Callable, Iterable
from typing import Any

from ridgeid._native import ffi, lib
from ridgeid.device import keys, wire
from ridgeid.device.errors import DeviceLost, Unpaired, WrongKey, refusal
from ridgeid.device.keys import Key
from ridgeid.device.line import LONGEST_SECONDS, Line, notice_of, payload_of, plain_frame
from ridgeid.errors import RidgeidError

PHYSICAL_RESET = "a physical reset erases the device, and frees it"


def flash_fault(line: Line) -> RidgeidError:
    return RidgeidError(f"{line.name}: the device's flash is damaged or foreign", PHYSICAL_RESET)


def greet(line: Line, key_number: int) -> Any:
    """The device's rid_challenge, not yet checked."""
    hello = wire.pack(
        "rid_hello", key_number=key_number, nonce=secrets.token_bytes(lib.RID_NONCE_BYTES)
    )

    def accept(frame: Any) -> Any:
        if notice_of(frame) == lib.RID_NOTICE_UNPAIRED:
            raise Unpaired(f"{line.name}: the device is not paired", "run `ridgeid pair`")
        if notice_of(frame) == lib.RID_NOTICE_FLASH_FAULT:
            raise flash_fault(line)
        if frame.header.kind == lib.RID_KIND_CHALLENGE and payload_of(frame).startswith(hello):
            return wire.unpack("rid_challenge", payload_of(frame))[0]
        return None

    return line.find(plain_frame(lib.RID_KIND_HELLO, hello), accept)


class Link:
    """A session. `keys_for` gives the keys worth trying on the device that has an id."""

    key: Key

    def __init__(
        self, line: Line, key_number: int, keys_for: Callable[[bytes], Iterable[Key]]
    ) -> None:
        self.line = line
        self._request = ffi.new("rid_frame *")
        self._handshake = ffi.new("rid_handshake *")
        self._session = ffi.addressof(self._handshake, "session")
        self._connect(key_number, keys_for)

    def call(self, command: int, body: bytes = b"", limit: float = LONGEST_SECONDS) -> bytes:
        """Runs a command once, and gives its reply's body.

        After DeviceLost it may or may not have run. The next call starts a new session.
        """
        if len(body) > lib.RID_BODY_BYTES:
            raise ValueError(f"a body of {len(body)} bytes does not fit a frame")
        if not self._connected:
            self._connect(self.key.number, lambda _: [self.key])
        self._sequence += 1
        ffi.memmove(lib.rid_body(self._request), body, len(body))
        envelope = (self._sequence, command)
        size = lib.rid_seal(self._request, lib.RID_KIND_REQUEST, envelope, len(body), self._session)
        try:
            request = bytes(ffi.buffer(self._request, size))
            code, reply = self.line.exchange(request, self._accept_reply, limit)
        except DeviceLost:
            self.disconnect()
            raise
        if code != lib.RID_REPLY_OK:
            raise refusal(self.line.name, code, reply)
        return reply

    def disconnect(self) -> None:
        self._connected = False

    def set_key(self, number: int, secret: bytes) -> None:
        change = wire.pack("rid_key_change", key_number=number, key=secret)
        self.call(lib.RID_COMMAND_SET_KEY, change)

    def replace_owner_key(self) -> Key:
        key = Key(self.key.device, lib.RID_KEY_OWNER)
        keys.propose(key)
        self.set_key(key.number, key.secret)
        keys.confirm(key)
        if self.key.number == key.number:
            self.key = key
        return key

    def _connect(self, key_number: int, keys_for: Callable[[bytes], Iterable[Key]]) -> None:
        challenge = greet(self.line, key_number)
        device = bytes(challenge.device_id)
        for key in keys_for(device):
            lib.rid_handshake_make(self._handshake, ffi.addressof(challenge), key.secret)
            if hmac.compare_digest(bytes(self._handshake.device_tag), bytes(challenge.tag)):
                break
        else:
            raise WrongKey(
                f"{self.line.name}: wrong key: device {device.hex()} is paired with another owner, "
                "or was swapped",
                "if it is yours, copy its key file here, or use `ridgeid keys recover`",
            )
        proof = plain_frame(lib.RID_KIND_PROOF, bytes(self._handshake.host_tag))
        self.line.exchange(proof, self._accept_ready)
        self.key, self._sequence, self._connected = key, 0, True

    def _accept_ready(self, frame: Any) -> bool | None:
        self._check_session(frame)
        return notice_of(frame) == lib.RID_NOTICE_READY or None

    def _accept_reply(self, frame: Any) -> tuple[int, bytes] | None:
        self._check_session(frame)
        envelope, size = ffi.new("rid_envelope *"), ffi.new("size_t *")
        if (
            frame.header.kind == lib.RID_KIND_REPLY
            and lib.rid_unseal(envelope, size, ffi.addressof(frame), self._session)
            and envelope.sequence == self._sequence
        ):
            return envelope.code, bytes(ffi.buffer(lib.rid_body(ffi.addressof(frame)), size[0]))
        return None

    def _check_session(self, frame: Any) -> None:
        if notice_of(frame) == lib.RID_NOTICE_NO_SESSION:
            raise DeviceLost(
                f"{self.line.name}: the device restarted, or another host took the link",
                "try again",
            )
