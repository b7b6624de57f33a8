"""A model: the descriptor, the vocabulary tree and the scorers, as the core reads them."""

import struct
from functools import cache
from pathlib import Path
from typing import Any

from ridgeid._native import ffi, lib
from ridgeid.errors import RidgeidError
from ridgeid.files import write_private

BUNDLED = Path(__file__).with_name("bundled.model")
SIZE: int = ffi.sizeof("rid_model")


class Model:
    """Checked when it is made. `source` names it in errors."""

    def __init__(self, data: bytes, source: str = "the model") -> None:
        self.data = bytes(data)
        opened = ffi.new("rid_model **")
        if lib.rid_model_open(opened, self.data, len(self.data)) != lib.RID_OK:
            raise RidgeidError(f"{source} {_fault(self.data)}")
        self.native: Any = opened[0]  # points into self.data
        self.id: int = lib.rid_model_id(self.native)

    @staticmethod
    def load(path: Path | str) -> "Model":
        with Path(path).open("rb") as file:
            return Model(file.read(SIZE + 1), str(path))

    @staticmethod
    @cache
    def bundled() -> "Model":
        return Model.load(BUNDLED)

    def save(self, path: Path | str) -> None:
        write_private(Path(path), self.data)

    @property
    def locate_basis(self) -> bytes:
        return bytes(ffi.buffer(self.native.locate_basis))

    def __reduce__(self) -> tuple[type["Model"], tuple[bytes]]:
        return Model, (self.data,)


def _fault(data: bytes) -> str:
    magic, version = struct.unpack_from("<II", data.ljust(8, b"\0"))
    if magic != lib.RID_MODEL_MAGIC:
        return "is not a ridgeid model"
    if len(data) >= 8 and version != lib.RID_MODEL_VERSION:
        return f"is a model of version {version}; this ridgeid reads {lib.RID_MODEL_VERSION}"
    return "is truncated" if len(data) < SIZE else "is damaged"
