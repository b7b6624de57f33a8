"""What a search costs on the emulated device, and whether it answers as the host does."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from statistics import fmean
from tempfile import mkdtemp

import numpy as np
from linkmap import Piece, read_map
from numpy.typing import NDArray
from padding import DEVICE_FINGERS, padded_gallery, padded_size
from table import Table
from tracer import CODE_BYTES, LINE_BYTES, Tracer
from workspace import FPC1011, MAIN, Recipe, Workspace, spread

from ridgeid import conditions, synth
from ridgeid.boards import DEFAULT_BOARD, firmware_path
from ridgeid.device import Device, pair
from ridgeid.emulator import Emulator
from ridgeid.errors import RidgeidError
from ridgeid.gallery import Gallery
from ridgeid.identification import Identifier
from ridgeid.images import Pixels, read_frame
from ridgeid.progress import parallel_map
from ridgeid.tables import preload

PROCESSORS = {DEFAULT_BOARD: "Cortex-M4", "mps2-an386-m0plus": "Cortex-M0+"}
COUNTED, PROFILED = 300, 40  # probes, and as many strangers
TRIAL_DIVISOR = 10
HARD_FRAMES_OF_A_KIND = 3
LISTED_FUNCTIONS = 12


@contextmanager
def device_with(
    workspace: Workspace, path: Path, board: str = DEFAULT_BOARD, qemu_arguments: Sequence[str] = ()
) -> Iterator[tuple[Device, Emulator]]:
    with (
        Gallery(path) as gallery,
        Emulator(mkdtemp(dir=workspace.scratch), gallery.sensor, board, qemu_arguments) as emulator,
    ):
        pair(emulator.port)
        emulator.cut_power()
        preload(emulator.flash, gallery)
        emulator.power_on()
        with Device.open(emulator.port) as device:
            yield device, emulator


def sample(workspace: Workspace, recipe: Recipe, count: int) -> dict[str, list[Pixels]]:
    suite, count = workspace.suite(recipe), count // TRIAL_DIVISOR if workspace.trial else count
    return {
        role: [read_frame(touch.path, recipe.sensor) for touch in spread(touches, count)]
        for role, touches in (("enrolled", suite.probe), ("stranger", suite.stranger))
    }


def instructions(workspace: Workspace) -> Iterator[Table]:
    large = f"{MAIN.sensor.name}, {padded_size(workspace, DEVICE_FINGERS):,} x {MAIN.touches}"
    runs = [
        (workspace.label(MAIN), MAIN, workspace.gallery(MAIN), DEFAULT_BOARD),
        (workspace.label(FPC1011), FPC1011, workspace.gallery(FPC1011), DEFAULT_BOARD),
        (large, MAIN, padded_gallery(workspace, DEVICE_FINGERS), DEFAULT_BOARD),
        (workspace.label(MAIN), MAIN, workspace.gallery(MAIN), "mps2-an386-m0plus"),
    ]
    yield Table(
        "Instructions a search",
        [
            "Gallery",
            "Processor",
            "Enrolled, mean",
            "Stranger, mean",
            "Worst touch",
            "Worst made-up frame",
            "Same answer as the host",
        ],
        list(parallel_map(lambda run: [run[0], *_count(workspace, *run[1:])], runs, "emulating")),
    )


def _count(workspace: Workspace, recipe: Recipe, path: Path, board: str) -> list[str]:
    frames = sample(workspace, recipe, COUNTED)
    rng = np.random.default_rng(0)
    tries = range(HARD_FRAMES_OF_A_KIND)
    frames["made-up"] = [
        *(
            conditions.pattern(kind, recipe.sensor, rng)
            for kind in conditions.PATTERNS
            for _ in tries
        ),
        *(synth.Finger(n).touch(recipe.sensor) for n in range(20)),  # clean, and full of points
        *(conditions.dry(frame, rng) for frame in frames["stranger"][:20]),
    ]
    with Gallery(path) as gallery:
        host = Identifier(gallery)
    counts, same = defaultdict(list), []
    with device_with(workspace, path, board) as (device, _):
        for role, images in frames.items():
            for frame in images:
                verdict, answer = device.identify(frame), host.identify(frame)
                counts[role].append(verdict.instructions or 0)
                same.append(
                    (verdict.outcome, verdict.finger, verdict.best, verdict.score)
                    == (answer.result, answer.finger, answer.best, answer.score)
                )
    costs = [
        fmean(counts["enrolled"]),
        fmean(counts["stranger"]),
        max(counts["enrolled"] + counts["stranger"]),
        max(counts["made-up"]),
    ]
    return [
        PROCESSORS[board],
        *(_millions(cost) for cost in costs),
        f"{sum(same)} of {len(same)}",
    ]


class Profile:
    """Means over the searches of some frames."""

    def __init__(self, device: Device, tracer: Tracer, frames: list[Pixels], model: slice) -> None:
        self.instructions: Counter[Piece] = Counter()
        self.searches, self.stack_bytes = len(frames), 0
        self.counted = 0  # by the firmware itself
        reads = []
        for frame in frames:
            tracer.clear()
            self.counted += device.identify(frame).instructions or 0
            self.instructions.update(tracer.instructions())
            self.stack_bytes = max(self.stack_bytes, tracer.stack_bytes())
            lines = np.array(tracer.flash_read, bool)
            of_model = _bytes_and_reads(lines[model])
            lines[model] = lines[: CODE_BYTES // LINE_BYTES] = False
            reads.append([*_bytes_and_reads(lines), *of_model])
        self.reads = np.mean(reads, axis=0).round().astype(int).tolist()
        if abs(self.instructions.total() / self.counted - 1) > 0.01:
            raise RidgeidError(f"traced {self.instructions.total()} instructions of {self.counted}")


@cache
def profiles(workspace: Workspace) -> dict[str, Profile]:
    """Of enrolled fingers, and of strangers."""
    return trace(workspace, workspace.gallery(MAIN), sample(workspace, MAIN, PROFILED))


def trace(
    workspace: Workspace, gallery: Path, frames: dict[str, list[Pixels]]
) -> dict[str, Profile]:
    tracer = Tracer(workspace.scratch, firmware_pieces())
    with device_with(workspace, gallery, qemu_arguments=tracer.qemu_arguments) as (
        device,
        emulator,
    ):
        start = emulator.flash.read_bytes().rindex(workspace.model.data)
        model = slice(start // LINE_BYTES, (start + len(workspace.model.data)) // LINE_BYTES + 1)
        return {role: Profile(device, tracer, images, model) for role, images in frames.items()}


def firmware_pieces() -> list[Piece]:
    return read_map(firmware_path(DEFAULT_BOARD, MAIN.sensor, "map"))


def profile(workspace: Workspace) -> Iterator[Table]:
    enrolled, stranger = profiles(workspace).values()

    def rows(groups: dict[str, list[Piece]]) -> list[list[str]]:
        costs = {
            name: [
                sum(each.instructions[p] for p in pieces) / each.searches
                for each in (enrolled, stranger)
            ]
            for name, pieces in groups.items()
        }
        dearest = sorted(costs, key=lambda name: -sum(costs[name]))
        return [
            [name, *map(_millions, costs[name])] for name in dearest if max(costs[name]) >= 5000
        ]

    by_source = defaultdict(list)
    for piece in stranger.instructions:
        by_source[f"`{piece.source}.c`" if "ridgeid" in piece.library else "C library"].append(
            piece
        )
    columns = ["Enrolled", "Stranger"]
    yield Table(
        "Instructions by stage",
        ["Source", *columns],
        rows({"All": [*stranger.instructions], **by_source}),
    )
    by_function = {
        f"`{piece.source}.c`, `{piece.name}`": [piece] for piece in stranger.instructions
    }
    yield Table(
        "The dearest functions", ["Function", *columns], rows(by_function)[:LISTED_FUNCTIONS]
    )
    labels = [
        "Index and records: bytes",
        "Index and records: separate reads",
        "Model: bytes",
        "Model: separate reads",
    ]
    yield Table(
        "Flash read by a search",
        [workspace.label(MAIN), *columns],
        list(zip(labels, enrolled.reads, stranger.reads, strict=True)),
    )


def _bytes_and_reads(lines: NDArray[np.bool_]) -> tuple[int, int]:
    """A read is a run of neighbouring lines."""
    return int(lines.sum()) * LINE_BYTES, int(lines[0] + (lines[1:] & ~lines[:-1]).sum())


def _millions(count: float) -> str:
    return f"{count / 1e6:.2f} M"
