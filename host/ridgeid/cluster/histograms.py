"""The histograms that the C core computes from a view, and so a device too."""

import numpy as np
from numpy.typing import NDArray

from ridgeid import core
from ridgeid._native import ffi, lib
from ridgeid.errors import RidgeidError
from ridgeid.model import Model

CORE_FEATURES = {
    "orientation": lib.RID_FEATURE_ORIENTATION,
    "frequency": lib.RID_FEATURE_FREQUENCY,
    "core": lib.RID_FEATURE_WORDS,
}


def bins_of(words: int | None) -> int:
    if words and lib.RID_WORDS % words:
        raise RidgeidError(
            f"the core's {lib.RID_WORDS} words cannot be pooled into {words}",
            f"give --words a divisor of {lib.RID_WORDS}",
        )
    return words or int(lib.RID_HISTOGRAM_BINS)


def histogram(view: bytes | None, feature: str, bins: int, model: Model) -> NDArray[np.uint32]:
    """Counts for each bin; all zero without a view."""
    counts = np.zeros(bins, np.uint32)
    if view:
        cells = ffi.from_buffer("uint32_t[]", counts)
        kind, template = CORE_FEATURES[feature], core.native(view)
        core.checked(lib.rid_histogram(cells, bins, kind, template, model.native, core.work()))
    return counts
