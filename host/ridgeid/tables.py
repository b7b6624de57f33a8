"""Tables: a model and a gallery as a device keeps them in flash, written by the device's own C."""

import mmap
import zlib
from collections.abc import Collection, Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from ridgeid import core
from ridgeid._native import ffi, lib
from ridgeid.errors import RidgeidError
from ridgeid.gallery import Finger, Gallery
from ridgeid.model import Model
from ridgeid.progress import track

FLASH_BYTES = 16 << 20
CAPACITY: int = lib.RID_STORE_FINGERS

CAUSES = {
    lib.RID_STORE_NOT_FOUND: "the tables hold no model",
    lib.RID_STORE_FULL: "the tables are full",
    lib.RID_STORE_EXISTS: "the finger is in the tables already",
    lib.RID_STORE_DELETED: "the finger was deleted",
    lib.RID_STORE_NUMBER_TAKEN: "another finger has that slot",
    lib.RID_STORE_INVALID: "the tables cannot take this: it is malformed or past a limit",
    lib.RID_STORE_DAMAGED: "the data is damaged",
    lib.RID_STORE_FOREIGN: "the tables are truncated, or of another version",
    lib.RID_STORE_FLASH_FAULT: "the flash failed",
}


class TablesError(RidgeidError):
    """A refusal by the store, with its `rid_store_status`."""

    def __init__(self, status: int) -> None:
        super().__init__(CAUSES[status])
        self.status = status


def _check(status: int) -> None:
    if status != lib.RID_STORE_OK:
        raise TablesError(status)


def check_fit(model: Model, fingers: int, capacity: int = CAPACITY) -> None:
    """Refuses a model, or a count of fingers, that a device cannot hold."""
    if fingers > capacity:
        raise RidgeidError(
            f"{fingers:,} fingers do not fit a device", f"it holds at most {capacity:,}"
        )
    if len(model.data) > lib.RID_STORE_BLOB_BYTES:
        raise RidgeidError(
            f"a model of {len(model.data):,} bytes does not fit a device",
            f"the limit is {lib.RID_STORE_BLOB_BYTES:,}",
        )


