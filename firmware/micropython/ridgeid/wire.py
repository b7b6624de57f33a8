"""Frames and their protection, as docs/protocol.md defines them. Nothing here waits."""

import struct
from binascii import crc32
from hashlib import sha256

from cryptolib import aes

from .errors import WrongVersion

VERSION = 1
MAGIC = b"\xa5\x1d"
HEADER_BYTES = 8
TAG_BYTES = 16
LONGEST_PAYLOAD = 512  # of what a controller is ever sent

KIND_NOTICE = 0
KIND_HELLO = 1
KIND_CHALLENGE = 2
KIND_PROOF = 3
KIND_REQUEST = 5
KIND_REPLY = 6

_AES_ECB = 1


def hmac(key: bytes, message: bytes) -> bytes:
    """HMAC-SHA256 with a key of at most 64 bytes. MicroPython has no module for it built in."""
    block = key + bytes(64 - len(key))
    inner = sha256(bytes(byte ^ 0x36 for byte in block) + message).digest()
    outer: bytes = sha256(bytes(byte ^ 0x5C for byte in block) + inner).digest()
    return outer


def tag(key: bytes, message: bytes) -> bytes:
    return hmac(key, message)[:TAG_BYTES]


def is_tagged(key: bytes, tagged: bytes) -> bool:
    """Does it end with its own tag? Keyed digests are compared, so the time reveals nothing."""
    return hmac(key, tagged[-TAG_BYTES:]) == hmac(key, tag(key, tagged[:-TAG_BYTES]))


def header(kind: int, size: int, version: int = VERSION) -> bytes:
    start = MAGIC + struct.pack("<BBH", version, kind, size)
    return start + struct.pack("<H", crc32(start) & 0xFFFF)


def frame(kind: int, payload: bytes) -> bytes:
    checked = header(kind, len(payload)) + payload
    return checked + struct.pack("<I", crc32(checked))


class Parser:
    """Finds whole, undamaged frames in a stream, and skips everything else."""

    def __init__(self) -> None:
        self._pending = b""

    def feed(self, data: bytes) -> None:
        self._pending += data

    def take(self) -> "tuple[int, bytes] | None":
        """The kind and the payload of the next frame."""
        while len(self._pending) >= HEADER_BYTES:
            data = self._pending
            version, kind, size = struct.unpack_from("<BBH", data, len(MAGIC))
            end = HEADER_BYTES + size
            if size <= LONGEST_PAYLOAD and data.startswith(header(kind, size, version)):
                if len(data) < end + 4:
                    break
                if struct.unpack_from("<I", data, end)[0] == crc32(data[:end]):
                    self._pending = data[end + 4 :]
                    if version != VERSION:
                        raise WrongVersion(f"the reader speaks version {version}, not {VERSION}")
                    return kind, data[HEADER_BYTES:end]
            self._pending = data[1:]
        return None


class Session:
    """The keys that one handshake gave, and the count of its requests."""

    def __init__(self, key: bytes, device_nonce: bytes) -> None:
        secret = hmac(hmac(key, b"session"), device_nonce)
        self._encryption_key = hmac(secret, b"encrypt")[:16]
        self._tag_key = hmac(secret, b"tag")
        self._sequence = 0

    def request(self, command: int) -> bytes:
        """The next request, as a frame."""
        self._sequence += 1
        payload = self._numbered() + self._crypt(KIND_REQUEST, struct.pack("<I", command))
        tagged = header(KIND_REQUEST, len(payload) + TAG_BYTES) + payload
        return frame(KIND_REQUEST, payload + tag(self._tag_key, tagged))

    def reply(self, payload: bytes) -> "tuple[int, bytes] | None":
        """The code and the body, if this is the device's own reply to the latest request."""
        tagged = header(KIND_REPLY, len(payload)) + payload
        if not (payload.startswith(self._numbered()) and is_tagged(self._tag_key, tagged)):
            return None
        plain = self._crypt(KIND_REPLY, payload[4:-TAG_BYTES])
        return struct.unpack_from("<I", plain)[0], plain[4:]

    def _numbered(self) -> bytes:
        return struct.pack("<I", self._sequence)

    def _crypt(self, kind: int, data: bytes) -> bytes:
        """AES in counter mode, which most builds of cryptolib leave out."""
        start = struct.pack("<III", kind, self._sequence, 0)
        counters = b"".join(start + struct.pack(">I", n) for n in range(len(data) // 16 + 1))
        stream = aes(self._encryption_key, _AES_ECB).encrypt(counters)
        return bytes(data[i] ^ stream[i] for i in range(len(data)))
