import numpy as np

from ridgeid.cluster.compiler import compile_tree
from ridgeid.cluster.experiment import estimator
from ridgeid.cluster.settings import Setting
from ridgeid.model import Model


def seeds():
    """A small tree for each rule and feature, with the checksum that the blind check expects."""
    trees = []
    for feature, distance in [("orientation", "emd"), ("frequency", "jaccard"), ("core", "cosine")]:
        setting = Setting.of(feature=feature, distance=distance, leaves=4, visit=2)
        ones = np.ones(setting.words or 12)
        fitted = estimator(setting, 0).fit(np.random.default_rng(0).dirichlet(ones, 6))
        trees.append(compile_tree(fitted, setting, ones, "abcabc", Model.bundled()).data)
    return [tree[:4] + bytes(4) + tree[8:] for tree in trees]
