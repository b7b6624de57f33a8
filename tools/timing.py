"""Times each feature through each interface, on synthetic fingers, and prints Markdown tables.

It needs `tools/setup test`. Run it with .venv/bin/python, on a quiet machine.
"""

import importlib
import json
import os
import platform
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import chdir, contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import click

ROOT = Path(__file__).resolve().parents[1]
RIDGEID = [sys.executable, "-m", "ridgeid"]
SEED = 7041  # used nowhere else, so nothing was tuned on these fingers
TOUCHES = 16
PROBES = 200
REPEATS = 5  # of what is quick; the median counts
SMALL, USUAL, TENFOLD = 20, 666, 6660  # fingers
LARGEST_DEVICE = 2000
TURNAROUND_BYTES = 0.002 * 921_600 / 10  # what a round trip of 2 ms costs at the fast baud rate

Row = tuple[str, str]  # what was timed, and its figures
Table = dict[str, dict[str, str]]  # by row, then column


@dataclass(frozen=True)
class Size:
    """So many fingers. What a row needs of them is made on first use, and not timed."""

    fingers: int

    def synth(self, folder: Path) -> str:
        counts = f"--fingers {self.fingers} --touches {TOUCHES} --probes 1"
        return f"synth {folder} {counts} --seed {SEED}"

    @cached_property
    def suite(self) -> Path:
        suite = Path("cache", f"suite{self.fingers}")
        if not (suite / "touches.csv").exists():  # it is written last
            click.echo(f"making a suite of {self.fingers:,} fingers, once", err=True)
            shutil.rmtree(suite, ignore_errors=True)
            run(self.synth(suite))
        return suite

    @cached_property
    def probes(self) -> list[Path]:
        return sorted(self.suite.glob("probe/*/*.png"))[:PROBES]

    @property
    def enroll(self) -> str:
        return f"enroll --gallery gallery{self.fingers} {self.suite}/enroll"

    @property
    def gallery(self) -> Path:
        gallery = Path(f"gallery{self.fingers}")
        if not gallery.exists():
            run(self.enroll)
        return gallery

    @cached_property
    def door_gallery(self) -> Path:
        """As many of the fingers as a door takes."""
        gallery = Path(f"door{self.fingers}")
        with ProcessPoolExecutor(1) as child:  # to keep this process small
            child.submit(copy_fingers, self.gallery, gallery, LARGEST_DEVICE).result()
        return gallery

    def spare_gallery(self) -> Path:
        return Path(shutil.copy(self.gallery, "spare"))


def copy_fingers(source: Path, destination: Path, most: int) -> None:
    from ridgeid import Gallery

    with Gallery(source) as old, Gallery.create(destination) as new:
        new.add(old.fingers()[:most])


def duration(seconds: float) -> str:
    if seconds < 0.1:
        return f"{seconds * 1000:.1f} ms"
    return f"{seconds:.2f} s" if seconds < 10 else f"{seconds:.0f} s"


