"""One image's points, with the plots that show why they were chosen."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import NDArray

from ridgeid.images import Pixels
from ridgeid.locate import csm, spectrum, tcm
from ridgeid.locate.image import RidgeImage
from ridgeid.locate.picture import enlarge
from ridgeid.report import Report

MOST_DOTS = 1500  # of each class, in a scatter plot
MOST_ROWS = 50


def write_report(
    path: Path,
    name: str,
    picture: Pixels,
    found: csm.Samples | tcm.Outliers,
    settings: Mapping[str, object],
    basis: bytes,
) -> None:
    method = "circular sampling" if isinstance(found, csm.Samples) else "template correlation"
    report = Report(f"Distinct features by {method}", name)
    report.facts({"Places sampled": f"{found.sampled:,}", "Points": f"{len(found.places):,}"})
    report.picture(picture, "The located points")
    if isinstance(found, csm.Samples):
        _add_sampling(report, found, basis)
    else:
        _add_correlation(report, found)

    report.heading("Points and options")
    rows = [(point["x"], point["y"], point["strength"]) for point in found.records()]
    strongest = sorted(rows, key=lambda row: -row[2])[:MOST_ROWS]
    if strongest:
        ranked = [(rank, *row) for rank, row in enumerate(strongest, 1)]
        report.table(["Rank", "x", "y", "Strength"], ranked, "The strongest points")
    else:
        report.text("No point was located.")
    report.table(["Option", "Value"], settings.items(), "Options")
    report.save(path)


def _add_sampling(report: Report, found: csm.Samples, basis: bytes) -> None:
    image = found.image
    chosen = csm.chosen_places(image, found.options, basis) & image.contact
    report.picture(
        enlarge(_tinted(image, chosen)), "The normalised image, blue where it was sampled"
    )

    chosen[found.places[:, 1], found.places[:, 0]] = False
    others = _thinned(np.argwhere(chosen)[:, ::-1])
    rejected = csm.amplitudes(csm.measure(image, others, found.options))
    classes = {
        "other places": rejected[rejected.any(axis=1)],
        "located": csm.amplitudes(_thinned(found.measured)),
    }
    report.heading("Signatures")
    with report.plot("Signatures: median and quartiles") as axes:
        for label, signatures in classes.items():
            _plot_spread(axes, signatures, label, first=2)
        axes.set(xlabel="harmonic", ylabel="amplitude, grey levels")
    with report.plot("The third harmonic against the second") as axes:
        _plot_dots(axes, *(signatures[:, :2] for signatures in classes.values()))
        axes.axline((0, 0), slope=1, color="black", linewidth=0.8, label="C3 = C2")
        axes.set(xlabel="C2", ylabel="C3")
    with report.plot("Orientation histograms: median and quartiles") as axes:
        for label, places in zip(classes, (others, _thinned(found.places)), strict=True):
            _plot_spread(axes, csm.histograms(image, places), label, first=0)
        axes.set(xlabel="bins after the fullest", ylabel="pixels")


def _add_correlation(report: Report, found: tcm.Outliers) -> None:
    band = found.band
    levels = np.sqrt(band.spectrum)
    shades = (255 * levels / max(levels.max(), 1)).astype(np.uint8)
    report.picture(enlarge(shades), "The mean spectrum")
    report.heading("The ridge band and the feature space")
    with report.plot("Energy by frequency") as axes:
        axes.plot(band.energy / max(band.energy.sum(), 1))
        axes.axvspan(band.low, band.high, alpha=0.2, label=f"{band.low} to {band.high}")
        axes.set(xlabel=f"periods in {spectrum.SIDE} pixels", ylabel="share of the energy")
    with report.plot("The first two principal components") as axes:
        sampled = found.components[found.components.any(axis=2)]
        located = found.components[found.places[:, 1], found.places[:, 0]]
        _plot_dots(axes, _thinned(sampled), _thinned(located))
        axes.set(xlabel="first, standard deviations", ylabel="second")


def _plot_dots(axes: Axes, sampled: NDArray[np.float64], located: NDArray[np.float64]) -> None:
    axes.plot(*sampled.T, ".", markersize=3, alpha=0.4, label="sampled")
    axes.plot(*located.T, "o", markersize=4, label="located")


def _plot_spread(axes: Axes, rows: NDArray[np.generic], label: str, first: int) -> None:
    steps = first + np.arange(rows.shape[1])
    quartiles = np.quantile(rows.astype(float), [0.25, 0.5, 0.75], axis=0) if len(rows) else None
    low, median, high = np.full((3, len(steps)), np.nan) if quartiles is None else quartiles
    (line,) = axes.plot(steps, median, "o-", label=label)
    axes.fill_between(steps, low, high, color=line.get_color(), alpha=0.2)


def _thinned(rows: np.ndarray) -> np.ndarray:
    return rows[np.random.default_rng(0).permutation(len(rows))[:MOST_DOTS]]


def _tinted(image: RidgeImage, mask: NDArray[np.bool_]) -> Pixels:
    colours = np.repeat(image.pixels[:, :, None] + 128.0, 3, axis=2)
    colours[mask] = (colours[mask] + np.array([0, 90, 255])) / 2
    return colours.astype(np.uint8)
