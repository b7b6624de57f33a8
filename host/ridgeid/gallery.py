"""The gallery: an SQLite file of enrolled fingers, with their sensor and their model."""

from __future__ import annotations

import hashlib
import json
import secrets
import unicodedata
import zlib
from collections.abc import Iterable
from contextlib import AbstractContextManager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Self

from ridgeid import database
from ridgeid.errors import RidgeidError
from ridgeid.limits import MAX_FINGERS, check_count, check_name
from ridgeid.progress import parallel_map
from ridgeid.sensors import DEFAULT_SENSOR, Sensor

# The core brings numpy with it, which listing and deleting do not need.
if TYPE_CHECKING:
    from ridgeid.model import Model

ID_BYTES = 16


@dataclass(frozen=True)
class Finger:
    """One enrolment. Its id follows it to every device and backup, and is never used again."""

    name: str
    template: bytes = field(repr=False)
    id: bytes = field(default_factory=lambda: secrets.token_bytes(ID_BYTES))
    slot: int | None = None  # its number on a device, by which 0xEF01 clients know it

    @property
    def checksum(self) -> int:
        return zlib.crc32(self.template, zlib.crc32(self.id + f"{self.slot}:{self.name}".encode()))


class Gallery:
    """A gallery file, which only its owner can read. Each change is atomic and durable."""

    def __init__(self, path: Path | str) -> None:
        """Opens a gallery that exists."""
        self.path = Path(path)
        if not self.path.is_file():
            raise RidgeidError(f"{path}: no such gallery", "`ridgeid enroll` makes one")
        self._db = database.Database(self.path)
        try:
            self._db.check()
        except RidgeidError:
            self.close()
            raise

    @classmethod
    def create(
        cls, path: Path | str, sensor: Sensor | str | None = None, model: Model | None = None
    ) -> Self:
        """Opens a gallery, or makes one: by default, for fpc1020 and with the bundled model.

        One that exists moves to `model`. It refuses another `sensor`, unless it is empty.
        """
        from ridgeid.model import Model

        path = Path(path)
        sensor = Sensor.named(sensor) if isinstance(sensor, str) else sensor
        if database.is_unwritten(path):
            profile, data = _profile(sensor or DEFAULT_SENSOR), (model or Model.bundled()).data
            database.create(path, [_setting_row("sensor", profile), _setting_row("model", data)])
        gallery = cls(path)
        try:
            if sensor and sensor != gallery.sensor:
                gallery._change_sensor(sensor)
            if model and not gallery.uses(model):
                gallery.move_to(model)
        except BaseException:
            gallery.close()
            raise
        return gallery

    def close(self) -> None:
        self._db.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __len__(self) -> int:
        return int(self._db.query("SELECT count(*) FROM fingers")[0][0])

    @property
    def sensor(self) -> Sensor:
        return Sensor(**json.loads(self._setting("sensor")))

    @property
    def model(self) -> Model:
        from ridgeid.model import Model

        return Model(self._setting("model"), f"the model in {self.path}")

    def names(self) -> list[str]:
        return sorted(name for name, _, _ in self.entries())

    def entries(self) -> list[tuple[str, bytes, int | None]]:
        """Each finger's name, id and slot, even if its template is damaged."""
        return self._db.query("SELECT name, id, slot FROM fingers")

    def ids_of(self, name: str) -> list[bytes]:
        """The fingers of this name: one, unless it was enrolled at several devices."""
        key = name_key(name)
        ids = [id for stored, id, _ in self.entries() if name_key(stored) == key]
        if not ids:
            raise RidgeidError(f"{self.path}: no finger named {name!r}", "see `ridgeid list`")
        return ids

    def fingers(self) -> list[Finger]:
        """Every finger, oldest first. A damaged one is an error that names it."""
        fingers = []
        for checksum, *fields in self._db.query(
            "SELECT checksum, name, template, id, slot FROM fingers ORDER BY rowid"
        ):
            finger = Finger(*fields)
            if finger.checksum != checksum:
                raise RidgeidError(
                    f"{self.path}: the record of {finger.name!r} is damaged",
                    "delete that finger, and enrol it again",
                )
            fingers.append(finger)
        return fingers

    def postings(self, fingers: Iterable[Finger]) -> list[bytes]:
        """Their index entries under the gallery's model. Lost or stale ones are made again."""
        from ridgeid import core

        model = self.model
        cached = {
            id: data
            for id, checksum, data in self._db.query("SELECT id, checksum, data FROM postings")
            if checksum == _postings_checksum(id, data, model)
        }
        return [cached.get(each.id) or core.postings(each.template, model) for each in fingers]

    def deletions(self) -> set[bytes]:
        """The id of every finger that was deleted or replaced, here or on a synced device."""
        return self._marks("deletions")

    def leavers(self, names: Iterable[str]) -> set[str]:
        """Those of the names that were deleted from this gallery, and are still out."""
        gone = self._marks("leavers") - {_name_id(name) for name in self.names()}
        return {name for name in names if _name_id(name) in gone}

    def add(self, fingers: Iterable[Finger]) -> list[Finger]:
        """Stores fingers, or updates those of the same id, and returns them.

        A deletion wins: a finger whose id is marked is passed over.
        """
        with self.transaction():
            deleted = self.deletions()
            added = [finger for finger in fingers if finger.id not in deleted]
            for finger in added:
                check_name(finger.name)
            self._db.repeat(
                "INSERT INTO fingers (id, name, slot, checksum, template) "
                "VALUES (:id, :name, :slot, :checksum, :template) ON CONFLICT (id) DO UPDATE "
                "SET name = :name, slot = :slot, checksum = :checksum, template = :template",
                (vars(finger) | {"checksum": finger.checksum} for finger in added),
            )
            check_count(len(self), MAX_FINGERS, "fingers in one gallery")
            self._index(added)
        return added

    def delete(self, name: str) -> None:
        """Erases every finger of this name."""
        with self.transaction():
            self.mark_deleted(self.ids_of(name))

    def mark_deleted(self, ids: Iterable[bytes]) -> None:
        """Erases these fingers if they are here, and keeps them out for good."""
        with self.transaction():
            for id in ids:
                self._mark("deletions", id)
                erased = self._db.query("DELETE FROM fingers WHERE id = ? RETURNING name", id)
                for (name,) in erased:
                    self._mark("leavers", _name_id(name))

    def uses(self, model: Model) -> bool:
        """By its bytes: the old model need not open for the fingers to leave it."""
        return model.data == self._setting("model")

    def move_to(self, model: Model) -> None:
        """Indexes every finger under another model. No image is needed."""
        with self.transaction():
            self._put_setting("model", model.data)
            self._index(self.fingers())

    def transaction(self) -> AbstractContextManager[None]:
        """Makes several changes one: all of them last, or none."""
        return self._db.transaction()

    def snapshot(self) -> AbstractContextManager[None]:
        """Makes several reads one: no other process changes the gallery between them."""
        return self._db.snapshot()

    def _mark(self, table: str, id: bytes) -> None:
        self._db.query(f"REPLACE INTO {table} VALUES (?, ?)", id, zlib.crc32(id))

    def _marks(self, table: str) -> set[bytes]:
        marks = self._db.query(f"SELECT id, checksum FROM {table}")
        if any(zlib.crc32(id) != checksum for id, checksum in marks):
            raise self._db.damaged("a deletion mark fails its checksum")
        return {id for id, _ in marks}

    def _index(self, fingers: list[Finger]) -> None:
        from ridgeid import core

        model = self.model

        def row(finger: Finger) -> tuple[bytes, int, bytes]:
            data = core.postings(finger.template, model)
            return finger.id, _postings_checksum(finger.id, data, model), data

        rows = parallel_map(row, fingers, "indexing", "finger")
        self._db.repeat("REPLACE INTO postings VALUES (?, ?, ?)", rows)

    def _change_sensor(self, sensor: Sensor) -> None:
        with self.transaction():
            if len(self):
                raise RidgeidError(
                    f"{self.path}: the gallery is for {self.sensor.name}, not {sensor.name}",
                    f"use --sensor {self.sensor.name}, or another gallery",
                )
            self._put_setting("sensor", _profile(sensor))

    def _setting(self, key: str) -> bytes:
        rows = self._db.query("SELECT value, checksum FROM settings WHERE key = ?", key)
        if not rows or zlib.crc32(rows[0][0]) != rows[0][1]:
            raise self._db.damaged(f"its {key} fails its checksum")
        return bytes(rows[0][0])

    def _put_setting(self, key: str, value: bytes) -> None:
        self._db.query("REPLACE INTO settings VALUES (?, ?, ?)", *_setting_row(key, value))


def name_key(name: str) -> str:
    """What names are compared by: keyboards compose accents, and macOS folders decompose them."""
    return unicodedata.normalize("NFC", name)


def _name_id(name: str) -> bytes:
    """Recognises a leaver's name without keeping it."""
    return hashlib.sha256(name_key(name).encode()).digest()


def _setting_row(key: str, value: bytes) -> tuple[str, bytes, int]:
    return key, value, zlib.crc32(value)


def _profile(sensor: Sensor) -> bytes:
    return json.dumps(asdict(sensor)).encode()


def _postings_checksum(id: bytes, data: bytes, model: Model) -> int:
    return zlib.crc32(data, zlib.crc32(id, model.id))
