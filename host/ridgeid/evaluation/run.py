"""Enrols a suite and searches for its touches, just as `enroll` and `identify` do."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from ridgeid import core
from ridgeid.enrolment import enroll
from ridgeid.evaluation.figures import Attempt, Figures
from ridgeid.gallery import Gallery
from ridgeid.identification import Identifier
from ridgeid.model import Model
from ridgeid.reading import Ridges, Touch
from ridgeid.sensors import Sensor
from ridgeid.suite import Suite, SuiteTouch


@dataclass(frozen=True)
class Evaluation:
    suite: Suite
    sensor: Sensor
    model_id: int
    enrolled: int  # the probes of a finger that could not be enrolled are misses
    figures: Figures  # with attempts in the order of the suite's touches

    @property
    def threshold(self) -> float:
        return core.threshold(max(self.enrolled, 1))

    def summary(self) -> dict[str, object]:
        return {
            "sensor": self.sensor.name,
            "model": f"{self.model_id:08x}",
            "fingers": len(self.suite.enrolments),
            "enrolled": self.enrolled,
            "threshold": self.threshold,
            **self.figures.summary(),
        }


def evaluate(
    suite: Suite,
    sensor: Sensor,
    model: Model | None = None,
    *,
    dpi: int | None = None,
    ridges: Ridges | None = None,
) -> Evaluation:
    """The gallery is temporary, and keeps duplicates. The default model is the bundled one."""
    model = model or Model.bundled()
    with (
        TemporaryDirectory() as folder,
        Gallery.create(Path(folder, "gallery"), sensor, model) as gallery,
    ):
        enroll(gallery, suite.enrolments, allow_duplicates=True, dpi=dpi, ridges=ridges)
        identifier, enrolled = Identifier(gallery, dpi=dpi, ridges=ridges), len(gallery)

    def search(touches: list[SuiteTouch]) -> list[Attempt]:
        return attempts(identifier, [t.path for t in touches], [t.finger for t in touches])

    figures = Figures(search(suite.probe), search(suite.stranger))
    return Evaluation(suite, sensor, model.id, enrolled, figures)


def attempts(
    identifier: Identifier, touches: Collection[Touch], fingers: Sequence[str]
) -> list[Attempt]:
    """The answer to each touch, beside the finger that it really is."""
    return [
        Attempt(
            finger,
            answer.result,
            answer.best,
            float("-inf") if answer.score is None else answer.score,
            answer.shortlist,
            answer.penetration,
        )
        for finger, answer in zip(fingers, identifier.identify_all(touches), strict=True)
    ]
