"""The thesis's plots and tables, for a set of results."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.ticker import NullLocator

from ridgeid.cluster import thesis
from ridgeid.cluster.dataset import Dataset
from ridgeid.cluster.distances import DISTANCES, dense, medoid
from ridgeid.cluster.experiment import Result
from ridgeid.cluster.settings import Setting
from ridgeid.images import read_frame
from ridgeid.report import Report

AXES = {"leaves": "clusters", "points": "keypoints", "words": "words"}
MOST_CURVES = 7  # in one plot
WORST_FINGERS = 10


def table(results: Sequence[Result]) -> tuple[list[str], list[list[str]]]:
    """Columns, and a row for each result, beside the thesis's figures where it gives them."""
    at = f"at {results[0].shortlist}"
    columns = ["Setting", "Thesis S_o", "Thesis S_f", "S_o", "S_f", "Mean leaf"]
    rows = []
    for result in results:
        published = thesis.ROWS.get(result.setting)
        own, level = result.scores, result.shortlist_scores
        rows.append(
            [
                str(result.setting),
                *([f"{score:.3f}" for score in published] if published else ["", ""]),
                *(f"{own.s_o:.3f}", f"{own.s_f:.3f}", f"{result.mean_leaf:.0f}"),
                *(f"{level.s_o:.3f}", f"{level.s_f:.3f}"),
            ]
        )
    return [*columns, f"S_o {at}", f"S_f {at}"], rows


def write_report(path: Path, data: Dataset, results: Sequence[Result], main: Result) -> None:
    """Curves and a table of all the results, and a closer look at the main one."""
    sizes = f"{len(data.finger_names)} fingers, {len(data.enrolled)} touches"
    report = Report("Clustering", f"{main.setting}. {sizes} and {len(data.probes)} probes.")
    report.facts(
        {
            "S_f": f"{main.scores.s_f:.3f}",
            "S_o": f"{main.scores.s_o:.3f}",
            "Mean leaf": f"{main.mean_leaf:.0f}",
            "Leaves": len(main.sizes),
            "Blank touches": main.blank,
        }
    )
    report.text(
        "S_f is the share of probes whose leaf holds a touch of their own finger. S_o is how much "
        "of a probe those touches cover. The mean leaf is the number of touches that a probe "
        "searches: larger leaves score higher, so the table also gives both at one length."
    )
    _curves(report, results)
    _shape(report, data, results, main)
    if main.setting.feature:
        _three_touches(report, data, main.setting)
    _worst_fingers(report, data, main)
    report.heading("All runs")
    report.table(*table(results), "The thesis's figures are from its own, private prints.")
    report.save(path)


def _curves(report: Report, results: Sequence[Result]) -> None:
    """For each axis, a curve through every family of runs that differ in that alone."""
    plots = []
    for axis in AXES:
        families = defaultdict(list)
        for result in results:
            if axis in result.setting.choices:
                rest = {key: value for key, value in result.setting.choices.items() if key != axis}
                families[Setting(**rest)].append(result)
        curves = [(rest, runs) for rest, runs in families.items() if len(runs) > 1]
        plots += [(axis, curves[n : n + MOST_CURVES]) for n in range(0, len(curves), MOST_CURVES)]
    if plots:
        report.heading("Scores")
    for axis, curves in plots:
        labels = [str(rest).split(", ") for rest, _ in curves]
        common = [part for part in labels[0] if all(part in label for label in labels)]
        for score, name in (("s_f", "S_f"), ("s_o", "S_o")):
            with report.plot(f"{name} against {AXES[axis]}: {', '.join(common)}") as axes:
                ticks: set[int] = set()
                for label, (_, runs) in zip(labels, curves, strict=True):
                    line = sorted((r.setting.choices[axis], getattr(r.scores, score)) for r in runs)
                    own = ", ".join(part for part in label if part not in common) or "plain"
                    axes.plot(*zip(*line, strict=True), "o-", label=own if curves[1:] else None)
                    ticks.update(x for x, _ in line)
                axes.set(xlabel=AXES[axis], ylabel=name, xscale="log", ylim=(0, 1.03))
                axes.set_xticks(_spaced(sorted(ticks)), map(str, _spaced(sorted(ticks))))
                axes.xaxis.set_minor_locator(NullLocator())


