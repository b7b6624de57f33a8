"""Makes many subjects of each finger: mirrored, stretched, on each sensor, and roughly pressed."""

from dataclasses import dataclass

import numpy as np

from ridgeid import conditions, core
from ridgeid.errors import RidgeidError
from ridgeid.fields import Image, Matrix, rotation
from ridgeid.images import read_image
from ridgeid.progress import parallel_map
from ridgeid.sensors import Sensor
from ridgeid.touches import Impression
from ridgeid.training.prints import Prints

# A cohort has each finger and its mirror image once: its sensor, its touches to enrol, the scale of
# its ridges, which is smaller for children, and any condition that clearly spoils all its probes.
# Strangers score higher so, and the scorers and the calibration must know it.
CONDITIONS = tuple(conditions.CONDITIONS)
COHORTS: tuple[tuple[str, int, float, str], ...] = (
    ("fpc1020", 16, 1, ""), ("fpc1011", 4, 1, ""), ("96x96", 16, 1, ""), ("fpc1020", 2, 1, ""),
    ("160x160", 16, 1, ""), ("fpc1020", 16, 0.7, ""), ("fpc1020", 16, 1, ""), ("96x96", 16, 1, ""),
    ("fpc1020", 4, 1, ""), ("160x160", 8, 1, ""), ("fpc1020", 8, 0.82, ""), ("fpc1011", 2, 1, ""),
    *(("fpc1020", 16, 1, condition) for condition in CONDITIONS),
)  # fmt: skip
REPEATS = 2  # of those cohorts
PROBES = 16
STRETCH, SCALE = 0.06, 0.06  # standard deviations of their logarithms
SPOILT = 0.15  # the share of other probes that are somewhat dry, wet or pressed hard


@dataclass(frozen=True)
class Subject:
    cohort: int
    kind: str  # its sensor, scale and condition: those of one kind are searched together
    finger: int
    mirrored: bool  # a mirror image counts as another finger, and must never match
    held_out: bool
    touches: list[bytes]  # views, to enrol
    probes: list[bytes]  # views of other impressions
    spoilt: bool = False  # all of them


def make_subjects(
    fitted: list[Prints], held_out: list[Prints], effort: float, seed: int
) -> list[Subject]:
    fingers = fitted + held_out
    cohorts = range(max(round(REPEATS * len(COHORTS) * effort), 1))

    def of_finger(finger: int) -> list[Subject]:
        rng = np.random.default_rng([seed, finger])
        impressions = read_impressions(fingers[finger])
        subjects = []
        for cohort in cohorts:
            name, count, scale, condition = COHORTS[cohort % len(COHORTS)]
            sensor = Sensor.named(name)
            # Alike for the whole cohort, so that no finger is told from another by it.
            shape = _shape(np.random.default_rng([seed, cohort, 1])) / scale
            for mirrored in (False, True):
                flip = np.diag([-1 if mirrored else 1, 1])
                enrolled, probed = _cut(impressions, sensor, count, flip @ shape, rng)
                touches = _views(enrolled, sensor)
                probes = _views([_spoil(frame, condition, rng) for frame in probed], sensor)
                kind, unseen = f"{name} x {scale} {condition}", finger >= len(fitted)
                about = cohort, kind, finger, mirrored, unseen
                subjects.append(Subject(*about, touches, probes, spoilt=bool(condition)))
        return subjects

    made = parallel_map(of_finger, range(len(fingers)), "cutting touches", "finger")
    return [subject for subjects in made for subject in subjects if subject.touches]


def read_impressions(prints: Prints) -> list[Impression]:
    impressions = []
    for path in prints.files:
        try:
            impressions.append(Impression(read_image(path), prints.dpi))
        except ValueError:
            raise RidgeidError(f"{path} shows no finger") from None
    return impressions


def _shape(rng: np.random.Generator) -> Matrix:
    stretch, scale = np.exp(rng.normal(0, [STRETCH, SCALE]))
    axis = rotation(rng.uniform(0, 180))
    shape: Matrix = axis @ np.diag([stretch, 1 / stretch]) @ axis.T * scale
    return shape


def _cut(
    impressions: list[Impression],
    sensor: Sensor,
    count: int,
    shape: Matrix,
    rng: np.random.Generator,
) -> tuple[list[Image], list[Image]]:
    """Frames to enrol from half of the impressions, and probes from the others."""
    rough = float(rng.choice([0.0, 0.5, 1.0]))

    def touches(indices: np.ndarray, number: int, degrees: float) -> list[Image]:
        return [
            impressions[i].touch(sensor, rng, rng.uniform(-degrees, degrees), shape, rough)[0]
            for i in np.resize(indices, number)
        ]

    enrolled, probed = np.array_split(rng.permutation(len(impressions)), 2)
    return touches(enrolled, count, 20), touches(probed, PROBES, 180)


def _spoil(frame: Image, condition: str, rng: np.random.Generator) -> Image:
    if condition:
        return conditions.CONDITIONS[condition](frame, rng, 1)
    if rng.random() < SPOILT:
        return conditions.CONDITIONS[rng.choice(CONDITIONS)](frame, rng, rng.uniform(0.3, 1))
    return frame


def _views(frames: list[Image], sensor: Sensor) -> list[bytes]:
    return [view for frame in frames if isinstance(view := core.extract(frame, sensor), bytes)]
