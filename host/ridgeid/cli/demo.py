"""`demo`: the whole job, as the commands that a user would type."""

import contextlib
import os
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import click

from ridgeid.cli import options
from ridgeid.errors import RidgeidError
from ridgeid.sensors import Sensor

PEOPLE = ["ada", "bram", "chen", "dara", "emil", "femi"]
TOUCHES = 8


@click.command()
@options.sensor()
@click.option(
    "--keep",
    type=click.Path(file_okay=False, path_type=Path),
    help="Work in this new folder, and leave the images and the gallery there.",
)
@options.as_json()
def demo(sensor: Sensor, keep: Path | None, as_json: bool) -> None:
    """Enrol, flash and identify, with no prints or hardware."""
    from ridgeid.emulator import Emulator
    from ridgeid.images import write_image
    from ridgeid.synth import Finger, write_enrolments

    people = {name: Finger(number) for number, name in enumerate(PEOPLE)}
    visitor = PEOPLE[0]
    say, run = partial(_say, as_json), partial(_run, as_json)
    with _workplace(keep), Emulator(Path("device").resolve(), sensor) as emulator:
        port = f"--port {emulator.port}"

        say(f"{len(people)} synthetic fingers, with {TOUCHES} touches of each ({sensor.name})")
        write_enrolments(Path("people"), people, sensor, TOUCHES)
        run(f"enroll --gallery door.db --sensor {sensor.name} people")

        say("New presses at any angle, and a stranger's, on this computer")
        Path("touches").mkdir()
        for number, (name, finger) in enumerate(people.items()):
            write_image(f"touches/{name}.png", finger.touch(sensor, degrees=60 * number))
        write_image("stranger.png", Finger(len(people)).touch(sensor))
        run("identify --gallery door.db touches")
        run("identify --gallery door.db stranger.png", expect=1)

        say("The same on the firmware, in an emulated Cortex-M4")
        run(f"pair {port}")
        run(f"flash --gallery door.db {port}")
        run(f"identify {port} touches")
        run(f"identify {port} stranger.png", expect=1)

        say(f"{visitor} touches the device's sensor, is deleted, and touches it again")
        emulator.touch(people[visitor].touch(sensor, press=1))
        run(f"identify {port}")
        run(f"delete {visitor} {port}")
        run(f"identify {port}", expect=1)


def _say(as_json: bool, text: str) -> None:
    click.secho(f"\n# {text}", dim=True, err=as_json)


def _run(as_json: bool, line: str, expect: int = 0) -> None:
    line += " --json" * as_json
    click.secho(f"$ ridgeid {line}", bold=True, err=as_json)
    ridgeid = click.get_current_context().find_root().command
    try:
        ridgeid.main(line.split(), "ridgeid")
    except SystemExit as stop:
        if stop.code not in (0, 1):
            raise  # the command has said why
        if stop.code != expect:
            raise RidgeidError(f"`ridgeid {line}` did not give the expected result") from None


@contextlib.contextmanager
def _workplace(keep: Path | None) -> Iterator[None]:
    """An empty folder to work in, apart from the user's own keys and defaults."""
    with tempfile.TemporaryDirectory(prefix="ridgeid-demo-") as temporary:
        folder = (keep or Path(temporary)).resolve()
        folder.mkdir(parents=True, exist_ok=True)
        if any(folder.iterdir()):
            raise RidgeidError(f"{keep} is not empty", "name a new folder")
        saved = dict(os.environ)
        for name in [name for name in saved if name.startswith("RIDGEID_")]:
            del os.environ[name]
        os.environ["XDG_CONFIG_HOME"] = str(folder / "config")
        try:
            with contextlib.chdir(folder):
                yield
        finally:
            del os.environ["XDG_CONFIG_HOME"]
            os.environ.update(saved)
