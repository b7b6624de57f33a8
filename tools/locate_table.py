"""Measures every variant of `ridgeid locate`, and the main detector, and prints Markdown tables.

    python tools/locate_table.py SUITE

SUITE holds real fpc1011 touches in the benchmark's layout. docs/locate.md defines each column.
"""

import os
import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import click
import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from ridgeid import core
from ridgeid.device import Device, pair
from ridgeid.emulator import Emulator
from ridgeid.images import Pixels, read_frame
from ridgeid.locate import csm, remote, spectrum, tcm
from ridgeid.locate.image import RidgeImage, normalise
from ridgeid.maps import RidgeMap
from ridgeid.model import Model
from ridgeid.progress import track
from ridgeid.sensors import Sensor
from ridgeid.suite import read_suite
from ridgeid.synth import Finger

Points = NDArray[np.float64]
Variant = csm.Options | tcm.Options | None  # None is the main detector

SENSOR = Sensor.named("fpc1011")  # the thesis's
NEAR = 5.0  # pixels between two points that count as the same
NEAR_SHIFTED = 2.0
MARGIN = 10  # pixels inside the contact
SHIFT = np.array([[1, 0, 5.5], [0, 1, 2.5]])
CHANCE = np.array([[0, 0, 17], [0, 0, 13]])  # added to a pose, to spoil it
NOISES = (0.5, 1.0)  # of the frame's standard deviation
MIN_OVERLAP = 0.5
HALF = np.array([0.5, 0.5])  # a ridge map counts from a pixel's corner, and not its centre
DISTANCES = (1, 2, 3, 5, 8, 12)  # pixels from a minutia
COUNTED_FRAMES = 3
SEED = 1  # of the synthetic fingers


def _thesis(**options: object) -> csm.Options:
    return csm.Options(cluster=False, **options)  # type: ignore[arg-type]


VARIANTS: dict[str, Variant] = {
    "**The main detector**": None,
    "*As in the thesis, without clusters*: everywhere, radius 4": _thesis(radius=4),
    "everywhere, radius 6": _thesis(radius=6),
    "everywhere, radius 6, linear": _thesis(radius=6, scale="linear"),
    "skeleton, radius 4": _thesis(radius=4, places="skeleton"),
    "skeleton, radius 4, linear": _thesis(radius=4, places="skeleton", scale="linear"),
    "blocks, radius 6": _thesis(radius=6, places="blocks"),
    "both, radius 4": _thesis(radius=4, places="both"),
    "everywhere, radius follows the period": _thesis(),
    "*With clusters*: **the default** (everywhere, period)": csm.Options(),
    **{f"`--radius {radius}`": csm.Options(radius=radius) for radius in range(2, 13, 2)},
    "`--min-cluster 1`": csm.Options(min_cluster=1),
    "`--radii 3`": csm.Options(radii=3),
    "`--interpolation bicubic`": csm.Options(interpolation="bicubic"),
    "`--signature long`": csm.Options(signature="long"),
    "`--scale linear`": csm.Options(scale="linear"),
    "`--autocorrelation`": csm.Options(autocorrelation=True),
    "`--places skeleton`": csm.Options(places="skeleton"),
    "`--places blocks`": csm.Options(places="blocks"),
    "`--places blocks --blocks shifted`": csm.Options(places="blocks", blocks="shifted"),
    "`--places blocks --blocks sliding`": csm.Options(places="blocks", blocks="sliding"),
    "`--places blocks --by-kind`": csm.Options(places="blocks", by_kind=True),
    "`--places both`": csm.Options(places="both"),
    "`--places brightest`": csm.Options(places="brightest"),
    "`--places curved`": csm.Options(places="curved"),
    "*Template correlation*: the default (sine, orientation)": tcm.Options(),
    "`--accumulate frequency`": tcm.Options(accumulate="frequency"),
    "`--templates gabor`": tcm.Options("gabor"),
    "`--templates gabor --accumulate frequency`": tcm.Options("gabor", "frequency"),
    "`--templates gabor --local-frequency`": tcm.Options("gabor", local_frequency=True),
}
COLUMNS = [
    "Variant",
    "Places",
    "Points",
    "Precision",
    "Recall",
    "F1",
    *(f"F1, noise {noise:g}" for noise in NOISES),
    "Shifted",
    "Repeated (chance)",
    "M4 instructions",
]