class Tables:
    """The store in the image of a flash chip, which it changes in place under NOR rules."""

    def __init__(self, image: bytearray | mmap.mmap, start: int = lib.LAYOUT_STORE) -> None:
        self._cells = ffi.from_buffer("uint8_t[]", image, require_writable=True)
        self._memory = ffi.new("rid_store_memory *")
        self._start = start
        self.nor = ffi.new("rid_nor *")
        try:
            self.power_up()
        except TablesError:
            self.close()
            raise

    def power_up(self, cut_at: int = 0, seed: int = 0) -> None:
        """Opens the store afresh. The power fails in flash operation `cut_at`, if that is given."""
        lib.rid_nor_init(self.nor, self._cells, len(self._cells))
        self.nor.cut_at, self.nor.seed = cut_at, seed
        size = max(len(self._cells) - self._start, 0)
        config = ffi.new(
            "rid_store_config *", (ffi.addressof(self.nor, "flash"), self._start, size)
        )
        store = ffi.new("rid_store **")
        status = lib.rid_store_open(store, self._memory, config)
        self.store = store[0]
        _check(lib.RID_STORE_FOREIGN if status == lib.RID_STORE_INVALID else status)

    def close(self) -> None:
        """Lets go of the image. Nothing else may be called afterwards."""
        ffi.release(self._cells)

    def report(self) -> Any:
        """A `rid_store_report`."""
        report = ffi.new("rid_store_report *")
        lib.rid_store_describe(report, self.store)
        return report

    def finger(self, slot: int) -> Finger | None:
        """The finger that the store's own `slot` holds, unless it is damaged."""
        record = ffi.new("rid_record *")
        if lib.rid_store_check(self.store, slot) != lib.RID_STORE_OK:
            return None
        lib.rid_store_get(record, self.store, slot)
        name = ffi.unpack(record.name, record.name_size).decode(errors="replace")
        template = ffi.buffer(record.finger.data, record.finger.size)[:]
        return Finger(name, template, bytes(record.id), record.number)

    def fingers(self) -> list[Finger]:
        gallery = lib.rid_store_gallery(self.store)
        live = int.from_bytes(ffi.buffer(gallery.live, gallery.slots // 8), "little")
        found = (self.finger(slot) for slot in range(live.bit_length()) if live >> slot & 1)
        return [finger for finger in found if finger]

    def deletions(self) -> list[bytes]:
        ids = (lib.rid_store_deletion(self.store, i) for i in range(self.report().deletions))
        return [ffi.buffer(id, lib.RID_STORE_ID_BYTES)[:] for id in ids if id]

    def add(self, finger: Finger, replace: bool = False) -> None:
        name = ffi.from_buffer(finger.name.encode())
        number = lib.RID_STORE_ANY_NUMBER if finger.slot is None else finger.slot
        fields = finger.id, name, len(name), core.native(finger.template), number
        _check(lib.rid_store_add(self.store, ffi.NULL, ffi.new("rid_record *", fields), replace))

    def delete(self, id: bytes) -> None:
        _check(lib.rid_store_delete(self.store, id))

    def blob(self, kind: int) -> bytes:
        size, crc = ffi.new("size_t *"), ffi.new("uint32_t *")
        data = lib.rid_store_blob(size, crc, self.store, kind)
        return ffi.buffer(data, size[0])[:] if data else b""

    def put_blob(self, kind: int, data: bytes) -> None:
        """Replaces the model or the cluster tree. Empty data removes it."""
        if data != self.blob(kind):
            _check(lib.rid_store_blob_begin(self.store, kind, len(data)))
            _check(lib.rid_store_blob_write(self.store, 0, data, len(data)))
            _check(lib.rid_store_blob_commit(self.store, zlib.crc32(data)))

    def settle(self) -> None:
        """Does all the work that a device does in the background."""
        _check(lib.rid_store_catch_up(self.store, core.work()))
        lib.rid_store_settle(self.store, core.work())

    def load(self, model: Model, fingers: Collection[Finger], deleted: Iterable[bytes]) -> None:
        """Adds a gallery to what is here. Deletions win, and a finger keeps its slot if it can."""
        here = {finger.id for finger in self.fingers()}
        known = set(self.deletions())
        deleted = set(deleted)
        new = [f for f in fingers if not (f.id in here or f.id in known or f.id in deleted)]
        check_fit(model, len(here - deleted) + len(new), self.report().capacity)
        for id in sorted(deleted - known):
            self.delete(id)
        self.put_blob(lib.RID_BLOB_MODEL, model.data)
        free = set(range(CAPACITY)) - {finger.slot for finger in self.fingers()}
        placed, unplaced = [], []
        for finger in new:
            if finger.slot in free:
                free.remove(finger.slot)
                placed.append(finger)
            else:
                unplaced.append(Finger(finger.name, finger.template, finger.id))
        for finger in track(placed + unplaced, "Writing tables"):
            self.add(finger)
        self.settle()


def compile_tables(
    model: Model, fingers: Collection[Finger], deleted: Iterable[bytes] = ()
) -> bytearray:
    """The image of a flash chip whose store holds these, and nothing else."""
    image = bytearray(b"\xff") * FLASH_BYTES
    Tables(image).load(model, fingers, deleted)
    return image


@contextmanager
def open_tables(flash: Path) -> Iterator[Tables]:
    """The store in the flash file of an emulated device, which must be switched off."""
    if flash.stat().st_size != FLASH_BYTES:
        raise RidgeidError(f"{flash}: not the image of a 16 MB flash")
    with (
        flash.open("r+b") as file,
        mmap.mmap(file.fileno(), 0) as image,
        closing(Tables(image)) as tables,
    ):
        yield tables


def preload(flash: Path, gallery: Gallery) -> None:
    """Writes a gallery straight into a flash file, whose pairing and other fingers stay."""
    with open_tables(flash) as tables:
        tables.load(gallery.model, gallery.fingers(), gallery.deletions())
