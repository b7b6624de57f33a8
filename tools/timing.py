"""Times each feature through each interface, on synthetic fingers, and prints a Markdown table.

It needs `tools/setup test`. Run it with .venv/bin/python, on a quiet machine.
"""

import importlib
import json
import os
import platform
import re
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import chdir, contextmanager
from dataclasses import dataclass
from pathlib import Path

import click

ROOT = Path(__file__).resolve().parents[1]
RIDGEID = [sys.executable, "-m", "ridgeid"]
SEED = 7041  # used nowhere else, so nothing was tuned on these fingers
TOUCHES = 16
PROBES = 200
REPEATS = 5  # of what is quick; the median counts
LARGEST_DEVICE = 2000  # fingers
LARGEST_STUDY = 666  # fingers for `evaluate` and `cluster`
TURNAROUND_BYTES = 0.002 * 921_600 / 10  # what a round trip of 2 ms costs at the fast baud rate


@dataclass(frozen=True)
class Size:
    """A suite of so many fingers, in the working folder."""

    fingers: int

    @property
    def suite(self) -> Path:
        return Path(f"suite{self.fingers}")

    @property
    def gallery(self) -> Path:
        return Path(f"gallery{self.fingers}")

    @property
    def probes(self) -> list[Path]:
        return sorted(self.suite.glob("probe/*/*.png"))[:PROBES]

    def __str__(self) -> str:
        return f"{self.fingers:,} fingers"


def row(*cells: object) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def processor() -> str:
    named = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return named[1] if named else platform.machine()


def duration(seconds: float) -> str:
    return f"{seconds * 1000:.1f} ms" if seconds < 0.1 else f"{seconds:.2f} s"


