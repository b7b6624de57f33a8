"""Long work: progress with rates on standard error, and threads on every core."""

import os
import sys
import time
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

CORES = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
QUIET_SECONDS = 1.0  # shorter work shows nothing, and does not pay for importing tqdm
LOG_SECONDS = 10.0  # between updates, when standard error is not a terminal
AHEAD_PER_CORE = 8  # bounds the results that wait in memory


@contextmanager
def meter(label: str, total: int | None, unit: str = "it") -> Iterator[Callable[[int], None]]:
    """Gives a function to call with each amount done. The unit "B" is shown as kB and MB."""
    start, done = time.monotonic(), 0
    bar: Any = None

    def advance(amount: int) -> None:
        nonlocal bar, done
        done += amount
        if bar is not None:
            bar.update(amount)
        elif time.monotonic() - start > QUIET_SECONDS:
            from tqdm import tqdm

            bar = tqdm(
                desc=label,
                total=total,
                initial=done,
                unit=unit,
                unit_scale=unit == "B",
                leave=False,
                mininterval=0.1 if sys.stderr.isatty() else LOG_SECONDS,
            )

    try:
        yield advance
    finally:
        if bar is not None:
            bar.close()


def track(items: Collection[Item], label: str, unit: str = "it") -> Iterator[Item]:
    """The items, with progress."""
    with meter(label, len(items), unit) as advance:
        for item in items:
            yield item
            advance(1)


def parallel_map(
    function: Callable[[Item], Result], items: Collection[Item], label: str, unit: str = "it"
) -> Iterator[Result]:
    """Like `map`, lazy and in order, but with progress and a thread on each core.

    It pays for functions that release the GIL, as the C core, OpenCV and numpy do.
    """
    pool = ThreadPoolExecutor(CORES)
    try:
        with meter(label, len(items), unit) as advance:
            for future in _ahead(pool.submit(function, item) for item in items):
                yield future.result()
                advance(1)
    finally:
        pool.shutdown(cancel_futures=True)


def _ahead(futures: Iterable[Future[Result]]) -> Iterator[Future[Result]]:
    waiting: deque[Future[Result]] = deque()
    for future in futures:
        waiting.append(future)
        if len(waiting) > CORES * AHEAD_PER_CORE:
            yield waiting.popleft()
    yield from waiting
