"""A gallery's SQLite file: its schema, its transactions, and its faults in plain words."""

import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from ridgeid.errors import RidgeidError

APPLICATION_ID = int.from_bytes(b"RIDG")
VERSION = 1
LOCK_SECONDS = 10

SCHEMA = f"""
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {VERSION};
CREATE TABLE settings (key TEXT PRIMARY KEY, value BLOB NOT NULL, checksum INT NOT NULL) STRICT;
CREATE TABLE fingers (
    number INTEGER PRIMARY KEY, id BLOB NOT NULL UNIQUE, name TEXT NOT NULL, slot INT,
    checksum INT NOT NULL, template BLOB NOT NULL
) STRICT;
CREATE TABLE postings (
    id BLOB PRIMARY KEY REFERENCES fingers (id) ON DELETE CASCADE,
    checksum INT NOT NULL, data BLOB NOT NULL
) STRICT;
CREATE TABLE deletions (id BLOB PRIMARY KEY, checksum INT NOT NULL) STRICT;
CREATE TABLE leavers (id BLOB PRIMARY KEY, checksum INT NOT NULL) STRICT;
"""
PRAGMAS = [
    "page_size = 16384",  # of a new file
    "foreign_keys = ON",
    "secure_delete = ON",  # overwrite a deleted template
    "synchronous = EXTRA",  # or a power cut just after a deletion could undo it
]


class Database:
    """A connection to a file that exists."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with self._explained():
            # Absolute, since SQLite gives names such as ":memory:" and "file:x" other meanings.
            self._db = sqlite3.connect(path.absolute(), LOCK_SECONDS, isolation_level=None)
        try:
            for pragma in PRAGMAS:
                self.query(f"PRAGMA {pragma}")
        except RidgeidError:
            self.close()
            raise

    def close(self) -> None:
        self._db.close()

    def query(self, statement: str, *parameters: object) -> list[Any]:
        with self._explained():
            return self._db.execute(statement, parameters).fetchall()

    def repeat(self, statement: str, rows: Iterable[Sequence[object] | Mapping[str, Any]]) -> None:
        with self._explained():
            self._db.executemany(statement, rows)

    def transaction(self) -> AbstractContextManager[None]:
        return self._within("BEGIN IMMEDIATE")

    def snapshot(self) -> AbstractContextManager[None]:
        return self._within("BEGIN")

    def check(self) -> None:
        """Refuses a file that is foreign, of another version, or damaged."""
        with self.snapshot():
            if self._pragma("application_id") != APPLICATION_ID:
                raise self._foreign()
            if (version := self._pragma("user_version")) != VERSION:
                raise RidgeidError(
                    f"{self.path}: gallery format {version} is not supported", "update ridgeid"
                )
            # SQLite notices missing pages, but reads the missing end of a page as zeros.
            if self.path.stat().st_size % self._pragma("page_size"):
                raise self.damaged("it is truncated")
            # quick_check would pass a wrong index, through which a deletion would find nothing.
            if self._pragma("integrity_check(1)") != "ok":
                raise self.damaged("it is overwritten")

    def damaged(self, how: str) -> RidgeidError:
        hint = "restore a copy, or `ridgeid backup` a device to a new file"
        return RidgeidError(f"{self.path}: the gallery is damaged: {how}", hint)

    def _foreign(self) -> RidgeidError:
        return RidgeidError(f"{self.path}: not a ridgeid gallery")

    def _pragma(self, name: str) -> Any:
        return self.query(f"PRAGMA {name}")[0][0]

    @contextmanager
    def _within(self, begin: str) -> Iterator[None]:
        if self._db.in_transaction:
            yield
            return
        with self._explained(), self._db:
            self._db.execute(begin)
            yield

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.ProgrammingError:
            raise  # the caller used it after closing it, or from another thread
        except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
            # An error without a code is text in the file that does not decode.
            extended = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT)
            match extended & 0xFF:
                case sqlite3.SQLITE_NOTADB:
                    raise self._foreign() from None
                case sqlite3.SQLITE_CORRUPT:
                    raise self.damaged("it is truncated or overwritten") from None
            raise RidgeidError(f"{self.path}: cannot use the gallery: {error}") from None


def is_unwritten(path: Path) -> bool:
    """Absent, or empty as `mktemp` leaves it."""
    return not path.exists() or (path.is_file() and path.stat().st_size == 0)


def create(path: Path, settings: Iterable[tuple[str, bytes, int]]) -> None:
    """Makes the tables in an unwritten file, for its owner alone.

    SQLite does so in place, since it would roll an earlier gallery's journal into a ready file.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    with suppress(FileExistsError):
        path.resolve().touch(0o600, exist_ok=False)
    path.chmod(0o600)
    with closing(Database(path)) as db, db.transaction():
        if is_unwritten(path):  # another process may have been first
            for statement in SCHEMA.split(";"):  # executescript would end the transaction
                db.query(statement)
            db.repeat("INSERT INTO settings VALUES (?, ?, ?)", settings)
