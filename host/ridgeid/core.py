"""The C core, for Python. Every call releases the GIL, so threads use every core."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ridgeid._native import ffi, lib
from ridgeid.errors import RidgeidError
from ridgeid.model import Model
from ridgeid.sensors import Sensor

DPI: int = lib.RID_DPI  # of templates
POSTING = np.dtype([("signs", "u1", 8), ("slot", "<u2"), ("place", "<u2", 2)])
FILED = np.dtype([("word", "<u2"), ("posting", POSTING)])  # what `postings` gives
_FAULTS = {
    lib.RID_BAD_SENSOR: "the frame is too small or too large for the core",
    lib.RID_BAD_TEMPLATE: "a template is damaged, or of an unknown version",
    lib.RID_NO_MEMORY: "the core ran out of work memory",
}
_thread = threading.local()


class Outcome(StrEnum):
    MATCH = "match"
    NO_MATCH = "no-match"
    POOR_IMAGE = "poor-image"
    NO_FINGER = "no-finger"


_OUTCOMES = {getattr(lib, f"RID_{outcome.name}"): outcome for outcome in Outcome}


@dataclass(frozen=True)
class Comparison:
    matched: bool
    score: float | None  # None if the two could not be aligned at all
    part: int  # of the template
    overlap: float  # the share of the view that lies on that part
    pose: NDArray[np.float64]  # 2x3, from the view's pixels to the part's


@dataclass(frozen=True)
class Answer:
    outcome: Outcome
    slot: int | None  # the best candidate, whatever the threshold
    score: float | None
    shortlist: list[int]  # the slot of each part that the index chose, best first


def work(size: int = lib.RID_WORK_BYTES) -> tuple[Any, int]:
    """This thread's work memory, as a rid_work. By default it is as large as a device's."""
    if len(getattr(_thread, "memory", ())) < size:
        _thread.memory = ffi.new("uint8_t[]", size)
    return _thread.memory, size


def native(template: bytes) -> tuple[Any, int]:
    """As a rid_template."""
    return ffi.from_buffer("uint8_t[]", template), len(template)


def checked(status: int) -> int:
    if status < 0:
        raise RidgeidError(_FAULTS[status])
    return status


def extract(frame: NDArray[np.uint8], sensor: Sensor) -> bytes | Outcome:
    """The view of a frame, or why it has none."""
    if frame.shape != sensor.shape or frame.dtype != np.uint8:
        raise RidgeidError(f"a frame of {sensor.name} is {sensor.width}x{sensor.height} bytes")
    view, size = ffi.new("uint8_t[]", lib.RID_VIEW_BYTES), ffi.new("size_t *")
    profile = [sensor.width, sensor.height, sensor.dpi, sensor.bright_ridges]
    pixels = ffi.from_buffer("uint8_t[]", np.ascontiguousarray(frame))
    status = checked(lib.rid_extract(view, size, pixels, ffi.new("rid_sensor *", profile), work()))
    return bytes(ffi.buffer(view, size[0])) if status == lib.RID_OK else _OUTCOMES[status]


def merge(views: Sequence[bytes], model: Model) -> bytes:
    """One template from views of one finger."""
    finger, size = ffi.new("uint8_t[]", lib.RID_TEMPLATE_BYTES), ffi.new("size_t *")
    inputs = [native(view) for view in views]
    extra = max(sum(map(parts, views)) - lib.RID_MERGE_VIEWS, 0) * lib.RID_VIEW_BYTES
    memory = work(lib.RID_WORK_BYTES + extra)
    checked(lib.rid_merge(finger, size, inputs, len(inputs), model.native, memory))
    return bytes(ffi.buffer(finger, size[0]))


def compare(view: bytes, template: bytes, model: Model) -> Comparison:
    """One view against one finger."""
    found = ffi.new("rid_comparison *")
    status = checked(lib.rid_compare(found, native(view), native(template), model.native, work()))
    pose = np.array(list(found.pose)).reshape(2, 3) / 2**16
    matched = status == lib.RID_MATCH
    return Comparison(matched, _score(found.score), found.part, found.overlap / 100, pose)


def postings(template: bytes, model: Model) -> bytes:
    """A template's entries for an Index. They hold for as long as the model's id does."""
    found = np.empty(lib.RID_FINGER_POSTINGS, POSTING)
    words, count = np.empty(len(found), np.uint16), ffi.new("size_t *")
    outputs = ffi.from_buffer("rid_posting[]", found), ffi.from_buffer("uint16_t[]", words)
    checked(lib.rid_index(*outputs, count, native(template), 0, model.native, work()))
    filed = np.empty(count[0], FILED)
    filed["word"], filed["posting"] = words[: count[0]], found[: count[0]]
    return filed.tobytes()


def parts(template: bytes) -> int:
    return int(lib.rid_template_parts(native(template)))


def threshold(fingers: int) -> float:
    """The lowest score that is a match among this many fingers."""
    return float(lib.rid_threshold(fingers) / lib.RID_SCORE_ONE)


def _score(fixed: int) -> float | None:
    return None if fixed == lib.RID_NO_SCORE else float(fixed / lib.RID_SCORE_ONE)


class Index:
    """Fingers to search. A finger's slot is its place in the lists."""

    def __init__(self, model: Model, templates: Sequence[bytes], filed: Sequence[bytes]) -> None:
        if len(templates) > lib.RID_NO_SLOT:
            raise RidgeidError(f"an index holds at most {lib.RID_NO_SLOT} fingers")
        self.model = model
        entries = np.frombuffer(bytearray().join(filed), FILED)
        counts = [len(entry) // FILED.itemsize for entry in filed]
        entries["posting"]["slot"] = np.repeat(np.arange(len(filed)), counts)
        by_word = np.argsort(entries["word"], kind="stable")
        # As opaque records, which numpy moves far faster than it does fields.
        opaque = entries.view([("word", "<u2"), ("posting", f"V{POSTING.itemsize}")])["posting"]
        sizes = np.bincount(entries["word"], minlength=lib.RID_WORDS)
        self._arrays = [
            ffi.from_buffer("rid_posting[]", opaque[by_word]),
            _starts(sizes),
            ffi.from_buffer("uint8_t[]", b"".join(templates)),
            _starts([len(template) for template in templates]),
        ]
        self._flat = ffi.new("rid_flat *", [*self._arrays, len(templates)])
        self._all = self.gallery(np.ones(len(templates), bool))

    def gallery(self, among: NDArray[np.bool_]) -> tuple[Any, Any]:
        """A rid_gallery of the slots in a mask, and the memory that must outlive it."""
        if among.shape != (self._flat.slots,):
            raise ValueError("the mask must have an entry for each slot")
        live = ffi.from_buffer("uint8_t[]", np.packbits(among, bitorder="little"))
        gallery = lib.rid_flat_gallery(self._flat, live, int(np.count_nonzero(among)))
        return ffi.new("rid_gallery *", gallery), live

    def search(self, view: bytes, among: NDArray[np.bool_] | None = None) -> Answer:
        """Whose finger is this? `among` limits the search to a mask of slots."""
        gallery, _live = self._all if among is None else self.gallery(among)
        found = ffi.new("rid_answer *")
        status = checked(lib.rid_search(found, native(view), gallery, self.model.native, work()))
        slot = None if found.slot == lib.RID_NO_SLOT else found.slot
        shortlist = ffi.unpack(found.shortlist, found.shortlisted)
        return Answer(_OUTCOMES[status], slot, _score(found.score), shortlist)


def _starts(sizes: Sequence[int] | NDArray[np.intp]) -> Any:
    return ffi.from_buffer("uint32_t[]", np.append(0, np.cumsum(sizes)).astype(np.uint32))
