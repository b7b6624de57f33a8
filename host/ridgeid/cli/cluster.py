"""`cluster`: the clustering thesis's methods, run on a suite."""

import json
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ridgeid.cli import options
from ridgeid.cli.output import warn
from ridgeid.cluster import settings
from ridgeid.cluster.settings import Setting
from ridgeid.cluster.thesis import CURVES, ROWS
from ridgeid.errors import RidgeidError
from ridgeid.sensors import Sensor

if TYPE_CHECKING:
    from ridgeid.cluster.dataset import Dataset
    from ridgeid.cluster.experiment import Result

COUNT = click.IntRange(1)

# A setting's choices: their types, and their help.
CHOICES: dict[str, tuple[Any, str]] = {
    "feature": (
        click.Choice(list(settings.FEATURES)),
        "A 12-bin histogram, or a bag of words: SIFT descriptors at SIFT or at GFTT points, or "
        "the core's own descriptors.  [default: gftt]",
    ),
    "points": (click.IntRange(1, 5000), "Keypoints a touch, for sift and gftt.  [default: 500]"),
    "words": (
        click.IntRange(1, settings.MOST_WORDS),
        "The vocabulary's size.  [default: 1000, or 64 for core]",
    ),
    "tfidf": (click.BOOL, "Weigh rare words up.  [default: on]"),
    "distance": (
        click.Choice(settings.DISTANCE_NAMES),
        "emd is the earth mover's, for the histograms.  [default: the feature's best]",
    ),
    "method": (
        click.Choice(list(settings.METHODS)),
        "K-centroid, a class for each person, or ridgeid's own index.  [default: divisive]",
    ),
    "leaves": (click.IntRange(1, settings.MOST_LEAVES), "How many clusters.  [default: 69]"),
    "max_leaf": (COUNT, "Split until no leaf holds more touches than this."),
    "balance": (
        click.FLOAT,
        "After a split, move this share (0 to 1) of the stray touches to the rest of their finger.",
    ),
    "svm": (click.BOOL, "Route by a linear SVM at each split.  [default: off]"),
    "restarts": (click.IntRange(1, 1000), "Random starts; the tightest is kept.  [default: 1]"),
    "visit": (COUNT, "Leaves that a probe searches.  [default: 1]"),
}


def _choices(command: options.Command) -> options.Command:
    for name, (kind, text) in reversed(CHOICES.items()):
        flag = f"--{name}/--no-{name}" if kind is click.BOOL else f"--{name.replace('_', '-')}"
        command = click.option(flag, type=kind, default=None, help=text)(command)
    return command


def _swept(context: click.Context, option: click.Parameter, texts: list[str]) -> dict[str, Any]:
    swept: dict[str, list[Any]] = {}
    for text in texts:
        name, equals, values = text.replace("max-leaf=", "max_leaf=").partition("=")
        if name not in CHOICES or not equals:
            raise click.BadParameter(f"write NAME=A,B with one of {', '.join(CHOICES)}")
        convert = CHOICES[name][0].convert
        swept.setdefault(name, []).extend(convert(v, option, context) for v in values.split(","))
    return swept


