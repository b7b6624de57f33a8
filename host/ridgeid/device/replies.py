"""What a device says of itself, of a finger and of a touch, read from its replies."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from ridgeid._native import ffi, lib
from ridgeid.device import config, wire
from ridgeid.sensors import Sensor

# The core brings numpy with it, which most commands do not need.
if TYPE_CHECKING:
    from ridgeid.core import Outcome


@dataclass(frozen=True)
class Info:
    """What a device says of itself. rid_info in shared/protocol.h explains each field."""

    board: str
    sensor: Sensor
    config: dict[str, str]
    controllers: list[int]
    counts_instructions: bool
    erasing: bool
    firmware: int
    baud: int
    model_id: int
    tree_size: int
    tree_crc: int
    fingers: int
    capacity: int
    damaged: int
    lost: int
    bad_blocks: int
    most_erases: int
    wait_ms: int
    start_work: int


@dataclass(frozen=True)
class Entry:
    """A finger on a device. `damaged` is known only after a check."""

    name: str
    id: bytes
    slot: int
    enrolled_here: bool
    damaged: bool
    crc: int


@dataclass(frozen=True)
class Verdict:
    outcome: Outcome
    finger: str | None  # for a match
    best: str | None  # whatever the threshold
    score: float | None
    instructions: int | None  # on an emulator that counts them
    cycles: int | None  # on any other board
    leaves: list[int]  # of a cluster tree, if one is flashed


def read_info(reply: bytes) -> Info:
    info, _ = wire.unpack("rid_info", reply)
    numbers = [name for name, kind in Info.__annotations__.items() if kind == "int"]
    controllers = range(lib.RID_KEY_FIRST_CONTROLLER, lib.RID_KEY_NUMBERS)
    return Info(
        board=wire.text(ffi.string(info.board)),
        sensor=Sensor.named(wire.text(ffi.string(info.sensor))),
        config=config.decode(info.config),
        controllers=[number for number in controllers if info.keys >> number & 1],
        counts_instructions=bool(info.counts_instructions),
        erasing=bool(info.erasing),
        **{name: getattr(info, name) for name in numbers},
    )


def read_verdict(reply: bytes, owner: bool, counts_instructions: bool) -> Verdict:
    """Only the owner is told a score."""
    from ridgeid.core import Outcome

    verdict, name = wire.unpack("rid_verdict", reply)
    outcome = Outcome[ffi.string(ffi.cast("rid_status", verdict.outcome)).removeprefix("RID_")]
    best = wire.text(name) or None
    work = verdict.work or None
    return Verdict(
        outcome,
        finger=best if outcome == Outcome.MATCH else None,
        best=best,
        score=verdict.score / lib.RID_SCORE_ONE if best and owner else None,
        instructions=work if counts_instructions else None,
        cycles=None if counts_instructions else work,
        leaves=list(verdict.leaves)[: verdict.leaf_count],
    )


def split_entry(data: bytes) -> tuple[Entry, bytes]:
    entry, rest = wire.unpack("rid_listing", data)
    return Entry(
        wire.text(rest[: entry.name_size]),
        bytes(entry.id),
        entry.number,
        enrolled_here=bool(entry.flags & lib.RID_LISTING_ENROLLED_HERE),
        damaged=bool(entry.flags & lib.RID_LISTING_DAMAGED),
        crc=entry.crc,
    ), rest[wire.padded(entry.name_size) :]
