"""A small store to try things on, and an account of what it should hold."""

import hashlib
import os
import struct
import zlib
from collections import Counter
from functools import cache

import numpy as np
from store.samples import model, template

from ridgeid import core
from ridgeid._native import ffi, lib
from ridgeid.gallery import Finger
from ridgeid.model import Model
from ridgeid.tables import Tables

LONG = bool(os.environ.get("RIDGEID_LONG"))  # the full-size runs behind docs/storage.md
SMALL = 2 << 20
BLOCK = lib.RID_STORE_BLOCK
POOL = 16
POSTING = ffi.sizeof("rid_posting")


def finger(index, slot=None):
    """Each has its own id and name, but they share a few templates."""
    id = hashlib.md5(str(index).encode()).digest()
    return Finger(f"finger {index} é", template(index % POOL), id, slot)


class Bench(Tables):
    def __init__(self, fingers=0, size=SMALL):
        self.image = bytearray(b"\xff") * size
        super().__init__(self.image, start=0)
        self.load(model(), [finger(i) for i in range(fingers)], [])

    def set(self, key, value):
        return lib.rid_store_set(self.store, key, value, len(value))

    def setting(self, key):
        value, size = ffi.new("uint8_t **"), ffi.new("size_t *")
        status = lib.rid_store_setting(value, size, self.store, key)
        return ffi.buffer(value[0], size[0])[:] if status == lib.RID_STORE_OK else status

    def step(self, count=1):
        return all(lib.rid_store_step(self.store, core.work()) for _ in range(count))

    def slot(self, finger):
        return lib.rid_store_find_id(self.store, finger.id)

    def state(self):
        """All that an owner can see."""
        return {
            "fingers": set(self.fingers()),
            "deleted": self.deletions(),
            "settings": [self.setting(key) for key in range(8)],
            "blobs": [self.blob(kind) for kind in (lib.RID_BLOB_MODEL, lib.RID_BLOB_TREE)],
        }

    def search(self, view):
        """The status, the best finger's name, its score, and the length of the shortlist."""
        answer = ffi.new("rid_answer *")
        gallery = ffi.new("rid_gallery *", lib.rid_store_gallery(self.store))
        status = lib.rid_search(
            answer, core.native(view), gallery, lib.rid_store_model(self.store), core.work()
        )
        best = self.finger(answer.slot)
        return status, best and best.name, answer.score, answer.shortlisted

    def expected_postings(self):
        data = self.blob(lib.RID_BLOB_MODEL)
        return Counter(
            (word, posting[:8] + struct.pack("<H", slot) + posting[10:])
            for slot, held in ((self.slot(held), held) for held in self.fingers())
            for word, posting in postings_of(held.template, data)
        )

    def served_postings(self, words=range(lib.RID_WORDS)):
        """What a search is given for these words, apart from deleted and damaged fingers'."""
        gallery = lib.rid_store_gallery(self.store)
        run, cursor = ffi.new("rid_posting **"), ffi.new("uint32_t *")
        sound = {self.slot(held) for held in self.fingers()}
        served = Counter()
        for word in words:
            cursor[0] = 0
            while count := gallery.postings(gallery.context, run, cursor, word):
                for i in range(count):
                    if run[0][i].slot in sound:
                        served[word, ffi.buffer(run[0] + i, POSTING)[:]] += 1
        return served

    def blocks(self, kind):
        """The offsets of the claimed blocks of a kind, oldest first, read as the docs say."""
        found = []
        for start in range(3 * lib.RID_STORE_BLOB_BYTES, len(self.image), BLOCK):
            sequence, _, claimed, crc = struct.unpack_from("<IHHI", self.image, start + 20)
            if claimed == kind and crc == zlib.crc32(self.image[start + 20 : start + 28]):
                found.append((sequence, start))
        return [start for _, start in sorted(found)]

    def offset(self, finger):
        """Where a finger's template lies."""
        record = ffi.new("rid_record *")
        assert lib.rid_store_get(record, self.store, self.slot(finger))
        return record.finger.data - self.nor.cells

    def holds_trace_of(self, finger):
        """Whether its name, or any stretch of its template, or one of its postings is anywhere."""
        signs = [posting[:8] for _, posting in postings_of(finger.template, model().data)]
        stretches = [finger.template[i : i + 64] for i in range(0, len(finger.template) - 64, 256)]
        traces = [finger.name.encode(), *signs[::8], *stretches]
        return any(trace in self.image for trace in traces if len(set(trace)) > 5)


@cache
def postings_of(data, model_data):
    """(word, posting) for each of a template's points, straight from the core."""
    filed = np.frombuffer(core.postings(data, Model(model_data)), core.FILED)
    return [(int(entry["word"]), entry["posting"].tobytes()) for entry in filed]
