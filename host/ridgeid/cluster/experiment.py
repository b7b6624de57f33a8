"""Runs settings on a dataset. The fits go through joblib, and so to any of its back ends."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import stdev

import joblib
import numpy as np
from threadpoolctl import threadpool_limits

from ridgeid import core
from ridgeid.cluster.baselines import ClassCentroid, ClassSVM
from ridgeid.cluster.dataset import Dataset, Features
from ridgeid.cluster.estimators import DivisiveKCentroid, KCentroid, Router
from ridgeid.cluster.scores import Numbers, Pairs, Scores, Search
from ridgeid.cluster.settings import SHORTLIST, Setting
from ridgeid.errors import RidgeidError
from ridgeid.progress import CORES, meter, parallel_map

UPRIGHT_DEGREES = 15
MOST_SVM_TOUCHES = 20_000  # their products take 3.2 GB

Fit = tuple[Router | None, Numbers, list[Numbers]]  # each touch's group, and each probe's route


@dataclass(frozen=True)
class Result:
    """The scores are means over the repeats. The router and the sizes are those of the first."""

    setting: Setting
    router: Router | None  # the fitted estimator; the index has none
    scores: Scores  # of the visited leaves
    s_f_deviation: float | None  # between the repeats
    mean_leaf: float  # touches in those leaves, averaged over the probes
    shortlist: int
    shortlist_scores: Scores  # if the search goes on to, or stops at, `shortlist` touches
    sizes: Numbers
    blank: int  # touches with no points or no usable ridges


def run(
    data: Dataset, settings: Sequence[Setting], shortlist: int = SHORTLIST, repeats: int = 1
) -> list[Result]:
    """A result for each setting. Those that start at random are fitted `repeats` times."""
    if len(data.enrolled) > MOST_SVM_TOUCHES and any(s.method == "person-svm" for s in settings):
        raise RidgeidError(f"--method person-svm takes {MOST_SVM_TOUCHES} touches at most")
    seeds = {s: range(data.seed, data.seed + (repeats if s.leaves else 1)) for s in settings}
    # Our threads already fill the cores, and one thread for each sum keeps results repeatable.
    with threadpool_limits(1):
        pairs = data.pairs
        blank = {s: data.features(s).blank if s.feature else data.views.count(None) for s in seeds}
        fits = _fit_all(data, [(s, seed) for s in settings if s.feature for seed in seeds[s]])
        results = []
        for setting in settings:
            own = [next(fits) if setting.feature else _ask_index(data) for _ in seeds[setting]]
            results.append(_scored(setting, own, pairs, shortlist, blank[setting]))
        next(fits, None)  # lets joblib finish
    return results


def _scored(setting: Setting, fits: list[Fit], pairs: Pairs, shortlist: int, blank: int) -> Result:
    searches = [Search(labels, routes, pairs) for _, labels, routes in fits]
    lengths = [search.lengths(setting.visit or len(search.sizes)) for search in searches]
    scores = [search.scores(length) for search, length in zip(searches, lengths, strict=True)]
    return Result(
        setting=setting,
        router=fits[0][0],
        scores=Scores.mean(scores),
        s_f_deviation=stdev(each.s_f for each in scores) if len(fits) > 1 else None,
        mean_leaf=float(np.mean(lengths)),
        shortlist=shortlist,
        shortlist_scores=Scores.mean([search.scores(shortlist) for search in searches]),
        sizes=searches[0].sizes,
        blank=blank,
    )


def summary(data: Dataset, result: Result) -> dict[str, object]:
    """The figures of a result, as `--json` prints them."""
    turns = [probe.degrees for probe in data.probes]
    upright = np.array([turn is not None and abs(turn) <= UPRIGHT_DEGREES for turn in turns])
    return {
        "s_f": round(result.scores.s_f, 4),
        "s_o": round(result.scores.s_o, 4),
        "mean_leaf": round(result.mean_leaf, 1),
        "s_f_upright": round(result.scores.hit[upright].mean(), 4) if upright.any() else None,
        "s_f_deviation": result.s_f_deviation and round(result.s_f_deviation, 4),
        "shortlist": result.shortlist,
        "s_f_shortlist": round(result.shortlist_scores.s_f, 4),
        "s_o_shortlist": round(result.shortlist_scores.s_o, 4),
        "leaves": len(result.sizes),
        "largest_leaf": int(result.sizes.max()),
        "touches": len(data.enrolled),
        "probes": len(data.probes),
        "blank": result.blank,
        "setting": result.setting.choices,
    }


def estimator(setting: Setting, seed: int) -> Router:
    if setting.method == "person-svm":
        return ClassSVM()
    if setting.method == "person-centroid":
        return ClassCentroid(distance=setting.metric)
    chosen = setting.choices
    common = {"distance": setting.metric, "n_init": chosen["restarts"], "random_state": seed}
    if setting.method == "direct":
        return KCentroid(chosen["leaves"], **common)
    tree = {name: chosen[name] for name in ("max_leaf", "balance", "svm")}
    return DivisiveKCentroid(chosen["leaves"], **common, **tree)


def _fit_all(data: Dataset, runs: Sequence[tuple[Setting, int]]) -> Iterator[Fit]:
    """Each job carries its features, so a worker needs none of the suite's files."""
    tasks = (
        joblib.delayed(_fit)(
            estimator(setting, seed),
            data.features(setting),
            data.people if setting.method.startswith("person") else data.fingers,
        )
        for setting, seed in runs
    )
    with meter("clustering", len(runs), "run") as advance:
        for fit in joblib.Parallel(CORES, prefer="threads", return_as="generator")(tasks):
            advance(1)
            yield fit


def _fit(router: Router, features: Features, classes: Numbers) -> Fit:
    router.fit(features.enrolled, classes)
    return router, router.labels_, list(router.costs(features.probes).argsort(kind="stable"))


def _ask_index(data: Dataset) -> Fit:
    """The inverted index on the same terms: a finger is a group, reached in shortlist order."""
    views = data.views

    def mosaic(finger: int) -> bytes | None:
        usable = [view for n in data.touches_of[finger] if (view := views[n])]
        return core.merge(usable, data.model) if usable else None

    mosaics = list(parallel_map(mosaic, range(len(data.finger_names)), "mosaics"))
    fingers = [finger for finger, template in enumerate(mosaics) if template]
    templates = [template for template in mosaics if template]
    index = core.Index(data.model, templates, [core.postings(t, data.model) for t in templates])

    def route(view: bytes | None) -> Numbers:
        slots = dict.fromkeys(index.search(view).shortlist if view else ())
        return np.array([fingers[slot] for slot in slots], np.intp)

    return None, data.fingers, list(parallel_map(route, data.probe_views, "searching"))
