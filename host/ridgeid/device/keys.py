"""Key files, and recovery codes."""

import base64
import hashlib
import hmac
import json
import os
import secrets
import textwrap
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from ridgeid._native import lib
from ridgeid.errors import RidgeidError
from ridgeid.files import write_private

VERSION = 1
LARGEST_FILE = 4096  # bytes
CODE_BYTES, CHECK_BYTES = 18, 2  # together, 32 characters of base32
LOOKALIKES = str.maketrans("018", "OIB", "- ")


@dataclass(frozen=True)
class Key:
    """One device's secret for one role. Number 0 is the owner's, and 2 and up are controllers'."""

    device: bytes
    number: int
    secret: bytes = field(
        default_factory=lambda: secrets.token_bytes(lib.RID_KEY_BYTES), repr=False
    )

    @classmethod
    def load(cls, path: Path | str) -> Self:
        with Path(path).open("rb") as file:
            if os.name == "posix" and os.fstat(file.fileno()).st_mode & 0o077:
                raise RidgeidError(f"{path}: others can read this key", "run `chmod 600` on it")
            content = file.read(LARGEST_FILE)
        try:
            fields = json.loads(content)
            if fields["version"] != VERSION:
                raise RidgeidError(f"{path}: a key file of another version", "update ridgeid")
            device, secret = bytes.fromhex(fields["device"]), bytes.fromhex(fields["key"])
            if fields["number"] in range(lib.RID_KEY_NUMBERS) and len(secret) == lib.RID_KEY_BYTES:
                return cls(device, int(fields["number"]), secret)
        except (ValueError, KeyError, TypeError, RecursionError):
            pass
        raise RidgeidError(f"{path}: not a key file", "restore it, or use `ridgeid keys recover`")

    def save(self, path: Path | str) -> None:
        fields = {"device": self.device.hex(), "number": self.number, "key": self.secret.hex()}
        write_private(Path(path), json.dumps({"version": VERSION} | fields).encode() + b"\n")


def key_path(device: bytes, suffix: str = ".key") -> Path:
    """Where this computer keeps its owner's key for a device."""
    config = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
    return config / "ridgeid" / "keys" / f"{device.hex()}{suffix}"


def owner_keys(device: bytes) -> list[Key]:
    """A proposed key counts too: the device may have taken it just before the link broke."""
    paths = [key_path(device, ".new"), key_path(device)]
    return [Key.load(path) for path in paths if path.exists()]


def propose(key: Key) -> None:
    """Keeps an owner's key before the device gets it, so that no break can lock the owner out."""
    key_path(key.device).parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    key.save(key_path(key.device, ".new"))


def confirm(key: Key) -> None:
    """Makes this the device's key file, if it was the proposed one."""
    proposed = key_path(key.device, ".new")
    if proposed.exists() and Key.load(proposed) == key:
        proposed.replace(key_path(key.device))


def new_recovery_code() -> str:
    secret = secrets.token_bytes(CODE_BYTES)
    return "-".join(textwrap.wrap(base64.b32encode(secret + _check(secret)).decode(), 4))


def recovery_secret(code: str) -> bytes:
    """The key that a recovery code stands for, however it was typed."""
    try:
        data = base64.b32decode(code.strip().upper().translate(LOOKALIKES))
    except ValueError:
        data = b""
    if data[CODE_BYTES:] != _check(data[:CODE_BYTES]):
        raise RidgeidError("the recovery code is mistyped", "it has 8 groups of 4 characters")
    return hmac.digest(data[:CODE_BYTES], b"recovery", "sha256")


def _check(secret: bytes) -> bytes:
    return hashlib.sha256(secret).digest()[:CHECK_BYTES]
