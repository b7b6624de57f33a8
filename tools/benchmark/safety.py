"""False accepts: at any gallery size, on bad touches, and on frames that are no touch."""

import zlib
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from accuracy import figures
from padding import HOST_FINGERS, padded_gallery, padded_size
from table import Table
from workspace import FPC1011, MAIN, Recipe, Workspace, spread

from ridgeid import conditions, core
from ridgeid.evaluation.figures import Attempt, Figures
from ridgeid.evaluation.rates import Bootstrap
from ridgeid.evaluation.run import attempts
from ridgeid.gallery import Gallery
from ridgeid.identification import Identifier
from ridgeid.images import Pixels, read_frame
from ridgeid.progress import parallel_map
from ridgeid.sensors import SENSORS, Sensor
from ridgeid.suite import SuiteTouch

CHILD_SCALES = (0.9, 0.8, 0.7)
FRAMES_OF_A_KIND = 200

Change = Callable[[Pixels, np.random.Generator], Pixels]


def threshold(workspace: Workspace) -> Iterator[Table]:
    suite = workspace.suite(MAIN)
    with Gallery(workspace.gallery(MAIN)) as gallery:
        fingers = gallery.fingers()
        postings = gallery.postings(fingers)
    probed = {touch.finger for touch in suite.probe}
    real = [slot for slot, finger in enumerate(fingers) if finger.name in probed]
    views = {
        t: core.extract(read_frame(t.path, MAIN.sensor), MAIN.sensor)
        for t in suite.probe + suite.stranger
    }

    def search(
        slots: Sequence[int], touches: list[SuiteTouch], hide_own: bool = False
    ) -> list[Attempt]:
        names = np.array([fingers[slot].name for slot in slots])
        index = core.Index(
            workspace.model, [fingers[s].template for s in slots], [postings[s] for s in slots]
        )

        def attempt(touch: SuiteTouch) -> Attempt:
            view = views[touch]
            if isinstance(view, core.Outcome):
                return Attempt(touch.finger, view)
            answer = index.search(view, names != touch.finger if hide_own else None)
            return Attempt(
                touch.finger, answer.outcome, None if answer.slot is None else names[answer.slot]
            )

        return list(parallel_map(attempt, touches, "searching", "touch"))

    def small_galleries(size: int) -> tuple[list[Attempt], list[Attempt]]:
        probes, strangers = [], []
        for start in range(0, len(real) - size + 1, size):
            slots = real[start : start + size]
            names = {fingers[slot].name for slot in slots}
            probes += search(slots, [touch for touch in suite.probe if touch.finger in names])
            strangers += search(slots, suite.stranger)
        return probes, strangers

    def row(label: str, probes: list[Attempt], strangers: list[Attempt]) -> list[object]:
        fpir = Bootstrap([s.finger for s in strangers]).rate([s.accepted for s in strangers])
        missed = [not (probe.accepted and probe.right) for probe in probes]
        fnir = Bootstrap([probe.finger for probe in probes]).rate(missed) if probes else ""
        return [
            label,
            fpir.total,
            fpir.count,
            f"{fpir.value:.3%} ({fpir.low:.3%} to {fpir.high:.3%})",
            fnir,
        ]

    rows = [
        row(f"{size} fingers", *small_galleries(size)) for size in (10, 100) if size <= len(real)
    ]
    whole = figures(workspace, MAIN)
    rows.append(row(f"{len(fingers)} fingers", whole.probes, whole.strangers))
    with Gallery(padded_gallery(workspace, HOST_FINGERS)) as gallery:
        large = _figures(Identifier(gallery), suite.probe, suite.stranger, MAIN.sensor)
    rows.append(
        row(f"{padded_size(workspace, HOST_FINGERS):,} fingers", large.probes, large.strangers)
    )

    people = Counter(person for _, person in {(t.finger, t.person) for t in suite.probe})
    relatives = [
        a for a, t in zip(whole.strangers, suite.stranger, strict=True) if t.person in people
    ]
    relatives += search(range(len(fingers)), [t for t in suite.probe if people[t.person] > 1], True)
    rows.append(row(f"{len(fingers)} fingers, other fingers of enrolled people", [], relatives))
    yield Table(
        "The default threshold",
        ["Gallery", "Strangers' searches", "Accepted", "FPIR", "FNIR"],
        rows,
    )


