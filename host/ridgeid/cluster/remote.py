"""Sends a sweep's fits to a Dask cluster."""

from collections.abc import Iterator
from contextlib import contextmanager

import joblib

from ridgeid.errors import RidgeidError

CONNECT_SECONDS = 5


@contextmanager
def dask_cluster(scheduler: str) -> Iterator[None]:
    """Inside, joblib's work goes to this scheduler's workers, which need ridgeid installed."""
    try:
        from distributed import Client
    except ImportError:
        raise RidgeidError("Dask is not installed", "pip install 'dask[distributed]'") from None
    try:
        client = Client(scheduler, timeout=CONNECT_SECONDS)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise RidgeidError(f"cannot reach the Dask scheduler {scheduler}: {error}") from None
    with client, joblib.parallel_config(backend="dask"):
        yield
