"""An evaluation as an HTML report. It names fingers and files, but shows no print."""

from collections import Counter
from pathlib import Path

import numpy as np
from matplotlib.ticker import FuncFormatter

from ridgeid.evaluation.figures import FPIRS, LABELS, Attempt, Figures
from ridgeid.evaluation.run import Evaluation
from ridgeid.report import Report
from ridgeid.suite import SuiteTouch

LISTED = 10  # of the worst fingers and strangers
PERCENT = FuncFormatter(lambda share, _: f"{share * 100:g}%")


def write_report(path: Path, evaluation: Evaluation) -> None:
    suite, figures = evaluation.suite, evaluation.figures
    report = Report(
        f"Evaluation of {suite.folder.resolve().name}",
        f"{evaluation.enrolled} of {len(suite.enrolments)} fingers enrolled, "
        f"{len(suite.probe)} probes and {len(suite.stranger)} strangers' touches. "
        f"Sensor {evaluation.sensor.name}, model {evaluation.model_id:08x}.",
    )
    report.facts(
        {
            "Probes missed": f"{figures.rates['fnir_default'].count} of {len(suite.probe)}",
            "Strangers accepted": f"{figures.strangers_accepted} of {len(suite.stranger)}",
            "Wrong finger given": figures.wrong_finger,
            "Mean shortlist": f"{figures.shortlist_length:.1f}",
            "Penetration": f"{figures.penetration:.2%}",
        }
    )
    report.table(
        ["Figure", "Value", "95% bounds", "Touches"],
        [
            [LABELS[name], f"{rate.value:.2%}", rate.bounds, f"{rate.count} of {rate.total}"]
            for name, rate in figures.rates.items()
        ],
    )
    report.text(
        "Hit rate is the share of probes whose finger is on the shortlist, and penetration the "
        "shortlist's share of what is stored. Rank-1 is the share whose finger scores best. FNIR "
        "is the share of probes not given their own finger, and FPIR the share of strangers given "
        "any. The bounds come from resampling fingers, and are never narrower than binomial ones."
    )
    if figures.caution:
        report.text(figures.caution)

    report.heading("Trade-offs")
    _plot_hits(report, figures)
    if figures.strangers:
        _plot_errors(report, figures)
    _plot_scores(report, figures, evaluation.threshold)

    report.heading("Where it fails")
    _list_misses(report, figures)
    _list_strangers(report, figures.strangers, suite.stranger)
    report.save(path)


def _plot_hits(report: Report, figures: Figures) -> None:
    with report.plot("Hit rate against penetration, as the shortlist grows.") as axes:
        axes.plot(*figures.hit_curve(), marker=".")
        axes.set(xlabel="Penetration", ylabel="Hit rate")
        axes.xaxis.set_major_formatter(PERCENT)
        axes.yaxis.set_major_formatter(PERCENT)


def _plot_errors(report: Report, figures: Figures) -> None:
    fpir, fnir = figures.error_curve()
    rates = [figures.rates[f"fnir_at_fpir_{each}"] for each in FPIRS]
    default = figures.rates["fpir_default"].value, figures.rates["fnir_default"].value
    with report.plot("FNIR against FPIR, as the threshold falls.") as axes:
        axes.step([*fpir, 1], [*fnir, fnir[-1]], where="post")
        low, high = [rate.low for rate in rates], [rate.high for rate in rates]
        axes.vlines(FPIRS, low, high, linewidth=6, alpha=0.25, label="95% bounds")
        axes.plot(*default, "o", clip_on=False, zorder=3, label="Default threshold")
        axes.set_xscale("symlog", linthresh=min(FPIRS))
        axes.set(xlabel="FPIR", ylabel="FNIR", xlim=(0, 1), ylim=(0, None))
        axes.xaxis.set_major_formatter(PERCENT)
        axes.yaxis.set_major_formatter(PERCENT)


def _plot_scores(report: Report, figures: Figures, threshold: float) -> None:
    groups = {"Probes, own finger": figures.own_scores, "Strangers": figures.stranger_scores}
    groups = {label: scores[np.isfinite(scores)] for label, scores in groups.items()}
    bins = np.histogram_bin_edges(np.concatenate([*groups.values(), [threshold]]), 80).tolist()
    with report.plot("The best candidate's score.", wide=True) as axes:
        for label, scores in groups.items():
            axes.hist(scores, bins, alpha=0.7, label=label)
        axes.axvline(threshold, color="black", linestyle="--", label="Default threshold")
        axes.set(xlabel="Score", ylabel="Touches")


def _list_misses(report: Report, figures: Figures) -> None:
    reasons = ["Frame refused", "Not shortlisted", "Another finger best", "Score too low"]
    misses: dict[str, Counter[str]] = {}
    for probe in figures.probes:
        failed = [
            probe.refused,
            probe.finger not in probe.shortlist,
            not probe.right,
            not probe.accepted,
        ]
        if any(failed):
            misses.setdefault(probe.finger, Counter())[reasons[failed.index(True)]] += 1
    if not misses:
        report.text("No probe was missed.")
        return
    worst = sorted(misses.items(), key=lambda item: -item[1].total())[:LISTED]
    rows = [("All fingers", sum(misses.values(), Counter[str]())), *worst]
    report.table(
        ["Finger", "Missed", *reasons],
        [[name, counts.total(), *(counts[reason] for reason in reasons)] for name, counts in rows],
        "Misses at the default threshold, by cause. Enrol a finger again if it misses often.",
    )


def _list_strangers(report: Report, attempts: list[Attempt], touches: list[SuiteTouch]) -> None:
    scored = [pair for pair in zip(attempts, touches, strict=True) if pair[0].best is not None]
    if scored:
        report.table(
            ["Touch", "Best candidate", "Score", "Result"],
            [
                [f"{touch.finger}/{touch.path.name}", each.best, f"{each.score:.2f}", each.result]
                for each, touch in sorted(scored, key=lambda pair: -pair[0].score)[:LISTED]
            ],
            "The strangers who came closest. One far above the rest may be a mislabelled finger.",
        )
