import shutil
import socket

import numpy as np
import pytest
from browser import open_report
from distributed import Client, LocalCluster

from ridgeid.cluster import remote, sift, thesis
from ridgeid.cluster.settings import Setting
from ridgeid.images import write_image
from ridgeid.sensors import DEFAULT_SENSOR

SMALL = ("--points", 40, "--words", 50, "--leaves", 6)


@pytest.fixture
def copy(suite, tmp_path):
    return shutil.copytree(suite, tmp_path / "suite")


def test_the_default_is_the_thesis_best_setting():
    assert str(Setting.of()) == "gftt, 500 points, 1000 words, tf-idf, cosine, divisive, 69 leaves"


def test_one_leaf_holds_every_finger(command):
    (record,) = command("--feature", "frequency", "--leaves", 1).records
    assert (record["s_f"], record["mean_leaf"]) == (1, 72)
    assert 0.5 < record["s_o"] < 1


@pytest.mark.parametrize("feature", ["orientation", "frequency", "core", "gftt", "sift"])
def test_each_feature_beats_chance(command, feature):
    small = SMALL[:4] if feature in ("gftt", "sift") else ()
    (record,) = command("--feature", feature, *small, "--leaves", 24, "--repeats", 3).records
    chance = 1 - (1 - record["mean_leaf"] / 72) ** 6
    assert record["s_f"] > chance
    assert record["s_o"] <= record["s_f"]


def test_visiting_more_leaves_finds_more(command):
    records = command("--feature", "frequency", "--leaves", 12, "--sweep", "visit=1,3,12").records
    assert records[0]["s_f"] < records[1]["s_f"] <= records[2]["s_f"] == 1
    assert records[0]["mean_leaf"] < records[1]["mean_leaf"] < records[2]["mean_leaf"] == 72


def test_the_index_beats_a_class_for_each_person(command):
    (index,) = command("--method", "index", "--shortlist", 6).records
    sweep = ("--sweep", "method=person-svm,person-centroid")
    for baseline in command("--feature", "frequency", *sweep, "--shortlist", 6).records:
        assert (baseline["leaves"], baseline["mean_leaf"]) == (3, 24)  # four fingers a person
        assert baseline["s_f"] > 1 / 3
        assert baseline["s_f_shortlist"] < index["s_f_shortlist"]


def test_the_thesis_is_one_command(command, monkeypatch):
    rows = {row: figures for row, figures in thesis.ROWS.items() if not row.points}
    monkeypatch.setattr("ridgeid.cli.cluster.ROWS", rows)
    assert [Setting(**r["setting"]) for r in command("--thesis").records] == list(rows)


def test_overlaps_come_from_a_file(command, data, tmp_path):
    rows = (f"{probe.path}\t50\t0\t0\t0\t0\t50\n" for probe in data.probes)
    (tmp_path / "overlaps").write_text("".join(rows))
    arguments = ("--feature", "frequency", "--leaves", 1, "--overlaps", tmp_path / "overlaps")
    assert command(*arguments).records[0]["s_o"] == 0.75


def test_features_are_cached_until_an_image_changes(command, copy, monkeypatch):
    first, count_words = command(*SMALL, on=copy).records, sift.count_words
    monkeypatch.setattr(sift, "count_words", lambda *_: 1 / 0)
    assert command(*SMALL, on=copy).records == first
    next(copy.glob("probe/*/*.png")).touch()
    counted = []
    monkeypatch.setattr(
        sift, "count_words", lambda *given: counted.append(1) or count_words(*given)
    )
    assert command(*SMALL, on=copy).records == first
    assert counted


@pytest.mark.parametrize("arguments", [SMALL, ("--feature", "core"), ("--method", "index")])
@pytest.mark.parametrize(("pattern", "blank"), [("*/*/00.png", 24), ("*/*/*.png", 120)])
def test_images_without_points_are_counted(command, copy, arguments, pattern, blank):
    for path in copy.glob(pattern):
        write_image(path, np.full(DEFAULT_SENSOR.shape, 200, np.uint8))
    result = command(*arguments, on=copy)
    assert result.records[0]["blank"] == blank
    assert f"{blank} touches have no points" in result.stderr


def test_too_many_leaves_give_fewer_and_a_note(command):
    result = command("--feature", "frequency", "--leaves", 100)
    assert result.records[0]["leaves"] == 72
    assert "too few or too alike" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--distance emd", "words have none"),
        ("--feature frequency --tfidf", "--tfidf does not go with --feature frequency"),
        ("--feature core --points 9", "--points does not go with --feature core"),
        ("--feature core --words 1000", "cannot be pooled into 1000"),
        ("--method direct --svm", "--svm does not go with --method direct"),
        ("--method person-svm --leaves 4", "--leaves does not go with --method person-svm"),
        ("--leaves 2 --visit 3", "cannot visit 3 leaves out of 2"),
        ("--leaves 0", "not in the range"),
        ("--balance nan", "from 0 to 1"),
        ("--sweep colour=red", "write NAME=A,B"),
        ("--sweep leaves=2,x", "'x' is not a valid integer"),
        ("--leaves 2 --sweep leaves=3", "both set and swept"),
        ("--thesis --leaves 2", "chooses its own settings"),
        ("--tree t", "a device cannot compute the feature gftt"),
        ("--tree t --feature core --method direct", "makes no tree"),
        ("--tree t --feature core --leaves 300", "256 at most"),
        ("--report absent/r.html", "there is no folder absent"),
        ("--sensor 96x96", "wrong size"),
    ],
)
def test_impossible_options_are_refused(command, arguments, message):
    result = command(*arguments.split())
    assert result.exit_code == 2
    assert message in result.stderr


def test_a_sweep_gives_the_same_on_a_dask_cluster(command):
    sweep = ("--feature", "frequency", "--sweep", "leaves=2,8", "--sweep", "svm=no,yes")
    loopback = {"host": "127.0.0.1", "dashboard_address": None}
    with (
        LocalCluster(n_workers=1, threads_per_worker=2, **loopback) as dask,
        Client(dask) as client,
    ):
        records = command(*sweep, "--scheduler", dask.scheduler_address).records
        assert sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values()) > 0
    assert len(records) == 4
    assert records == command(*sweep).records


def test_an_absent_scheduler_is_named(command, monkeypatch):
    monkeypatch.setattr(remote, "CONNECT_SECONDS", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        result = command("--scheduler", f"tcp://127.0.0.1:{deaf.getsockname()[1]}")
    assert result.exit_code == 2
    assert "cannot reach the Dask scheduler" in result.stderr


def test_the_report_shows_the_thesis_plots_in_a_browser(command, copy, tmp_path):
    for role in ("enroll", "probe"):
        for finger in list((copy / role).iterdir()):
            finger.rename(finger.with_name(f"<b>${finger.name}$"))
    (record,) = command(*SMALL, "--report", tmp_path / "report.html", on=copy).records
    page = open_report(tmp_path / "report.html")
    assert float(page.facts["S_f"]) == pytest.approx(record["s_f"], abs=0.001)
    for plot in ("against clusters", "against keypoints", "against words", "radius", "histograms"):
        assert any(plot in caption for caption in page.images)
    _, worst, runs = page.tables
    assert worst[1][0].startswith("<b>$")
    assert runs[1][4] == page.facts["S_f"]
