"""A suite as the clustering sees it: histograms and overlaps, each computed once and cached."""

import os
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

import joblib
import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from ridgeid import _native, core
from ridgeid.cluster import histograms, sift
from ridgeid.cluster.distances import Floats, Rows, stacked
from ridgeid.cluster.overlaps import read_overlaps
from ridgeid.cluster.scores import Numbers, Pairs
from ridgeid.cluster.settings import Setting
from ridgeid.errors import RidgeidError
from ridgeid.images import read_frame
from ridgeid.model import Model
from ridgeid.progress import parallel_map
from ridgeid.sensors import Sensor
from ridgeid.suite import read_suite

Value = TypeVar("Value")

CACHE_VERSION = 1  # raise it when the Python code computes other features than before
CACHE_BYTES = 2**30


def default_cache() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "ridgeid" / "cluster"


class Features:
    """Counts as histograms: shares of their total, times an inverse document frequency if asked."""

    def __init__(self, counts: sparse.csr_array, enrolled: int, tfidf: bool) -> None:
        self.weights = np.ones(counts.shape[1])
        if tfidf:
            holders = np.bincount(counts[:enrolled].indices, minlength=counts.shape[1])
            self.weights = np.log(enrolled / (1 + holders)).clip(min=0)
        rows = normalize(counts.astype(np.float64), "l1")
        rows.data *= self.weights[rows.indices]
        self.enrolled: Rows = rows[:enrolled]
        self.probes: Rows = rows[enrolled:]
        self.blank = int(np.count_nonzero(np.diff(counts.indptr) == 0))


class Dataset:
    """A suite's enrolled touches and probes. Its strangers play no part.

    Overlaps come from `overlap_file`, or else from the core. `cache` is a folder, or None.
    """

    def __init__(
        self,
        folder: Path,
        sensor: Sensor,
        *,
        model: Model | None = None,
        overlap_file: Path | None = None,
        cache: Path | None = None,
        seed: int = 0,
    ) -> None:
        suite = read_suite(folder)
        if not suite.probe:
            raise RidgeidError(f"{folder} has no probes", "put them in probe/<finger>/")
        self.enrolled, self.probes = suite.enroll, suite.probe
        self.sensor, self.seed, self.model = sensor, seed, model or Model.bundled()
        self._paths = [touch.path for touch in (*self.enrolled, *self.probes)]
        self._overlap_file = overlap_file
        self._counts: dict[tuple[Any, ...], sparse.csr_array] = {}

        numbers = {name: number for number, name in enumerate(suite.enrolments)}
        self.finger_names = list(numbers)
        self.fingers: Numbers = np.array([numbers[touch.finger] for touch in self.enrolled])
        self.people: Numbers = np.unique([t.person for t in self.enrolled], return_inverse=True)[1]
        ends = np.bincount(self.fingers).cumsum()
        self.touches_of = np.split(self.fingers.argsort(kind="stable"), ends[:-1])  # each finger
        self._own = [self.touches_of[numbers[probe.finger]] for probe in self.probes]

        if cache:
            cache.mkdir(mode=0o700, parents=True, exist_ok=True)  # it holds biometric data
        self._memory = joblib.Memory(cache, verbose=0)
        self._memory.reduce_size(CACHE_BYTES)
        self._stamp = joblib.hash((CACHE_VERSION, repr(sensor), _stamps(self._paths)))
        self._core = (self.model.id, _stamps([Path(_native.__file__)]))

    @cached_property
    def views(self) -> list[bytes | None]:
        """Of the enrolled touches, then the probes. None where the core refuses the image."""

        def view_of(path: Path) -> bytes | None:
            view = core.extract(read_frame(path, self.sensor), self.sensor)
            return view if isinstance(view, bytes) else None

        return self._cached(
            ("views", self._core), lambda: list(parallel_map(view_of, self._paths, "views"))
        )

    @property
    def probe_views(self) -> list[bytes | None]:
        return self.views[len(self.enrolled) :]

    @cached_property
    def pairs(self) -> Pairs:
        sizes = [len(own) for own in self._own]
        if self._overlap_file:
            overlap = read_overlaps(self._overlap_file, [p.path for p in self.probes], sizes)
        else:
            overlap = self._cached(("overlaps", self._core), self._align)
        return Pairs(np.repeat(np.arange(len(sizes)), sizes), np.concatenate(self._own), overlap)

    def features(self, setting: Setting) -> Features:
        key = (setting.feature, setting.points, setting.words)
        if key not in self._counts:
            maker = self.seed if setting.points else self._core
            self._counts[key] = self._cached((*key, maker), lambda: self._count(setting))
        return Features(self._counts[key], len(self.enrolled), bool(setting.tfidf))

    def _count(self, setting: Setting) -> sparse.csr_array:
        feature, split = str(setting.feature), len(self.enrolled)
        if setting.points and setting.words:
            paths = self._paths[:split], self._paths[split:]
            return sift.count_words(
                *paths, self.sensor, feature, setting.points, setting.words, self.seed
            )
        bins = histograms.bins_of(setting.words)
        rows = parallel_map(
            lambda view: histograms.histogram(view, feature, bins, self.model), self.views, feature
        )
        return stacked(rows)

    def _align(self) -> Floats:
        """A touch that the matcher cannot place against its probe counts as no overlap."""
        views, probe_views = self.views, self.probe_views

        def overlap(probe: bytes | None, touch: bytes | None) -> float:
            comparison = core.compare(probe, touch, self.model) if probe and touch else None
            return comparison.overlap if comparison and comparison.matched else 0.0

        def overlaps(probe: int) -> list[float]:
            return [overlap(probe_views[probe], views[touch]) for touch in self._own[probe]]

        return np.concatenate(list(parallel_map(overlaps, range(len(self.probes)), "overlaps")))

    def _cached(self, key: tuple[Any, ...], compute: Callable[[], Value]) -> Value:
        value: Value = self._memory.cache(_call, ignore=["compute"])((self._stamp, key), compute)
        return value


def _call(key: object, compute: Callable[[], Value]) -> Value:
    return compute()


def _stamps(paths: list[Path]) -> str:
    """Changes when any of the files does."""
    stats = ((path.absolute(), path.stat()) for path in paths)
    return repr([(str(path), stat.st_size, stat.st_mtime_ns) for path, stat in stats])
