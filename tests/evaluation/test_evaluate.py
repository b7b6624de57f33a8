import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from browser import open_report
from click.testing import CliRunner

from ridgeid.cli.main import main
from ridgeid.images import write_image
from ridgeid.synth import write_prints, write_suite

NAME = "<b>Zoë & $x$"


def ridgeid(*arguments):
    return CliRunner().invoke(main, [str(each) for each in arguments], catch_exceptions=False)


@pytest.fixture(scope="module")
def suite(tmp_path_factory):
    """Six fingers. One probe is blank, and one stranger is really the finger NAME."""
    folder = write_suite(tmp_path_factory.mktemp("suite"), 6, touches=8, probes=4, strangers=2)
    for role in "enroll", "probe":
        (folder / role / "0000-1").rename(folder / role / NAME)
    write_image(folder / "probe" / NAME / "00.png", np.full((192, 192), 230, np.uint8))
    shutil.copy(folder / "enroll" / NAME / "00.png", folder / "stranger/0000-4/03.png")
    return folder


def test_the_figures_are_those_of_enroll_and_identify(suite, tmp_path):
    ridgeid("enroll", "--gallery", tmp_path / "g", suite / "enroll")
    lines = ridgeid("identify", "--gallery", tmp_path / "g", "--json", suite / "probe").stdout
    answers = [json.loads(line) for line in lines.splitlines()]
    missed = sum(each["finger"] != Path(each["image"]).parent.name for each in answers)
    searched = [each for each in answers if each["shortlist"]]

    figures = json.loads(ridgeid("evaluate", suite, "--json").stdout)
    assert 1 <= missed <= 3
    assert figures["fnir_default"] == round(missed / 24, 5)
    assert figures["penetration"] == pytest.approx(
        np.mean([each["penetration"] for each in searched]), abs=1e-4
    )
    counts = ["enrolled", "probes", "strangers", "strangers_accepted", "probes_refused"]
    assert [figures[name] for name in counts] == [6, 24, 8, 1, 1]
    assert all(low <= figures[name] <= high for name, (low, high) in figures["bounds"].items())


def test_the_report_shows_the_figures_and_the_failures(suite, tmp_path):
    result = ridgeid("evaluate", suite, "--report", tmp_path / "report.html")
    page = open_report(tmp_path / "report.html")
    rates, misses, strangers = page.tables
    assert len(rates) == 7
    for label, value, bounds, _ in rates[1:]:
        assert f"{label} {value} ({bounds})" in " ".join(result.stdout.split())
    assert page.facts["Strangers accepted"] == "1 of 8"
    assert [row[2] for row in misses if row[0] == NAME] == ["1"]
    assert strangers[1][:2] == ["0000-4/03.png", NAME]
    assert len(page.images) == 3
    assert "cannot show an FPIR under 12.50%" in result.stderr


def test_a_suite_of_blank_frames_misses_everything(tmp_path):
    for role in "enroll", "probe":
        (tmp_path / role / "a").mkdir(parents=True)
        write_image(tmp_path / role / "a/0.png", np.zeros((192, 192), np.uint8))
    result = ridgeid("evaluate", tmp_path, "--json", "--report", tmp_path / "report.html")
    figures = json.loads(result.stdout)
    assert (figures["enrolled"], figures["hit_rate"], figures["fnir_default"]) == (0, 0, 1)
    assert "no strangers" in (tmp_path / "report.html").read_text()


@pytest.mark.parametrize(
    ("options", "message"),
    [(["--sensor", "96x96"], "wrong size"), (["--report", "absent/r.html"], "no folder absent")],
)
def test_a_mistake_gets_one_line(suite, options, message):
    result = ridgeid("evaluate", suite, *options)
    assert (result.exit_code, result.stderr.count("\n")) == (2, 1)
    assert message in result.stderr


def test_a_plain_folder_of_scans_is_split(tmp_path):
    (prints,) = write_prints(tmp_path, fingers=4, impressions=3).iterdir()
    assert "give --split N" in ridgeid("evaluate", prints).stderr
    assert "none is left" in ridgeid("evaluate", prints, "--split", 3).stderr
    figures = json.loads(ridgeid("evaluate", prints, "--split", 1, "--dpi", 508, "--json").stdout)
    counts = ["enrolled", "probes", "strangers", "strangers_accepted", "fnir_default"]
    assert [figures[name] for name in counts] == [3, 6, 3, 0, 0]
