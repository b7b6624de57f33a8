import json

import numpy as np
import pytest
from browser import open_report
from click.testing import CliRunner
from locate.prints import SENSOR
from PIL import Image

from ridgeid.cli.main import main
from ridgeid.synth import Finger


def run(*arguments):
    return CliRunner().invoke(main, ["locate", *map(str, arguments)], catch_exceptions=False)


def record(*arguments):
    result = run(*arguments, "--json")
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


@pytest.fixture
def touch(tmp_path):
    path = tmp_path / "<b>touch.png"
    Image.fromarray(Finger(2).touch(SENSOR)).save(path)
    return path


@pytest.mark.parametrize("method", ["csm", "tcm"])
def test_json_picture_and_report(method, touch, tmp_path):
    picture, report = tmp_path / "points.png", tmp_path / "report.html"
    found = record(touch, "--method", method, "-o", picture, "--report", report)
    assert (found["method"], found["dpi"]) == (method, 363)
    assert 0 < len(found["points"]) < found["sampled"]

    red, green, _ = np.asarray(Image.open(picture), int).transpose(2, 0, 1)
    ys, xs = np.nonzero(red - green > 100)
    for point in found["points"]:
        assert np.hypot(xs / 3 - point["x"], ys / 3 - point["y"]).min() < 5

    page = open_report(report)
    assert page.facts["Points"] == str(len(found["points"]))
    assert touch.name in page.text
    plots = {"csm": "The third harmonic against", "tcm": "The first two principal components"}
    assert any(caption.startswith(plots[method]) for caption in page.images)


def test_text_lists_each_point(touch):
    assert len(run(touch).stdout.splitlines()) == 2 + len(record(touch)["points"])


def test_options_reach_the_method(touch):
    found = record(touch, "--places", "skeleton", "--radius", "4.5", "--no-cluster")
    assert found["options"]["places"] == "skeleton"
    assert {point["radius"] for point in found["points"]} == {4.5}
    assert all(c3 >= c2 for c2, c3, _, _ in (point["signature"] for point in found["points"]))
    assert record(touch, "--radius", "period") == record(touch)


def test_the_bundled_model_has_a_basis(touch):
    everywhere, both = record(touch), record(touch, "--places", "both")
    assert both["options"]["autocorrelation"] and both["points"]
    assert both["sampled"] < everywhere["sampled"] / 8
    assert len(record(touch, "--signature", "long")["points"][0]["signature"]) == 7


def test_the_band_can_come_from_other_prints(touch, tmp_path):
    stripes = 128 + 100 * np.cos(np.indices((200, 152)).sum(axis=0) * 2 * np.pi * 30 / 256 / 2**0.5)
    (tmp_path / "set").mkdir()
    Image.fromarray(stripes.astype(np.uint8)).save(tmp_path / "set" / "stripes.png")
    assert record(touch, "--method", "tcm", "--band-from", tmp_path / "set")["band"]["peak"] == 30


def test_a_whole_impression(tmp_path):
    press = Finger(2).press()
    Image.fromarray(press.image).save(tmp_path / "whole.png")
    points = record(tmp_path / "whole.png")["points"]
    assert len(points) > len(press.minutiae) / 2
    assert np.mean([press.contact[round(p["y"]), round(p["x"])] for p in points]) > 0.8


@pytest.mark.parametrize("method", ["csm", "tcm"])
def test_an_image_without_points(method, tmp_path):
    Image.new("L", (90, 70), 255).save(tmp_path / "blank.png")
    report = tmp_path / "report.html"
    assert record(tmp_path / "blank.png", "--method", method, "--report", report)["points"] == []
    assert "No point was located" in report.read_text()


@pytest.mark.parametrize(
    "arguments, cause",
    [
        ("--method tcm --port loop://", "only on the host"),
        ("--method tcm --radius 4", "--radius does not apply"),
        ("--templates gabor", "--templates does not apply"),
        ("--band-from .", "--band-from does not apply"),
        ("--blocks shifted", "uses no blocks"),
        ("--places brightest --blocks sliding", "only its centre"),
        ("--radius 1 --radii 3", "from 2 to 64"),
        ("--radius nan", "from 1 to 64"),
        ("--radius wide", "a number of pixels"),
        ("--threshold 1.5", "from 0 to 0.99"),
        ("--method tcm --local-frequency --accumulate orientation", "leaves no features"),
        ("--method tcm --outlier 0", "above 0"),
        ("--no-cluster --min-cluster 3", "does not apply"),
        ("--method tcm --min-cluster 0", "from 1 to 56"),
        ("--dpi 72", "not in the range"),
    ],
)
def test_impossible_options(arguments, cause, touch):
    result = run(touch, *arguments.split())
    assert result.exit_code == 2 and cause in result.stderr and not result.stdout


def test_the_print_is_not_overwritten(touch):
    before = touch.read_bytes()
    assert run(touch, "-o", touch).exit_code == 2
    assert touch.read_bytes() == before


def test_a_tiny_image(tmp_path):
    Image.new("L", (40, 3)).save(tmp_path / "tiny.png")
    result = run(tmp_path / "tiny.png")
    assert result.exit_code == 2 and "too small" in result.stderr
