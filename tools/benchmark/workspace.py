"""The suites and galleries that the sections share. Each is made when it is first needed."""

import json
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from ridgeid.errors import RidgeidError
from ridgeid.gallery import Gallery
from ridgeid.identification import Identifier
from ridgeid.model import Model
from ridgeid.sensors import SENSORS, Sensor
from ridgeid.suite import Suite, SuiteTouch, read_suite

TRIAL_FINGERS = 64  # the training prints give no more without padding
MIN_ENROLLED = 0.97  # of a suite's fingers, or the run does not count

Answer = dict[str, Any]

_read_once = cache(read_suite)


@dataclass(frozen=True)
class Recipe:
    """How to cut a suite."""

    sensor: Sensor = SENSORS["fpc1020"]
    fingers: int = 666
    touches: int = 16
    rough: bool = False
    scale: float = 1.0  # of the fingers


MAIN = Recipe()
FPC1011 = Recipe(SENSORS["fpc1011"], touches=4)


@dataclass(frozen=True, eq=False)
class Workspace:
    data: Path
    cache: Path  # what depends on no model
    scratch: Path  # what lasts for one run
    model: Model
    trial: bool

    @cached_property
    def model_file(self) -> Path:
        self.model.save(self.scratch / "model")
        return self.scratch / "model"

    def fingers(self, recipe: Recipe) -> int:
        return min(recipe.fingers, TRIAL_FINGERS) if self.trial else recipe.fingers

    def label(self, recipe: Recipe) -> str:
        size = f"{recipe.sensor.name}, {self.fingers(recipe)} x {recipe.touches}"
        return size + ", rough" * recipe.rough + f", scale {recipe.scale}" * (recipe.scale != 1)

    def name(self, recipe: Recipe) -> str:
        return "train-" * self.trial + self.label(recipe).replace(", ", "-").replace(" ", "")

    def suite(self, recipe: Recipe) -> Suite:
        folder = self.cache / self.name(recipe)
        if not folder.exists():
            prints = self._prints("train" if self.trial else "test", recipe.scale)
            with finished(folder) as partial:
                run(
                    *(
                        sys.executable,
                        self.data / "benchmark/touches.py",
                        recipe.sensor.name,
                        partial,
                    ),
                    *("--fingers", self.fingers(recipe), "--touches", recipe.touches),
                    *("--prints", prints, "--filler", self._prints("train", recipe.scale)),
                    *["--rough"] * recipe.rough,
                )
        return _read_once(folder)

    def gallery(self, recipe: Recipe) -> Path:
        path = self.scratch / f"{self.name(recipe)}.gallery"
        if not path.exists():
            self.enroll(path, recipe, self.model_file)
        return path

    def enroll(self, path: Path, recipe: Recipe, model: Path) -> None:
        ridgeid(
            *("enroll", "--gallery", path, "--sensor", recipe.sensor.name, "--model", model),
            *("--allow-duplicates", self.suite(recipe).folder / "enroll"),
        )

    def identifier(self, recipe: Recipe) -> Identifier:
        with Gallery(self.gallery(recipe)) as gallery:
            return Identifier(gallery)

    def answers(self, recipe: Recipe, gallery: Path | None = None) -> Path:
        """A file of what `ridgeid identify --json` says to a suite's probes and strangers."""
        gallery, folder = gallery or self.gallery(recipe), self.suite(recipe).folder
        path = gallery.with_suffix(".jsonl")
        if not path.exists():
            touches = folder / "probe", folder / "stranger"
            path.write_text(ridgeid("identify", "--gallery", gallery, "--json", *touches))
        return path

    def score(self, recipe: Recipe, answers: Path) -> dict[str, float]:
        """The figures of the benchmark's own scorer."""
        script = self.data / "benchmark/score.py"
        return dict(
            json.loads(run(sys.executable, script, self.suite(recipe).folder, answers, "--partial"))
        )

    def _prints(self, part: str, scale: float) -> Path:
        """Prints that claim a higher resolution are those of smaller fingers."""
        original, scaled = self.data / "prints" / part, self.scratch / f"{part}-{scale}"
        if not scaled.exists():
            scaled.mkdir()
            for folder in original.glob("*dpi"):
                name, _, dpi = folder.name.removesuffix("dpi").rpartition("-")
                (scaled / f"{name}-{round(int(dpi) / scale)}dpi").symlink_to(folder)
        return scaled


def spread(touches: list[SuiteTouch], count: int) -> list[SuiteTouch]:
    """An even sample."""
    return [touches[n * len(touches) // count] for n in range(count)]


def read_answers(path: Path) -> dict[tuple[str, ...], Answer]:
    """Each answer, by its touch's `key`."""
    answers = map(json.loads, path.read_text().splitlines())
    return {key(Path(answer["image"])): answer for answer in answers}


def key(image: Path) -> tuple[str, ...]:
    return image.parts[-3:]


@contextmanager
def finished(path: Path) -> Iterator[Path]:
    """A name to write to, which becomes `path` only if the work ends well."""
    folder = path.with_name(f".{path.name}.partial")
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    yield folder / path.name
    (folder / path.name).replace(path)
    folder.rmdir()


def ridgeid(*arguments: object) -> str:
    """A command's output. Exit status 1 only says that some touch or finger did not pass."""
    return run(sys.executable, "-m", "ridgeid", *arguments, allowed=(0, 1))


def run(*arguments: object, allowed: tuple[int, ...] = (0,)) -> str:
    command = [str(argument) for argument in arguments]
    done = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
    if done.returncode not in allowed:
        raise RidgeidError(f"{' '.join(command[:6])} ... ended with status {done.returncode}")
    return done.stdout