def run(line: str) -> tuple[float, float, int]:
    """A whole `ridgeid` process: its wall and CPU seconds, and its peak memory in KB."""
    with tempfile.TemporaryFile("w+") as log:
        start = time.perf_counter()
        process = subprocess.Popen([*RIDGEID, *line.split()], stdout=log, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode not in (0, 1):  # 1 only says that some touch did not match
            log.seek(0)
            raise click.ClickException(f"ridgeid {line[:200]}\n{log.read()[-2000:]}")
    return wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss


def command(line: str, repeats: int = 1) -> str:
    wall, cpu, memory = sorted(run(line) for _ in range(repeats))[repeats // 2]
    return f"{duration(wall)} ({duration(cpu)}), {memory / 1024:.0f} MB"


def call(function: Callable[[], object], repeats: int = REPEATS) -> str:
    def once() -> float:
        start = time.perf_counter()
        function()
        return time.perf_counter() - start

    return duration(statistics.median(once() for _ in range(repeats)))


def single_commands(size: Size) -> Iterator[Row]:
    first, second, *_ = size.probes
    yield "`--help`", command("--help", REPEATS)
    yield "`demo`", command("demo")
    yield "`explain`, two frames", command(f"explain {first} {second} -o why.png", REPEATS)
    for method in ("csm", "tcm"):
        yield f"`locate --method {method}`, a frame", command(f"locate {first} --method {method}")


def enrolment(size: Size) -> Iterator[Row]:
    yield "`enroll`", command(size.enroll)


def unchecked_enrolment(size: Size) -> Iterator[Row]:
    line = f"enroll --gallery unchecked{size.fingers} --allow-duplicates {size.suite}/enroll"
    yield "`enroll --allow-duplicates`", command(line)


def gallery_commands(size: Size) -> Iterator[Row]:
    gallery, probes = f"--gallery {size.spare_gallery()}", size.probes
    many = " ".join(str(probes[number % len(probes)]) for number in range(PROBES))
    name = probes[0].parent.name
    yield "`identify`, one image", command(f"identify {gallery} {probes[0]}", REPEATS)
    yield f"`identify`, {PROBES} images", command(f"identify {gallery} {many}")
    yield "`list`", command(f"list {gallery}", REPEATS)
    yield "`delete`", command(f"delete {name} {gallery}")
    one_more = f"enroll {gallery} --finger new {size.suite}/enroll/{name}"
    yield "`enroll`, one more finger", command(one_more)
    yield "`reindex`", command(f"reindex {gallery}")


def synthesis(size: Size) -> Iterator[Row]:
    yield "`synth`", command(size.synth(Path("synthetic")))
    shutil.rmtree("synthetic")


def evaluation(size: Size) -> Iterator[Row]:
    yield "`evaluate`", command(f"evaluate {size.suite}")


def clustering(size: Size) -> Iterator[Row]:
    yield "`cluster`", command(f"cluster {size.suite}")


def training(_: Size) -> Iterator[Row]:
    yield "`train`", command("train prints -o cache/trained.model")


@contextmanager
def emulated(*arguments: Path | str) -> Iterator[str]:
    """The port of a device that runs under `ridgeid emulate`."""
    with subprocess.Popen([*RIDGEID, "emulate", *arguments], stdout=subprocess.PIPE) as process:
        try:
            assert process.stdout
            yield json.loads(process.stdout.readline())["port"]
        finally:
            process.terminate()


def serial_commands(size: Size) -> Iterator[Row]:
    gallery, backup = f"--gallery {size.door_gallery}", f"--gallery backup{size.fingers}"
    with emulated(Path(f"device{size.fingers}")) as url:
        port = f"--port {url}"
        yield "`pair`", command(f"pair {port}")
        yield "`flash`", command(f"flash {gallery} {port}")
        yield "`flash`, nothing new", command(f"flash {gallery} {port}")
        yield "`identify`, one image", command(f"identify {port} {size.probes[0]}", REPEATS)
        yield "`list`", command(f"list {port}")
        yield "`backup`", command(f"backup {port} {backup}")
        yield "`sync`", command(f"sync {port} {backup}")
        yield "`delete`", command(f"delete {size.probes[-1].parent.name} {port}")
        yield "`doctor`", command(f"doctor {port}")
        yield "`update-firmware`", command(f"update-firmware {port}")


def python_calls(size: Size) -> Iterator[Row]:
    import ridgeid
    from ridgeid.images import read_image

    frames, name = [read_image(path) for path in size.probes], size.probes[0].parent.name
    touches = {"new": sorted(size.suite.glob(f"enroll/{name}/*"))}
    with ridgeid.Gallery(size.spare_gallery()) as gallery:
        yield "`Identifier(gallery)`", call(lambda: ridgeid.Identifier(gallery))
        identifier, unseen = ridgeid.Identifier(gallery), iter(frames)
        yield "`Identifier.identify`", call(lambda: identifier.identify(next(unseen)), len(frames))
        gallery.delete(name)
        yield "`ridgeid.enroll`, one finger", call(lambda: ridgeid.enroll(gallery, touches), 1)


def line_efficiency(size: Size) -> Iterator[Row]:
    from ridgeid import Device, Gallery
    from ridgeid.device import flash, pair

    with emulated(Path(f"empty{size.fingers}")) as port, Gallery(size.door_gallery) as gallery:
        pair(port)
        with Device.open(port) as device:
            flash(device, gallery)
            traffic = device.line.traffic
        useful = sum(len(finger.template) for finger in gallery.fingers())
    spent = traffic.sent + traffic.received + traffic.round_trips * TURNAROUND_BYTES
    yield "`flash`, templates' share of the line", f"{useful / spent:.1%}"


def client_calls(size: Size) -> Iterator[Row]:
    """A live touch, from the capture to the answer, through each client."""
    import serial

    from ridgeid import Device

    # The libraries have no types, and the tests own the cable that joins them to an emulator.
    sys.path.append(str(ROOT / "tests"))
    cable_to = importlib.import_module("clients.cable").Cable
    adafruit = importlib.import_module("adafruit_fingerprint").Adafruit_Fingerprint
    pyfingerprint = importlib.import_module("pyfingerprint.pyfingerprint").PyFingerprint

    state = Path(f"loaded{size.fingers}")
    with emulated(state, "--gallery", size.door_gallery) as port:
        shutil.copy(size.probes[0], state / "finger.png")
        with Device.open(port) as device:
            yield "`Device.identify`, live", call(lambda: expect(device.identify().finger))
            device.add_controller().save("controller.json")
        with cable_to(port) as cable:
            yield "MicroPython `Reader.identify`, live", micropython_call(cable.path)
        with Device.open(port) as device:
            device.configure({"protocol": "ef01"})
        with cable_to(port) as cable:
            with serial.Serial(cable.path, 57600, timeout=1) as uart:
                first = adafruit(uart)
                steps = first.get_image, first.image_2_tz, first.finger_search
                yield "Adafruit, live", call(lambda: expect(not any(step() for step in steps)))
            second = pyfingerprint(cable.path)

            def search() -> None:
                expect(second.readImage() and second.convertImage())
                expect(second.searchTemplate()[0] >= 0)

            yield "pyfingerprint, live", call(search)


def micropython_call(uart: str) -> str:
    board = ROOT / "tests/clients/controller"
    folders = f"{ROOT / 'firmware/micropython'}:{board}:.frozen"
    with subprocess.Popen(
        [ROOT / "build/micropython/bin/micropython", board / "console.py"],
        env=os.environ | {"UART": uart, "MICROPYPATH": folders},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as process:

        def identify() -> None:
            assert process.stdin and process.stdout
            print("reader.identify()", file=process.stdin, flush=True)
            expect("'match'" in process.stdout.readline())

        return call(identify)


def expect(matched: object) -> None:
    if not matched:
        raise click.ClickException("an enrolled finger did not match, so its time means nothing")


SINGLE, HOST, DEVICE, TRAINING = "Single commands", "On the host", "With a device", "Training"

# Each part: its rows, its table, and its sizes unless --fingers gives others. Commands come first,
# while this process is small, since a child's peak memory includes its parent's.
PARTS: dict[str, tuple[Callable[[Size], Iterator[Row]], str, list[int]]] = {
    "single": (single_commands, SINGLE, [SMALL]),
    "enroll": (enrolment, HOST, [SMALL, USUAL, TENFOLD]),
    "unchecked": (unchecked_enrolment, HOST, [SMALL, USUAL]),
    "gallery": (gallery_commands, HOST, [SMALL, USUAL, TENFOLD]),
    "synth": (synthesis, HOST, [SMALL, USUAL]),
    "evaluate": (evaluation, HOST, [SMALL, USUAL]),
    "cluster": (clustering, HOST, [SMALL, USUAL]),
    "train": (training, TRAINING, [SMALL]),
    "serial": (serial_commands, DEVICE, [SMALL, USUAL, TENFOLD]),
    "python": (python_calls, HOST, [SMALL, USUAL, TENFOLD]),
    "clients": (client_calls, DEVICE, [SMALL, USUAL, TENFOLD]),
    "line": (line_efficiency, DEVICE, [SMALL, USUAL]),
}


def measure(parts: list[str], counts: list[int]) -> dict[str, Table]:
    tables: dict[str, Table] = defaultdict(lambda: defaultdict(dict))
    sizes = {count: Size(count) for count in (SMALL, USUAL, TENFOLD, *counts)}
    for part in parts:
        rows, title, defaults = PARTS[part]
        sized = title in (HOST, DEVICE)
        for count in counts if counts and sized else defaults:
            fingers = min(count, LARGEST_DEVICE) if title == DEVICE else count
            column = f"{fingers:,} fingers" if sized else "Whole process"
            for what, figures in rows(sizes[count]):
                click.echo(f"{title}, {what}, {column}: {figures}", err=True)
                tables[title][what][column] = figures
    return tables


def section(title: str, table: Table) -> str:
    named = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    machine = f"{os.cpu_count()} cores, {named[1] if named else platform.machine()}"
    columns = list({column: None for cells in table.values() for column in cells})
    rows = [["", *columns], ["---", *["---:"] * len(columns)]]
    rows += [[what, *(cells.get(each, "") for each in columns)] for what, cells in table.items()]
    body = "".join(f"| {' | '.join(cells)} |\n" for cells in rows)
    return f"## {title}\n\n{machine}, Python {platform.python_version()}.\n\n{body}"


def rewrite(page: Path, sections: dict[str, str]) -> None:
    """Replaces these sections of a Markdown page, or adds them."""
    parts = re.split(r"\n(?=## )", page.read_text(encoding="utf-8"))
    old = {part.partition("\n")[0].removeprefix("## "): part for part in parts}
    page.write_text("\n".join((old | sections).values()), encoding="utf-8")


PATH = click.Path(resolve_path=True, path_type=Path)
EXISTING = click.Path(exists=True, resolve_path=True, path_type=Path)


@click.command(help=__doc__)
@click.option("--only", type=click.Choice(PARTS), multiple=True, help="A part; repeat for several.")
@click.option("--fingers", type=click.IntRange(2), multiple=True, help="A size; likewise.")
@click.option("--train", type=EXISTING, help="Also time training on these prints.")
@click.option("--cache", type=PATH, default=ROOT / "build/timing", help="Keeps the inputs.")
@click.option("--write", type=EXISTING, help="Also replace the measured tables in this page.")
def main(
    only: list[str], fingers: list[int], train: Path | None, cache: Path, write: Path | None
) -> None:
    if "train" in only and not train:
        raise click.UsageError("training needs --train PRINTS")
    parts = [part for part in PARTS if (train if part == "train" else part in (only or PARTS))]
    cache.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="ridgeid-timing-") as folder, chdir(folder):
        os.environ |= {"XDG_CONFIG_HOME": folder, "XDG_CACHE_HOME": folder}
        Path("cache").symlink_to(cache)
        if train:
            Path("prints").symlink_to(train)
        tables = measure(parts, sorted({*fingers}))
    sections = {title: section(title, table) for title, table in tables.items()}
    click.echo("\n".join(sections.values()), nl=False)
    if write:
        rewrite(write, sections)


if __name__ == "__main__":
    main()