def _spaced(ticks: list[int]) -> list[int]:
    """Without those whose labels would run into the next, on a logarithmic axis."""
    least = (ticks[-1] / ticks[0]) ** (1 / 10)
    return [a for a, b in zip(ticks, [*ticks[1:], np.inf], strict=True) if b > least * a]


def _shape(report: Report, data: Dataset, results: Sequence[Result], main: Result) -> None:
    report.heading("The shape of the data")
    with report.plot("Touches in each leaf") as axes:
        axes.stairs(np.sort(main.sizes)[::-1], fill=True)
        axes.set(xlabel="leaves, the largest first", ylabel="touches")
    first_of_each = {r.setting.feature: r.setting for r in [*reversed(results), main]}
    for feature, setting in first_of_each.items():
        if feature and setting.distance:
            rows = data.features(setting).enrolled
            centre = dense(rows[[medoid(rows, setting.metric)]])
            radii = np.sort(DISTANCES[setting.metric](rows, centre)[:, 0])
            with report.plot(f"Touches within a radius of the medoid: {feature}") as axes:
                axes.semilogy(radii, np.arange(len(radii)) + 1, drawstyle="steps-post")
                axes.set(xlabel=f"{setting.distance} distance", ylabel="touches")


def _three_touches(report: Report, data: Dataset, setting: Setting) -> None:
    """The probe and the touch that overlap most, and a touch of another finger."""
    pairs, features = data.pairs, data.features(setting)
    best = pairs.overlap.argmax()
    probe, own = pairs.probe[best], pairs.touch[best]
    touches = [own, *np.flatnonzero(data.fingers != data.fingers[own])[-1:]]
    rows = np.vstack([dense(features.probes[[probe]]), dense(features.enrolled[touches])])
    names = ["a probe", f"its finger, {pairs.overlap[best]:.0%} overlap", "another finger"]
    report.heading("Histograms side by side")
    paths = [data.probes[probe].path, *(data.enrolled[touch].path for touch in touches)]
    _strip(report, data, paths, "; ".join(names[: len(paths)]))
    with report.plot("Their histograms, one above the other", wide=True) as axes:
        step = 1.1 * (rows.max() or 1)
        for number, (row, name) in enumerate(zip(rows, names, strict=False)):
            floor, colour = -number * step, f"C{number}"
            axes.stairs(row + floor, baseline=floor, fill=True, label=name, ec=colour, fc=colour)
        axes.set(xlabel="word" if setting.words else f"{setting.feature} bin", yticks=[])
        axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3, frameon=False)
    if setting.distance:
        distances = DISTANCES[setting.metric](rows[1:], rows[:1])[:, 0]
        report.table(
            ["From the probe to", f"{setting.distance} distance"],
            [[name, f"{far:.4f}"] for name, far in zip(names[1:], distances, strict=False)],
        )


def _worst_fingers(report: Report, data: Dataset, result: Result) -> None:
    probes_of = defaultdict(list)
    for number, probe in enumerate(data.probes):
        probes_of[probe.finger].append(number)
    best = np.zeros(len(data.probes))
    np.maximum.at(best, data.pairs.probe, data.pairs.overlap)
    measures = (result.scores.hit, result.scores.cover, best)
    worst = sorted(
        ([float(measure[own].mean()) for measure in measures], finger)
        for finger, own in probes_of.items()
    )[:WORST_FINGERS]
    report.heading("The fingers that score worst")
    report.table(
        ["Finger", "S_f", "S_o", "Best overlap"],
        [[finger, *(f"{score:.2f}" for score in scores)] for scores, finger in worst],
        "Best overlap is a probe's largest with any enrolled touch of its finger, averaged.",
    )
    for _, finger in worst[:2]:
        touch = next(touch for touch in data.enrolled if touch.finger == finger)
        paths = [touch.path, data.probes[probes_of[finger][0]].path]
        _strip(report, data, paths, f"{finger}: an enrolled touch, and a probe")


def _strip(report: Report, data: Dataset, paths: Sequence[Path], caption: str) -> None:
    gap = ((0, 0), (0, 8))
    frames = [np.pad(read_frame(path, data.sensor), gap, constant_values=255) for path in paths]
    report.picture(np.hstack(frames), caption)
