"""A compiled cluster tree on the host."""

from collections.abc import Sequence
from pathlib import Path
from typing import Self

from ridgeid import core
from ridgeid._native import ffi, lib
from ridgeid.errors import RidgeidError
from ridgeid.model import Model


class Tree:
    """Walked by the same C code as on a device."""

    def __init__(self, data: bytes, model: Model, source: str = "this") -> None:
        self.data, self._model = data, model
        self._handle = ffi.new("const rid_tree **")
        if lib.rid_tree_open(self._handle, data, len(data), model.native) != lib.RID_OK:
            raise RidgeidError(
                f"{source} is not a cluster tree, or is damaged, or uses another model's words",
                "make it again with `ridgeid cluster --tree`",
            )

    @classmethod
    def load(cls, path: Path, model: Model) -> Self:
        with path.open("rb") as file:
            return cls(file.read(lib.RID_STORE_BLOB_BYTES), model, str(path))

    def walk(self, view: bytes) -> list[int]:
        """The leaves that a view visits, the nearest first."""
        route = ffi.new("rid_route *")
        tree, model = self._handle[0], self._model.native
        core.checked(lib.rid_tree_walk(route, core.native(view), tree, model, core.work()))
        return list(route.leaves[0 : route.count])

    def admits(self, leaves: Sequence[int], finger: str) -> bool:
        """Would a device search this finger, on a route through these leaves?"""
        route = ffi.new("rid_route *", [len(leaves), list(leaves)])
        name = finger.encode()
        return bool(lib.rid_tree_admits(self._handle[0], route, name, len(name)))