def command(what: str, size: object, line: str, repeats: int = 1) -> None:
    """Times a whole `ridgeid` process. Exit status 1 only says that some touch did not match."""

    def once() -> tuple[float, resource.struct_rusage]:
        with tempfile.TemporaryFile("w+") as log:
            start = time.perf_counter()
            process = subprocess.Popen([*RIDGEID, *line.split()], stdout=log, stderr=log)
            _, status, usage = os.wait4(process.pid, 0)
            wall = time.perf_counter() - start
            process.returncode = os.waitstatus_to_exitcode(status)
            log.seek(0)
            output = log.read()
        if process.returncode not in (0, 1) or "Traceback" in output:
            raise click.ClickException(f"ridgeid {line[:200]}\n{output[-2000:]}")
        return wall, usage

    wall, usage = sorted((once() for _ in range(repeats)), key=lambda run: run[0])[repeats // 2]
    cpu = usage.ru_utime + usage.ru_stime
    row(what, size, duration(wall), duration(cpu), f"{usage.ru_maxrss / 1024:.0f} MB")


def call(what: str, size: object, function: Callable[[], object], repeats: int = REPEATS) -> None:
    def once() -> float:
        start = time.perf_counter()
        function()
        return time.perf_counter() - start

    row(what, size, duration(statistics.median(once() for _ in range(repeats))), "", "")


def host_commands(size: Size) -> None:
    suite, gallery = size.suite, f"--gallery {size.gallery}"
    images = f"{size.fingers * TOUCHES:,} images"
    synth = f"synth {suite} --fingers {size.fingers} --touches {TOUCHES} --probes 1 --seed {SEED}"
    command("`synth`", size, synth)
    command("`enroll`", images, f"enroll {gallery} {suite}/enroll")
    unchecked = f"enroll --gallery spare{size.fingers} --allow-duplicates {suite}/enroll"
    command("`enroll --allow-duplicates`", images, unchecked)
    probes = size.probes
    command("`identify`, one image", size, f"identify {gallery} {probes[0]}", REPEATS)
    many = " ".join(map(str, probes))
    command(f"`identify`, {len(probes)} images", size, f"identify {gallery} {many}")
    command("`list`", size, f"list {gallery}", REPEATS)
    spare = f"--gallery spare{size.fingers}"
    command("`delete`", size, f"delete {probes[0].parent.name} {spare}")
    command("`enroll`, one more finger", size, f"enroll {spare} --finger new {probes[0].parent}")
    command("`reindex`", size, f"reindex {spare}")
    if size.fingers <= LARGEST_STUDY:
        command("`evaluate`", size, f"evaluate {suite}")
        command("`cluster`", size, f"cluster {suite}")


def single_commands(probes: list[Path], training: Path | None) -> None:
    command("`--help`", "", "--help", REPEATS)
    command("`demo`", "", "demo")
    command("`explain`", "two frames", f"explain {probes[0]} {probes[1]} -o why.png", REPEATS)
    for method in ("csm", "tcm"):
        command(f"`locate --method {method}`", "a frame", f"locate {probes[0]} --method {method}")
    if training:
        command("`train`", "the bundled model", "train prints -o trained.model")


@contextmanager
def emulated(state: Path) -> Iterator[str]:
    """The port of the device in this folder."""
    with subprocess.Popen([*RIDGEID, "emulate", state], stdout=subprocess.PIPE) as process:
        try:
            assert process.stdout
            yield json.loads(process.stdout.readline())["port"]
        finally:
            process.terminate()


def serial_commands(size: Size) -> None:
    with emulated(Path(f"device{size.fingers}")) as url:
        port, gallery = f"--port {url}", f"--gallery {size.gallery}"
        command("`pair`", "", f"pair {port}")
        command("`flash`", size, f"flash {gallery} {port}")
        command("`flash`, nothing new", size, f"flash {gallery} {port}")
        command("`identify --port`, one image", size, f"identify {port} {size.probes[0]}", REPEATS)
        command("`list --port`", size, f"list {port}")
        command("`backup`", size, f"backup {port} --gallery backup{size.fingers}")
        command("`sync`", size, f"sync {port} --gallery backup{size.fingers}")
        command("`delete --port`", size, f"delete {size.probes[-1].parent.name} {port}")
        command("`doctor`", size, f"doctor {port}")
        command("`update-firmware`", size, f"update-firmware {port}")


def python_calls(size: Size) -> None:
    import ridgeid
    from ridgeid.images import read_image

    frames = [read_image(path) for path in size.probes]
    touches = sorted(size.suite.glob(f"enroll/{size.probes[0].parent.name}/*"))
    with ridgeid.Gallery(size.gallery) as gallery:
        call("`Identifier(gallery)`", size, lambda: ridgeid.Identifier(gallery))
        identifier, unseen = ridgeid.Identifier(gallery), iter(frames)
        call("`Identifier.identify`", size, lambda: identifier.identify(next(unseen)), len(frames))
    with ridgeid.Gallery(f"spare{size.fingers}") as spare:
        call("`enroll`, one finger", size, lambda: ridgeid.enroll(spare, {"new": touches}), 1)


def line_efficiency(size: Size) -> None:
    from ridgeid import Device, Gallery
    from ridgeid.device import flash, pair

    with emulated(Path(f"empty{size.fingers}")) as port, Gallery(size.gallery) as gallery:
        pair(port)
        with Device.open(port) as device:
            flash(device, gallery)
            traffic = device.line.traffic
        useful = sum(len(finger.template) for finger in gallery.fingers())
    spent = traffic.sent + traffic.received + traffic.round_trips * TURNAROUND_BYTES
    row("`flash`, templates' share of the line", size, f"{useful / spent:.1%}", "", "")


def client_calls(size: Size) -> None:
    """A live touch, from the capture to the answer, through each client."""
    import serial

    from ridgeid import Device

    # The libraries have no types, and the tests own the cable that joins them to an emulator.
    sys.path.append(str(ROOT / "tests"))
    cable_to = importlib.import_module("clients.cable").Cable
    adafruit = importlib.import_module("adafruit_fingerprint").Adafruit_Fingerprint
    pyfingerprint = importlib.import_module("pyfingerprint.pyfingerprint").PyFingerprint

    state = Path(f"device{size.fingers}")
    with emulated(state) as port:
        shutil.copy(size.probes[0], state / "finger.png")
        with Device.open(port) as device:
            call("`Device.identify`, live", size, lambda: expect(device.identify().finger))
            device.add_controller().save("controller.json")
        with cable_to(port) as cable:
            micropython_calls(size, cable.path)
        with Device.open(port) as device:
            device.configure({"protocol": "ef01"})
        with cable_to(port) as cable:
            with serial.Serial(cable.path, 57600, timeout=1) as uart:
                first = adafruit(uart)
                steps = first.get_image, first.image_2_tz, first.finger_search
                call("Adafruit, live", size, lambda: expect(not any(step() for step in steps)))
            second = pyfingerprint(cable.path)

            def search() -> None:
                expect(second.readImage() and second.convertImage())
                expect(second.searchTemplate()[0] >= 0)

            call("pyfingerprint, live", size, search)


def micropython_calls(size: Size, uart: str) -> None:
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

        call("MicroPython `Reader.identify`, live", size, identify)


def expect(matched: object) -> None:
    if not matched:
        raise click.ClickException("an enrolled finger did not match, so its time means nothing")


@click.command(help=__doc__)
@click.option(
    "--fingers",
    "counts",
    type=click.IntRange(2),
    multiple=True,
    default=[20, 666, 6660],
    show_default=True,
    help="A gallery size; repeat it for several.",
)
@click.option(
    "--train",
    type=click.Path(exists=True, resolve_path=True, path_type=Path),
    help="Also time training on these prints.",
)
def main(counts: list[int], train: Path | None) -> None:
    sizes = [Size(count) for count in counts]
    on_device = [size for size in sizes if size.fingers <= LARGEST_DEVICE]
    with tempfile.TemporaryDirectory(prefix="ridgeid-timing-") as folder, chdir(folder):
        os.environ |= {"XDG_CONFIG_HOME": folder, "XDG_CACHE_HOME": folder}
        if train:
            Path("prints").symlink_to(train)
        print(f"{os.cpu_count()} cores, {processor()}, Python {platform.python_version()}.\n")
        row("What", "Size", "Wall", "CPU", "Peak memory")
        row("---", "---", "---:", "---:", "---:")
        # Commands come first, while this process is small: a child's peak includes its parent's.
        for size in sizes:
            host_commands(size)
        single_commands(sizes[0].probes, train)
        for size in on_device:
            serial_commands(size)
        for size in sizes:
            python_calls(size)
        for size in on_device:
            line_efficiency(size)
            client_calls(size)


if __name__ == "__main__":
    main()
