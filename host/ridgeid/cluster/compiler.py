"""Turns a fitted cluster tree into fixed point, for a device.

firmware/core/cluster/tree_format.h defines the bytes.
"""

import zlib
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from ridgeid._native import ffi, lib
from ridgeid.cluster.distances import Floats
from ridgeid.cluster.estimators import DivisiveKCentroid
from ridgeid.cluster.histograms import CORE_FEATURES
from ridgeid.cluster.settings import Setting
from ridgeid.cluster.tree import Tree
from ridgeid.errors import RidgeidError
from ridgeid.limits import check_count
from ridgeid.model import Model

ONE = lib.RID_TREE_ONE
RULES = {"emd": lib.RID_RULE_EARTH_MOVER, "jaccard": lib.RID_RULE_JACCARD}


def check_flashable(setting: Setting) -> None:
    if setting.method != "divisive":
        raise RidgeidError(f"--method {setting.method} makes no tree", "use --method divisive")
    if setting.feature not in CORE_FEATURES:
        hint = f"use --feature {' or '.join(CORE_FEATURES)}"
        raise RidgeidError(f"a device cannot compute the feature {setting.feature}", hint)
    if setting.choices["leaves"] > lib.RID_TREE_LEAVES:
        raise RidgeidError(f"a device's tree takes --leaves {lib.RID_TREE_LEAVES} at most")
    if setting.choices["visit"] > lib.RID_TREE_VISITS:
        raise RidgeidError(f"a device's tree takes --visit {lib.RID_TREE_VISITS} at most")


def compile_tree(
    fitted: DivisiveKCentroid,
    setting: Setting,
    weights: Floats,
    fingers: Sequence[str],
    model: Model,
) -> Tree:
    """`weights` are those of the bins, and `fingers` names the finger of each fitted row."""
    check_flashable(setting)
    scale = ONE / (weights.max() or 1)
    splits, terms = b"", b""
    for split, (offset, *sides) in zip(fitted.splits_, _quantised(fitted, scale), strict=True):
        bins = [np.flatnonzero(side) for side in sides]
        splits += _packed("rid_tree_split", [offset, split.leaf, *map(len, bins)])
        for side, used in zip(sides, bins, strict=True):
            terms += np.column_stack([used, side[used]]).astype("<i2").tobytes()

    leaves: dict[int, int] = defaultdict(int)  # names that share a CRC share their leaves
    for finger, leaf in zip(fingers, fitted.labels_.tolist(), strict=True):
        leaves[zlib.crc32(finger.encode(errors="replace"))] |= 1 << leaf
    keys, count = sorted(leaves), len(fitted.splits_)
    body = b"".join(
        [
            splits,
            terms,
            np.array(keys, "<u4").tobytes(),
            np.rint(weights * scale).astype("<u2").tobytes(),
            *(leaves[key].to_bytes(count // 8 + 1, "little") for key in keys),
        ]
    )
    body += bytes(-len(body) % 4)
    rule = None if setting.svm else setting.distance
    header = {
        "magic": lib.RID_TREE_MAGIC,
        "version": lib.RID_TREE_VERSION,
        "feature": CORE_FEATURES[str(setting.feature)],
        "rule": RULES.get(str(rule), lib.RID_RULE_PLANE),
        "visits": min(setting.choices["visit"], count + 1),
        "bins": len(weights),
        "splits": count,
        "model": model.id,
        "terms": len(terms) // ffi.sizeof("rid_tree_term"),
        "fingers": len(keys),
    }
    check_count(ffi.sizeof("rid_tree") + len(body), lib.RID_STORE_BLOB_BYTES, "bytes in a tree")
    checked = _packed("rid_tree", header)[ffi.offsetof("rid_tree", "version") :] + body
    return Tree(_packed("rid_tree", header | {"checksum": zlib.crc32(checked)}) + body, model)


def _quantised(fitted: DivisiveKCentroid, scale: float) -> list[tuple[int, Floats, Floats]]:
    """Each split's offset and two sides, for histograms that are multiplied by `scale`."""
    planes = [split.plane for split in fitted.splits_ if split.plane]
    if not planes:
        centres = (np.rint(split.centres * scale) for split in fitted.splits_)
        return [(0, staying, going) for staying, going in centres]
    # One gain for all, since margins add up along a path. Offsets stay under ONE squared.
    gain = ONE / (max(max(abs(normal).max(), abs(at) * scale / ONE) for normal, at in planes) or 1)
    return [
        (round(at * scale * gain), np.rint(normal * gain), np.empty(0)) for normal, at in planes
    ]


def _packed(struct: str, fields: object) -> bytes:
    return bytes(ffi.buffer(ffi.new(f"{struct} *", fields)))
