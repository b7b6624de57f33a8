"""The experiments of Xiang and Petersson, "1:N fingerprint classification" (Lund, 2018)."""

from dataclasses import replace

from ridgeid.cluster.settings import Setting

Published = tuple[float, float]  # S_o and S_f, on the thesis's private prints

_of = Setting.of
_HALVES = {"points": 200, "words": 5000, "leaves": 2}

# None stands for a run that the thesis only plots or proposes, or for one of ours.
ROWS: dict[Setting, Published | None] = {
    _of(feature="frequency", method="direct"): (0.3624, 0.5275),
    _of(feature="frequency", method="direct", distance="emd"): None,
    _of(feature="frequency", method="direct", distance="cosine"): None,
    _of(feature="orientation", method="direct"): None,
    _of(feature="frequency"): (0.3406, 0.5085),
    _of(feature="frequency", distance="emd"): None,
    _of(feature="frequency", distance="cosine"): None,
    _of(feature="frequency", svm=True): None,
    _of(feature="frequency", svm=True, balance=0.5): None,
    _of(feature="orientation"): None,
    _of(feature="frequency", method="person-svm"): (0.0689, 0.0707),
    _of(feature="frequency", method="person-centroid"): (0.0412, 0.0426),
    _of(feature="sift", distance="euclidean", **_HALVES): (0.8426, 0.9725),
    _of(feature="sift", distance="euclidean", tfidf=False, **_HALVES): (0.8484, 0.9667),
    _of(feature="sift", **_HALVES): (0.8700, 0.9669),
    _of(distance="euclidean", **_HALVES): (0.8515, 0.9659),
    _of(distance="euclidean", tfidf=False, **_HALVES): (0.9287, 0.9898),
    _of(**_HALVES): (0.8715, 0.9737),
    _of(feature="sift", points=200, words=5000): None,
    _of(points=200, words=5000): None,
    _of(points=50, words=5000): None,
    _of(points=100, words=5000): None,
    _of(points=100, words=10_000): None,
    _of(points=100): None,
    _of(points=250): (0.3975, 0.5615),
    _of(): (0.4303, 0.5856),
    _of(svm=True): None,
    _of(balance=0.5): None,
    _of(svm=True, balance=0.5): None,
    _of(restarts=5): None,
    _of(tfidf=False): None,
    _of(distance="euclidean"): None,
    _of(distance="jaccard"): None,
    _of(method="person-svm"): (0.1607, 0.1644),
    _of(method="person-centroid"): (0.1180, 0.1209),
    _of(feature="core"): None,
    _of(feature="core", words=4096): None,
    _of(method="index"): None,
}

# What its plots of score against cluster count pass through, besides the rows.
CURVES = [
    replace(row, leaves=count)
    for row in ROWS
    if row.leaves == _of().leaves and row.points in (None, _of().points) and row.restarts == 1
    for count in (2, 8, 24)
]
