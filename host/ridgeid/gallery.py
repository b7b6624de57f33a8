"""The gallery: an SQLite file of enrolled fingers, with their sensor and their model."""

from __future__ import annotations

import json
import secrets
import sqlite3
import unicodedata
import zlib
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from ridgeid.errors import RidgeidError
from ridgeid.files import write_private
from ridgeid.limits import MAX_FINGERS, check_count, check_name
from ridgeid.progress import parallel_map
from ridgeid.sensors import DEFAULT_SENSOR, Sensor

# The core brings numpy with it, which listing and deleting do not need.
if TYPE_CHECKING:
    from ridgeid.model import Model

APPLICATION_ID = int.from_bytes(b"RIDG")
VERSION = 1
ID_BYTES = 16
LOCK_SECONDS = 10

SCHEMA = f"""
PRAGMA page_size = 16384;
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {VERSION};
CREATE TABLE settings (key TEXT PRIMARY KEY, value BLOB NOT NULL, checksum INT NOT NULL) STRICT;
CREATE TABLE fingers (
    id BLOB PRIMARY KEY, name TEXT NOT NULL, slot INT, checksum INT NOT NULL, template BLOB NOT NULL
) STRICT;
CREATE TABLE postings (
    id BLOB PRIMARY KEY REFERENCES fingers ON DELETE CASCADE,
    checksum INT NOT NULL, data BLOB NOT NULL
) STRICT;
CREATE TABLE deletions (id BLOB PRIMARY KEY, checksum INT NOT NULL) STRICT;
"""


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
        with self._explained():
            self._db = sqlite3.connect(self.path, timeout=LOCK_SECONDS, isolation_level=None)
        try:
            self._check_format()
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
        if _is_unwritten(path):
            _write_empty(path.resolve(), sensor or DEFAULT_SENSOR, model or Model.bundled())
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
        return int(self._query("SELECT count(*) FROM fingers")[0][0])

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
        return self._query("SELECT name, id, slot FROM fingers")

    def ids_of(self, name: str) -> list[bytes]:
        """The fingers of this name: one, unless it was enrolled at several devices."""
        ids = [id for stored, id, _ in self.entries() if name_key(stored) == name_key(name)]
        if not ids:
            raise RidgeidError(f"{self.path}: no finger named {name!r}", "see `ridgeid list`")
        return ids

    def fingers(self) -> list[Finger]:
        """Every finger, oldest first. A damaged one is an error that names it."""
        fingers = []
        for checksum, *fields in self._query(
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
            for id, checksum, data in self._query("SELECT id, checksum, data FROM postings")
            if checksum == _postings_checksum(id, data, model)
        }
        return [cached.get(each.id) or core.postings(each.template, model) for each in fingers]

    def deletions(self) -> set[bytes]:
        """The id of every finger that was deleted or replaced, here or on a synced device."""
        marks = self._query("SELECT id, checksum FROM deletions")
        if any(zlib.crc32(id) != checksum for id, checksum in marks):
            raise self._damaged("a deletion mark fails its checksum")
        return {id for id, _ in marks}

    def add(self, fingers: Iterable[Finger]) -> list[Finger]:
        """Stores fingers, or updates those of the same id, and returns them.

        A deletion wins: a finger whose id is marked is passed over.
        """
        with self.transaction():
            deleted = self.deletions()
            added = [finger for finger in fingers if finger.id not in deleted]
            for finger in added:
                check_name(finger.name)
            self._db.executemany(
                "INSERT INTO fingers VALUES (?1, ?2, ?3, ?4, ?5) ON CONFLICT (id) "
                "DO UPDATE SET name = ?2, slot = ?3, checksum = ?4, template = ?5",
                ((each.id, each.name, each.slot, each.checksum, each.template) for each in added),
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
                self._db.execute("DELETE FROM fingers WHERE id = ?", [id])
                self._db.execute("REPLACE INTO deletions VALUES (?, ?)", [id, zlib.crc32(id)])

    def uses(self, model: Model) -> bool:
        """By its bytes: the old model need not open for the fingers to leave it."""
        return model.data == self._setting("model")

    def move_to(self, model: Model) -> None:
        """Indexes every finger under another model. No image is needed."""
        with self.transaction():
            _put_setting(self._db, "model", model.data)
            self._index(self.fingers())

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Makes several changes one: all of them last, or none."""
        if self._db.in_transaction:
            yield
            return
        with self._explained(), self._db:
            self._db.execute("BEGIN IMMEDIATE")
            yield

    def _index(self, fingers: list[Finger]) -> None:
        from ridgeid import core

        model = self.model

        def row(finger: Finger) -> tuple[bytes, int, bytes]:
            data = core.postings(finger.template, model)
            return finger.id, _postings_checksum(finger.id, data, model), data

        rows = parallel_map(row, fingers, "indexing", "finger")
        self._db.executemany("REPLACE INTO postings VALUES (?, ?, ?)", rows)

    def _change_sensor(self, sensor: Sensor) -> None:
        with self.transaction():
            if len(self):
                raise RidgeidError(
                    f"{self.path}: the gallery is for {self.sensor.name}, not {sensor.name}",
                    f"use --sensor {self.sensor.name}, or another gallery",
                )
            _put_setting(self._db, "sensor", _profile(sensor))

    def _check_format(self) -> None:
        if self._pragma("application_id") != APPLICATION_ID:
            raise self._foreign()
        if (version := self._pragma("user_version")) != VERSION:
            raise RidgeidError(
                f"{self.path}: gallery format {version} is not supported", "update ridgeid"
            )
        # SQLite notices missing pages, but reads the missing end of a page as zeros.
        if self.path.stat().st_size % self._pragma("page_size"):
            raise self._damaged("it is truncated")
        if self._query("PRAGMA quick_check(1)") != [("ok",)]:
            raise self._damaged("it is overwritten")
        self._query("PRAGMA foreign_keys = ON")
        self._query("PRAGMA secure_delete = ON")  # overwrite a deleted template

    def _setting(self, key: str) -> bytes:
        rows = self._query("SELECT value, checksum FROM settings WHERE key = ?", key)
        if not rows or zlib.crc32(rows[0][0]) != rows[0][1]:
            raise self._damaged(f"its {key} fails its checksum")
        return bytes(rows[0][0])

    def _pragma(self, name: str) -> int:
        return int(self._query(f"PRAGMA {name}")[0][0])

    def _query(self, statement: str, *parameters: object) -> list[Any]:
        with self._explained():
            return self._db.execute(statement, parameters).fetchall()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.ProgrammingError:
            raise  # the caller used it after closing it, or from another thread
        except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
            # An error without a code is text in the file that does not decode.
            code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT)
            if code == sqlite3.SQLITE_NOTADB:
                raise self._foreign() from None
            if code == sqlite3.SQLITE_CORRUPT:
                raise self._damaged("it is truncated or overwritten") from None
            raise RidgeidError(f"{self.path}: cannot use the gallery: {error}") from None

    def _foreign(self) -> RidgeidError:
        return RidgeidError(f"{self.path}: not a ridgeid gallery")

    def _damaged(self, how: str) -> RidgeidError:
        hint = "restore a copy, or `ridgeid backup` a device to a new file"
        return RidgeidError(f"{self.path}: the gallery is damaged: {how}", hint)


def name_key(name: str) -> str:
    """What names are compared by: keyboards compose accents, and macOS folders decompose them."""
    return unicodedata.normalize("NFC", name)


def _write_empty(path: Path, sensor: Sensor, model: Model) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(":memory:", isolation_level=None)) as db:
        db.executescript(SCHEMA)
        _put_setting(db, "sensor", _profile(sensor))
        _put_setting(db, "model", model.data)
        content = db.serialize()
    if _is_unwritten(path):  # another process may have been first
        write_private(path, content)


def _is_unwritten(path: Path) -> bool:
    """Absent, or empty as `mktemp` leaves it."""
    return not path.exists() or (path.is_file() and path.stat().st_size == 0)


def _put_setting(db: sqlite3.Connection, key: str, value: bytes) -> None:
    db.execute("REPLACE INTO settings VALUES (?, ?, ?)", [key, value, zlib.crc32(value)])


def _profile(sensor: Sensor) -> bytes:
    return json.dumps(asdict(sensor)).encode()


def _postings_checksum(id: bytes, data: bytes, model: Model) -> int:
    return zlib.crc32(data, zlib.crc32(id, model.id))
