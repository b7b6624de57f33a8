"""A device, as its owner uses it."""

from __future__ import annotations

import time
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, Self

from ridgeid._native import lib
from ridgeid.device import config, enrolment, keys, ports, replies, wire
from ridgeid.device.enrolment import Feedback
from ridgeid.device.errors import Slowed
from ridgeid.device.keys import Key
from ridgeid.device.line import Line
from ridgeid.device.link import Link
from ridgeid.device.replies import Entry, Info, Verdict
from ridgeid.errors import RidgeidError
from ridgeid.gallery import Finger, name_key
from ridgeid.progress import meter
from ridgeid.sensors import Sensor

# Most commands do not need numpy.
if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

FAST_BAUD = 921600
SWITCH_SECONDS = 0.01  # for the device to change its rate
VERDICT_SECONDS = 10.0  # a match that was held back for longer is not believed
PIECE_BYTES = lib.RID_BODY_BYTES - 4  # after an offset
ID_BYTES = lib.RID_FINGER_ID_BYTES


class Device:
    """An authenticated session with a device. Use it from one thread at a time."""

    def __init__(self, line: Line, baud: int | None = None, key: Key | None = None) -> None:
        if key:
            self._link = Link(line, key.number, lambda _: [key])
        else:
            self._link = Link(line, lib.RID_KEY_OWNER, keys.owner_keys)
            keys.confirm(self.key)
        self.line = line
        self._fast_baud = baud or (None if ports.is_socket(line.name) else FAST_BAUD)
        self._hardware: tuple[Sensor, bool] | None = None

    @classmethod
    def open(cls, port: Any = None, baud: int | None = None, key: Key | None = None) -> Self:
        """Connects to a port or URL, by default the only USB serial port.

        `baud` is the rate for long transfers. With `key`, only that key's device is accepted;
        without it, any that this computer owns.
        """
        line = Line(port)
        try:
            return cls(line, baud, key)
        except BaseException:
            line.close()
            raise

    def close(self) -> None:
        self.line.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def call(self, command: int, body: bytes = b"") -> bytes:
        """Runs any command of shared/protocol.h, and gives its reply's body."""
        return self._link.call(command, body)

    def disconnect(self) -> None:
        """The next call looks for the device again, and starts a new session."""
        self._link.disconnect()

    @contextmanager
    def fast(self) -> Iterator[None]:
        """Raises the baud rate for a transfer. If that fails, both ends fall back."""
        if not self._fast_baud or self.line.baud != self.line.resting_baud:
            yield
            return
        self._switch(self._fast_baud)
        self.call(lib.RID_COMMAND_INFO)
        if self.line.baud != self._fast_baud:
            self._fast_baud = None
        yield  # after a failure, the device falls back by itself
        if self.line.baud != self.line.resting_baud:
            self._switch(0)

    def _switch(self, baud: int) -> None:
        self.call(lib.RID_COMMAND_SET_BAUD, wire.word(baud))
        self.line.set_baud(baud or self.line.resting_baud)
        time.sleep(SWITCH_SECONDS)

    # State

    @property
    def info(self) -> Info:
        """Asked afresh each time."""
        return replies.read_info(self.call(lib.RID_COMMAND_INFO))

    @property
    def sensor(self) -> Sensor:
        return self._describe_hardware()[0]

    def _describe_hardware(self) -> tuple[Sensor, bool]:
        if self._hardware is None:
            info = self.info
            self._hardware = info.sensor, info.counts_instructions
        return self._hardware

    @property
    def config(self) -> dict[str, str]:
        return self.info.config

    def configure(self, changes: Mapping[str, str]) -> None:
        """Such as {"protocol": "ef01"}. All of the changes are made, or none."""
        self.call(lib.RID_COMMAND_SET_CONFIG, config.encode(self.config | dict(changes)))
        self.disconnect()  # the next call finds the rate at which it now rests

    # Touches

    def identify(self, frame: NDArray[np.uint8] | None = None, wait: float = 0.0) -> Verdict:
        """Searches for a frame, or else for the finger on the sensor.

        It waits up to `wait` seconds for a usable touch, and for the end of a slow-down.
        """
        if frame is not None:
            self.write_frame(frame)
            return self._verdict(self.call(lib.RID_COMMAND_IDENTIFY))
        if not wait >= 0:
            raise RidgeidError(f"cannot wait for {wait} s")
        deadline = time.monotonic() + wait
        while True:
            try:
                reply = self._link.call(lib.RID_COMMAND_TOUCH, limit=VERDICT_SECONDS)
            except Slowed as slowed:
                if time.monotonic() + slowed.seconds > deadline:
                    raise
                time.sleep(slowed.seconds)
                continue
            judged = reply[0] in (lib.RID_MATCH, lib.RID_NO_MATCH)
            if judged or time.monotonic() >= deadline:
                return self._verdict(reply)
            time.sleep(enrolment.POLL_SECONDS)

    def _verdict(self, reply: bytes) -> Verdict:
        owner = self.key.number == lib.RID_KEY_OWNER
        return replies.read_verdict(reply, owner, owner and self._describe_hardware()[1])

    def write_frame(self, frame: NDArray[np.uint8]) -> None:
        sensor = self.sensor
        if frame.shape != sensor.shape or frame.dtype != "uint8":
            raise RidgeidError(
                f"the frame is {'x'.join(map(str, frame.shape[::-1]))} of {frame.dtype}, but the "
                f"device's {sensor.name} gives {sensor.width}x{sensor.height} of uint8"
            )
        with self.fast():
            self.write_pieces(lib.RID_COMMAND_WRITE_FRAME, frame.tobytes(), "frame")

    def read_frame(self) -> NDArray[np.uint8]:
        """The frame that the device last captured or was sent."""
        import numpy as np

        sensor = self.sensor
        offsets = range(0, sensor.width * sensor.height, lib.RID_BODY_BYTES)
        with self.fast():
            pieces = [self.call(lib.RID_COMMAND_READ_FRAME, wire.word(at)) for at in offsets]
        return np.frombuffer(bytearray().join(pieces), np.uint8).reshape(sensor.shape)

    def enroll(
        self,
        name: str,
        on_feedback: Callable[[Feedback], object] | None = None,
        allow_duplicates: bool = False,
        touches: int = enrolment.TOUCHES,
        patience: float = enrolment.PATIENCE_SECONDS,
    ) -> Entry:
        """Enrols from the sensor. After `patience` seconds with no new touch, nothing is kept."""
        reply = enrolment.run(self._link, name, on_feedback, allow_duplicates, touches, patience)
        return replies.split_entry(reply)[0]

    # Fingers

    def fingers(self, check: bool = False) -> list[Entry]:
        """By slot. With `check`, the device reads each in full."""
        entries = []
        for page in self._pages(lib.RID_COMMAND_CHECK if check else lib.RID_COMMAND_LIST):
            while page:
                entry, page = replies.split_entry(page)
                entries.append(entry)
        return sorted(entries, key=lambda entry: entry.slot)

    def check(self) -> list[Entry]:
        """The fingers whose records are damaged. They never match."""
        return [entry for entry in self.fingers(check=True) if entry.damaged]

    def get(self, id: bytes) -> Finger:
        entry, template = replies.split_entry(self.call(lib.RID_COMMAND_GET, id))
        return Finger(entry.name, template, entry.id, entry.slot)

    def put(self, finger: Finger) -> None:
        """Stores a finger, in its slot if that is free."""
        name = finger.name.encode()
        in_range = finger.slot in range(lib.RID_STORE_FINGERS)
        number = finger.slot if in_range else lib.RID_STORE_ANY_NUMBER
        entry = wire.pack("rid_listing", id=finger.id, number=number, name_size=len(name))
        body = entry + name.ljust(wire.padded(len(name)), b"\0") + finger.template
        self.call(lib.RID_COMMAND_PUT, body)

    def delete(self, name: str) -> None:
        """Deletes every finger of this name, for good."""
        ids = [entry.id for entry in self.fingers() if name_key(entry.name) == name_key(name)]
        if not ids:
            raise RidgeidError(f"{self.line.name}: no finger named {name!r}", "see `ridgeid list`")
        self.mark_deleted(ids)

    def mark_deleted(self, ids: Iterable[bytes]) -> None:
        data, step = b"".join(ids), lib.RID_BODY_BYTES // ID_BYTES * ID_BYTES
        for start in range(0, len(data), step):
            self.call(lib.RID_COMMAND_DELETE, data[start : start + step])

    def deletions(self) -> set[bytes]:
        data = b"".join(self._pages(lib.RID_COMMAND_DELETIONS))
        return {data[start : start + ID_BYTES] for start in range(0, len(data), ID_BYTES)}

    def settle(self, fully: bool = True) -> None:
        """Waits for the background work: all of it, or until every finger is indexed."""
        before = None
        with meter("indexing on the device", None, "finger") as advance:
            while True:
                reply = self.call(lib.RID_COMMAND_SETTLE, bytes([fully]))
                backlog, _ = wire.unpack("rid_backlog", reply)
                advance((before or backlog.waiting) - backlog.waiting)
                before = backlog.waiting
                if not backlog.more:
                    return

    def _pages(self, command: int) -> Iterator[bytes]:
        cursor = end = wire.word(0)
        while True:
            reply = self.call(command, cursor)
            cursor = reply[: len(end)]
            yield reply[len(end) :]
            if cursor == end:
                return

    # The model and the cluster tree

    def write_blob(self, blob: int, data: bytes) -> None:
        """The old one stays in use until the new one is whole. No data removes it."""
        place = wire.pack("rid_blob_offset", blob=blob, offset=len(data))
        with self.fast():
            self.call(lib.RID_COMMAND_BLOB_BEGIN, place)
            label = "model" if blob == lib.RID_BLOB_MODEL else "tree"
            self.write_pieces(lib.RID_COMMAND_BLOB_WRITE, data, label)
            self.call(lib.RID_COMMAND_BLOB_COMMIT, wire.word(zlib.crc32(data)))

    def read_blob(self, blob: int) -> bytes:
        data = b""
        with self.fast():
            while piece := self.call(
                lib.RID_COMMAND_BLOB_READ, wire.pack("rid_blob_offset", blob=blob, offset=len(data))
            ):
                data += piece
        return data

    def ensure_model(self) -> None:
        """Sends the bundled model to a device that has none."""
        if not self.info.model_id:
            from ridgeid.model import Model

            self.write_blob(lib.RID_BLOB_MODEL, Model.bundled().data)

    def write_pieces(self, command: int, data: bytes, label: str) -> None:
        """Sends data through a command whose body is an offset and some bytes."""
        with meter(label, len(data), "B") as advance:
            for offset in range(0, len(data), PIECE_BYTES):
                piece = data[offset : offset + PIECE_BYTES]
                self.call(command, wire.word(offset) + piece)
                advance(len(piece))

    # Keys

    @property
    def key(self) -> Key:
        return self._link.key

    def rotate_key(self) -> Key:
        """Replaces the owner's key, here and on the device. Controllers keep theirs."""
        return self._link.replace_owner_key()

    def new_recovery_code(self) -> str:
        """The old code stops working."""
        code = keys.new_recovery_code()
        self._link.set_key(lib.RID_KEY_RECOVERY, keys.recovery_secret(code))
        return code

    def add_controller(self) -> Key:
        """A new key that can only ask about live touches."""
        free = set(range(lib.RID_KEY_FIRST_CONTROLLER, lib.RID_KEY_NUMBERS)) - set(
            self.info.controllers
        )
        if not free:
            raise RidgeidError("every controller key is in use", "see `ridgeid keys revoke`")
        key = Key(self.key.device, min(free))
        self._link.set_key(key.number, key.secret)
        return key

    def revoke_controller(self, number: int) -> None:
        if number not in self.info.controllers:
            raise RidgeidError(f"no controller has key {number}", "see `ridgeid keys list`")
        self._link.set_key(number, bytes(lib.RID_KEY_BYTES))