def bad_touches(workspace: Workspace) -> Iterator[Table]:
    suite, identifier = workspace.suite(MAIN), workspace.identifier(MAIN)
    results = {"As they are": figures(workspace, MAIN)}
    for name, change in conditions.CONDITIONS.items():
        results[name.capitalize()] = _figures(
            identifier, suite.probe, suite.stranger, MAIN.sensor, change
        )
    for scale in CHILD_SCALES:
        results[f"Children, scale {scale}"] = figures(workspace, replace(MAIN, scale=scale))
    yield Table(
        "Simulated conditions",
        [
            workspace.label(MAIN),
            "Probes refused",
            "FNIR",
            "Strangers accepted",
            "Wrong finger",
            "Top stranger's score",
        ],
        [
            [
                label,
                f"{np.mean([probe.refused for probe in each.probes]):.1%}",
                each.rates["fnir_default"],
                f"{each.strangers_accepted} of {len(each.strangers):,}",
                each.wrong_finger,
                f"{each.stranger_scores.max():.2f}",
            ]
            for label, each in results.items()
        ],
        f"The default threshold is {core.threshold(workspace.fingers(MAIN)):.2f}.",
    )


def non_touches(workspace: Workspace) -> Iterator[Table]:
    recipes = [MAIN, FPC1011, Recipe(SENSORS["160x160"]), Recipe(SENSORS["96x96"], fingers=100)]
    columns = [dict(_non_touch_counts(workspace, recipe)) for recipe in recipes]
    yield Table(
        "Frames that must never match",
        ["Frame", *(recipe.sensor.name for recipe in recipes)],
        [[kind, *(column[kind] for column in columns)] for kind in columns[0]],
        f"Of {FRAMES_OF_A_KIND} frames each: how many matched / how many passed as a touch, "
        "and so could be enrolled.",
    )


def _non_touch_counts(workspace: Workspace, recipe: Recipe) -> Iterator[tuple[str, str]]:
    identifier, rng = workspace.identifier(recipe), np.random.default_rng(0)
    probes = workspace.suite(recipe).probe
    frames = [read_frame(t.path, recipe.sensor) for t in spread(probes, FRAMES_OF_A_KIND)]
    kinds: dict[str, Change] = {
        "residue, 2% of the contrast": partial(conditions.residue, contrast=0.02),
        "residue, 5%": partial(conditions.residue, contrast=0.05),
        "residue, 10%": partial(conditions.residue, contrast=0.1),
        "sliver, 3 to 15% of the frame": conditions.sliver,
    }
    made = {kind: [change(frame, rng) for frame in frames] for kind, change in kinds.items()}
    made |= {
        k: [conditions.pattern(k, recipe.sensor, rng) for _ in frames] for k in conditions.PATTERNS
    }
    for kind, images in made.items():
        results = Counter(answer.result for answer in identifier.identify_all(images))
        matched = results[core.Outcome.MATCH]
        yield kind.capitalize(), f"{matched} / {matched + results[core.Outcome.NO_MATCH]}"


def _figures(
    identifier: Identifier,
    probes: list[SuiteTouch],
    strangers: list[SuiteTouch],
    sensor: Sensor,
    change: Change = lambda frame, _: frame,
) -> Figures:
    def frame(path: Path) -> Pixels:
        seed = zlib.crc32("/".join(path.parts[-3:]).encode())
        return change(read_frame(path, sensor), np.random.default_rng(seed))

    def search(touches: list[SuiteTouch]) -> list[Attempt]:
        frames = list(parallel_map(frame, [touch.path for touch in touches], "reading", "touch"))
        return attempts(identifier, frames, [touch.finger for touch in touches])

    return Figures(search(probes), search(strangers))