class Touch:
    """A frame, and the region in which points count."""

    def __init__(self, frame: Pixels) -> None:
        self.frame = frame
        self.image = normalise(frame, SENSOR)
        self.view = core.extract(frame, SENSOR)
        square = np.ones((2 * MARGIN + 1,) * 2, np.uint8)
        self._region = cv2.erode(self.image.contact.astype(np.uint8), square, borderValue=(0,)) > 0

    def holds(self, points: Points) -> NDArray[np.bool_]:
        x, y = np.rint(points).astype(int).clip(0, np.array(self._region.shape[::-1]) - 1).T
        return np.asarray(self._region[y, x])


@dataclass(frozen=True)
class Labelled:
    touch: Touch
    minutiae: Points
    noisy: list[Touch]
    shifted: Touch


@dataclass(frozen=True)
class Pair:
    first: Touch
    second: Touch
    pose: Points  # from the first to the second


Detector = Callable[[Touch], tuple[Points, int]]


def synthetic_touches(count: int) -> Iterator[Labelled]:
    rng = np.random.default_rng(SEED)
    for number in range(count):
        labelled = Finger(number, SEED).labelled_touch(SENSOR, degrees=rng.uniform(-180, 180))
        frame = labelled.frame
        noisy = [frame + rng.normal(0, noise * frame.std(), frame.shape) for noise in NOISES]
        shifted = cv2.warpAffine(
            frame, SHIFT, frame.shape[::-1], flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE
        )
        yield Labelled(
            Touch(frame),
            labelled.minutiae[:, :2],
            [Touch(each.clip(0, 255).astype(np.uint8)) for each in noisy],
            Touch(np.asarray(shifted, np.uint8)),
        )


def real_pairs(folder: Path, model: Model) -> Iterator[Pair]:
    """For each probed finger, the first probe and enrolled touch that the core can align."""
    suite = read_suite(folder)
    enrolments, done = suite.enrolments, set()
    for probe in suite.probe:
        if probe.finger in done:
            continue
        first = Touch(read_frame(probe.path, SENSOR))
        for second in (Touch(read_frame(path, SENSOR)) for path in enrolments[probe.finger]):
            if isinstance(first.view, bytes) and isinstance(second.view, bytes):
                comparison = core.compare(first.view, second.view, model)
                if comparison.matched and comparison.overlap >= MIN_OVERLAP:
                    done.add(probe.finger)
                    shift = moved(HALF, comparison.pose) - HALF
                    yield Pair(first, second, np.column_stack([comparison.pose[:, :2], shift]))
                    break


def detector(variant: Variant, basis: bytes, images: Sequence[RidgeImage]) -> Detector:
    """Gives a touch's points, and how many places it sampled."""
    band = spectrum.find_band(images) if isinstance(variant, tcm.Options) else None

    def detect(touch: Touch) -> tuple[Points, int]:
        if variant is None:
            view = touch.view
            points = (
                RidgeMap(view).points[:, :2] - HALF if isinstance(view, bytes) else np.zeros((0, 2))
            )
            return points.astype(np.float64), int(np.count_nonzero(touch.image.periods))
        found = (
            csm.locate(touch.image, variant, basis)
            if isinstance(variant, csm.Options)
            else tcm.locate(touch.image, variant, band)
        )
        return found.points, found.sampled

    return detect


def near(points: Points, others: Points, reach: float) -> NDArray[np.bool_]:
    return np.asarray(KDTree(others).query(points)[0] <= reach)


def share(hits: Sequence[NDArray[np.bool_]]) -> float:
    return sum(int(each.sum()) for each in hits) / max(sum(map(len, hits)), 1)


def moved(points: Points, pose: Points) -> Points:
    return points @ pose[:, :2].T + pose[:, 2]


def accuracy(found: Sequence[Points], truth: Sequence[Labelled]) -> tuple[float, float, float]:
    """Precision, recall and F1."""
    pairs = list(zip(found, truth, strict=True))
    precision = share([near(p[t.touch.holds(p)], t.minutiae, NEAR) for p, t in pairs])
    recall = share([near(t.minutiae[t.touch.holds(t.minutiae)], p, NEAR) for p, t in pairs])
    return precision, recall, 2 * precision * recall / max(precision + recall, 1e-9)


def reappear(pair: Pair, first: Points, second: Points, reach: float) -> NDArray[np.bool_]:
    """For each point of either touch in their common region, whether the other has it too."""
    there = moved(first, pair.pose)
    back = moved(second, np.asarray(cv2.invertAffineTransform(pair.pose), float))
    forwards = near(there[pair.first.holds(first) & pair.second.holds(there)], second, reach)
    backwards = near(second[pair.second.holds(second) & pair.first.holds(back)], there, reach)
    return np.concatenate([forwards, backwards])


