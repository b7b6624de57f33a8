import numpy as np
import pytest
from click.testing import CliRunner

from ridgeid.cli.main import main
from ridgeid.cluster.compiler import compile_tree
from ridgeid.cluster.experiment import run
from ridgeid.cluster.settings import Setting
from ridgeid.cluster.tree import Tree
from ridgeid.errors import RidgeidError
from ridgeid.images import read_frame

SETTINGS = [
    Setting.of(feature=feature, distance=distance, leaves=12, visit=3)
    for feature in ("orientation", "frequency", "core")
    for distance in ("emd", "euclidean", "cosine", "jaccard")
    if (feature, distance) != ("core", "emd")
] + [
    Setting.of(feature="frequency", distance="emd", svm=True, balance=0.5, leaves=12, visit=3),
    Setting.of(feature="core", svm=True, tfidf=False, leaves=12, visit=3),
    Setting.of(feature="core", words=4096, leaves=12, visit=3),
]


def compiled(data, setting):
    fitted = run(data, [setting])[0].router
    fingers = [touch.finger for touch in data.enrolled]
    return fitted, compile_tree(
        fitted, setting, data.features(setting).weights, fingers, data.model
    )


@pytest.mark.parametrize("setting", SETTINGS, ids=str)
def test_fixed_point_reaches_the_leaves_of_floating_point(data, setting):
    """Only leaves whose costs agree to 0.2% of the largest may change places."""
    fitted, tree = compiled(data, setting)
    for view, costs in zip(
        data.probe_views, fitted.costs(data.features(setting).probes), strict=True
    ):
        if view:
            assert costs[tree.walk(view)] == pytest.approx(
                np.sort(costs)[:3], abs=costs.max() / 500
            )


def test_a_route_admits_its_leaves_fingers_and_any_unknown_finger(data):
    fitted, tree = compiled(data, SETTINGS[0])
    for leaves in ([0], [7], [8, 11]):
        held = np.unique(data.fingers[np.isin(fitted.labels_, leaves)]).tolist()
        assert [n for n, name in enumerate(data.finger_names) if tree.admits(leaves, name)] == held
        assert tree.admits(leaves, "enrolled later")


def test_a_tree_of_one_leaf_admits_everyone(data):
    _, tree = compiled(data, Setting.of(feature="core", leaves=1))
    assert tree.walk(data.views[0]) == [0]
    assert all(tree.admits([0], name) for name in data.finger_names)


def test_any_damage_is_refused(data):
    sound = compiled(data, SETTINGS[0])[1].data
    flipped = (sound[:at] + bytes([sound[at] ^ 1]) + sound[at + 1 :] for at in range(len(sound)))
    for damaged in (b"", sound[:-4], sound + bytes(4), *flipped):
        with pytest.raises(RidgeidError, match="not a cluster tree"):
            Tree(damaged, data.model)


@pytest.mark.parametrize("feature", ["orientation", "frequency", "core"])
def test_a_device_reaches_the_same_leaves_and_searches_only_them(
    command, suite, data, rig, tmp_path, feature
):
    if rig.sensor != data.sensor:
        pytest.skip("the suite is of another sensor")

    def ridgeid(*words):
        return CliRunner().invoke(main, [*map(str, words), "--gallery", str(tmp_path / "gallery")])

    command("--feature", feature, "--leaves", 36, "--visit", 2, "--tree", tmp_path / "tree")
    tree = Tree.load(tmp_path / "tree", data.model)
    assert ridgeid("enroll", suite / "enroll").exit_code == 0
    assert "not a cluster tree" in ridgeid("flash", "--port", rig.port, "--tree", __file__).stderr
    assert ridgeid("flash", "--port", rig.port, "--tree", tmp_path / "tree").exit_code == 0

    found, turned_away = [], []
    with rig.open() as device:
        for probe, view in list(zip(data.probes, data.probe_views, strict=True))[::3]:
            verdict = device.identify(read_frame(probe.path, data.sensor))
            assert verdict.leaves == (tree.walk(view) if view else [])
            assert verdict.best is None or tree.admits(verdict.leaves, verdict.best)
            if verdict.finger == probe.finger:
                found.append(probe)
            elif not tree.admits(verdict.leaves, probe.finger):
                turned_away.append(probe)
    assert found
    assert turned_away

    assert ridgeid("flash", "--port", rig.port).exit_code == 0
    with rig.open() as device:
        verdicts = {p: device.identify(read_frame(p.path, data.sensor)) for p in turned_away}
    assert all(verdict.leaves == [] for verdict in verdicts.values())
    assert any(verdict.finger == probe.finger for probe, verdict in verdicts.items())
