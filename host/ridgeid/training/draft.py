"""A model while it is being learnt."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ridgeid._native import ffi, lib
from ridgeid.model import SIZE, Model


class Draft:
    """`fields` is a rid_model, all zero at first. firmware/core/src/model.h gives the formats."""

    def __init__(self) -> None:
        self.fields: Any = ffi.new(
            "rid_model *", [lib.RID_MODEL_MAGIC, lib.RID_MODEL_VERSION, SIZE]
        )

    def model(self) -> Model:
        body = ffi.buffer(self.fields)[ffi.offsetof("rid_model", "projection") :]
        self.fields.checksum = lib.rid_crc32(0, body, len(body))
        return Model(ffi.buffer(self.fields)[:])


def fill(array: Any, values: ArrayLike, kind: type[np.integer]) -> None:
    """Rounds values into a C array, holding them to its range."""
    limits, rounded = np.iinfo(kind), np.rint(np.asarray(values, np.float64))
    ffi.buffer(array)[:] = rounded.clip(limits.min, limits.max).astype(kind).tobytes()