@click.command()
@click.argument("suite", type=options.PATH)
@options.sensor()
@_choices
@click.option(
    "--sweep",
    multiple=True,
    metavar="NAME=A,B",
    callback=_swept,
    help="Run each of these values of an option above. Several sweeps multiply.",
)
@click.option("--thesis", is_flag=True, help="Run all the thesis's experiments, and the index.")
@click.option(
    "--shortlist",
    type=click.IntRange(1, 10**9),
    default=settings.SHORTLIST,
    show_default=True,
    help="Also score each run as if it searched this many touches.",
)
@click.option("--overlaps", type=options.FILE, help="Overlaps for S_o, in the thesis's format.")
@click.option("--seed", type=click.IntRange(0, 2**31), default=0, help="For all that is random.")
@click.option(
    "--repeats", type=click.IntRange(1, 100), default=1, help="Average over so many clusterings."
)
@click.option("--scheduler", metavar="ADDRESS", help="Fit on this Dask cluster.")
@click.option("--cache/--no-cache", default=True, help="Keep features for the next run.")
@options.model()
@options.as_json()
@click.option("--report", type=options.OUTPUT, help="Write plots and tables to this HTML file.")
@click.option("--tree", type=options.OUTPUT, help="Write the tree, for `ridgeid flash --tree`.")
def cluster(
    suite: Path,
    sensor: Sensor,
    sweep: dict[str, list[Any]],
    thesis: bool,
    shortlist: int,
    overlaps: Path | None,
    seed: int,
    repeats: int,
    scheduler: str | None,
    cache: bool,
    model: Path | None,
    as_json: bool,
    report: Path | None,
    tree: Path | None,
    **choices: Any,
) -> None:
    """Cluster a suite's touches, and score the clusters.

    The score is how often a probe lands with its own finger. With no options, this is the best
    setting of the thesis "1:N fingerprint classification".
    """
    asked = _asked(choices, sweep, thesis)

    from ridgeid.cluster import dataset, experiment, remote
    from ridgeid.cluster.compiler import check_flashable
    from ridgeid.model import Model

    if tree:
        if len(asked) > 1 or repeats > 1:
            raise RidgeidError(
                "--tree writes one tree", "leave out --sweep, --thesis and --repeats"
            )
        check_flashable(asked[0])
    data = dataset.Dataset(
        suite,
        sensor,
        model=Model.load(model) if model else None,
        overlap_file=overlaps,
        cache=dataset.default_cache() if cache else None,
        seed=seed,
    )
    runs = asked
    if report and not sweep:
        runs = asked + CURVES if thesis else asked[0].neighbours()
    with remote.dask_cluster(scheduler) if scheduler else nullcontext():
        results = experiment.run(data, runs, shortlist, repeats)
    _show(data, results[: len(asked)], as_json)
    if tree:
        _write_tree(tree, data, results[0])
    if report:
        from ridgeid.cluster.report import write_report

        write_report(report, data, results, results[asked.index(Setting.of()) if thesis else 0])


def _asked(choices: dict[str, Any], sweep: dict[str, list[Any]], thesis: bool) -> list[Setting]:
    given = {name for name, value in choices.items() if value is not None}
    if thesis and (given or sweep):
        raise RidgeidError(
            "--thesis chooses its own settings", f"leave out {min(given | {*sweep})}"
        )
    if twice := given & sweep.keys():
        raise RidgeidError(f"{min(twice)} is both set and swept")
    return list(ROWS) if thesis else settings.grid(choices, sweep)


def _show(data: "Dataset", results: "list[Result]", as_json: bool) -> None:
    from ridgeid.cluster.experiment import summary

    first = results[0]
    if as_json:
        for result in results:
            click.echo(json.dumps(summary(data, result)))
    elif len(results) > 1:
        from ridgeid.cluster.report import table

        columns, rows = table(results)
        for cells in [columns, ["---", *["---:"] * (len(columns) - 1)], *rows]:
            click.echo(f"| {' | '.join(cells)} |")
    else:
        click.echo(first.setting)
        scores = f"S_f {first.scores.s_f:.3f}, S_o {first.scores.s_o:.3f}"
        click.echo(f"{scores}, mean leaf {first.mean_leaf:.0f} of {len(data.enrolled)} touches")
    if blank := max(result.blank for result in results):
        warn(f"note: {blank} touches have no points or no usable ridges, so an empty histogram")
    for result in results:
        setting, made = result.setting, len(result.sizes)
        if setting.leaves and made < setting.leaves and (setting.max_leaf or 1) == 1:
            warn(f"note: {setting}: the touches are too few or too alike for over {made} leaves")


def _write_tree(path: Path, data: "Dataset", result: "Result") -> None:
    from ridgeid.cluster.compiler import compile_tree
    from ridgeid.cluster.estimators import DivisiveKCentroid
    from ridgeid.files import write_private

    assert isinstance(result.router, DivisiveKCentroid)
    weights, fingers = data.features(result.setting).weights, [t.finger for t in data.enrolled]
    tree = compile_tree(result.router, result.setting, weights, fingers, data.model)
    write_private(path, tree.data)