def measure(
    variant: Variant, basis: bytes, truth: Sequence[Labelled], pairs: Sequence[Pair]
) -> list[str]:
    detect = detector(variant, basis, [each.touch.image for each in truth])
    found, sampled = zip(*(detect(each.touch) for each in truth), strict=True)
    shares = list(accuracy(found, truth))
    for level in range(len(NOISES)):
        shares.append(accuracy([detect(each.noisy[level])[0] for each in truth], truth)[2])
    shifts = [
        reappear(Pair(t.touch, t.shifted, SHIFT), points, detect(t.shifted)[0], NEAR_SHIFTED)
        for points, t in zip(found, truth, strict=True)
    ]
    detect = detector(variant, basis, [each.first.image for each in pairs])
    repeated, by_chance = [], []
    for each in pairs:
        points = detect(each.first)[0], detect(each.second)[0]
        repeated.append(reappear(each, *points, NEAR))
        by_chance.append(reappear(Pair(each.first, each.second, each.pose + CHANCE), *points, NEAR))
    return [
        f"{np.mean(sampled):,.0f}",
        f"{np.mean([len(points) for points in found]):,.0f}",
        *(f"{value:.2f}" for value in (*shares, share(shifts))),
        f"{share(repeated):.2f} ({share(by_chance):.2f})",
    ]


def instructions(device: Device, variant: Variant, basis: bytes, frames: Sequence[Pixels]) -> str:
    if isinstance(variant, tcm.Options):
        return "host only"
    if variant is None:
        counts = [device.identify(frame).instructions for frame in frames]
    else:
        counts = [remote.locate(device, f, SENSOR, variant, basis).instructions for f in frames]
    return f"{np.mean([count or 0 for count in counts]) / 1e6:.1f} M"


def passing_by_distance(radius: int | None, basis: bytes, truth: Sequence[Labelled]) -> list[str]:
    """The share of pixels that are located, by their distance from the nearest minutia."""
    distances, located = [], []
    for each in truth:
        pixels = np.argwhere(each.touch.image.contact)[:, ::-1].astype(np.float64)
        pixels = pixels[each.touch.holds(pixels)]
        distances.append(KDTree(each.minutiae).query(pixels)[0])
        found = csm.locate(each.touch.image, _thesis(radius=radius), basis)
        located.append(near(pixels, found.places.astype(np.float64), 0))
    bins = np.digitize(np.concatenate(distances), DISTANCES)
    return [
        f"{value:.2f}" for value in np.bincount(bins, np.concatenate(located)) / np.bincount(bins)
    ]


def print_row(cells: Sequence[str], heading: bool = False) -> None:
    click.echo(f"| {' | '.join(cells)} |" + heading * ("\n|---" + "|--:" * (len(cells) - 1) + "|"))


@click.command(help=__doc__)
@click.argument("suite", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--fingers", type=click.IntRange(1), default=40, help="Synthetic fingers.")
def main(suite: Path, fingers: int) -> None:
    model = Model.bundled()
    basis = model.locate_basis
    truth, pairs = list(synthetic_touches(fingers)), list(real_pairs(suite, model))
    if not pairs:
        raise click.ClickException(f"no probe of {suite} overlaps an enrolled touch")
    minutiae = sum(int(each.touch.holds(each.minutiae).sum()) for each in truth)
    click.echo(f"{len(truth)} synthetic touches with {minutiae} minutiae; {len(pairs)} pairs\n")
    frames = [each.first.frame for each in pairs[:: max(len(pairs) // COUNTED_FRAMES, 1)]]

    print_row(COLUMNS, heading=True)
    with tempfile.TemporaryDirectory() as folder:
        os.environ["XDG_CONFIG_HOME"] = folder  # the emulator's key is not worth keeping
        with Emulator(Path(folder, "device"), SENSOR) as emulator:
            pair(emulator.port)
            for name, variant in track(VARIANTS.items(), "variants"):
                cells = measure(variant, basis, truth, pairs)
                with Device.open(emulator.port) as device:
                    cost = instructions(device, variant, basis, frames[:COUNTED_FRAMES])
                print_row([name, *cells, cost])

    click.echo()
    print_row(["Radius", *(f"under {limit}" for limit in DISTANCES), "further"], heading=True)
    for radius in 4, 6, 8, None:
        print_row([str(radius or "period"), *passing_by_distance(radius, basis, truth[:20])])


if __name__ == "__main__":
    main()
