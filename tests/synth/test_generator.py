import csv

import cv2
import numpy as np
import pytest
from click.testing import CliRunner
from scipy.spatial.distance import cdist

from ridgeid.cli.main import main
from ridgeid.sensors import SENSORS
from ridgeid.synth import DPI, Finger
from ridgeid.synth.flow import draw_flow

MM = DPI / 25.4


def skeleton_ends(lines):
    """Where the lines of a binary picture end: the classic way to find minutiae."""
    thin = cv2.ximgproc.thinning(lines.astype(np.uint8) * 255) // 255
    neighbours = cv2.filter2D(thin, -1, np.ones((3, 3))) - 1
    return np.argwhere(thin & (neighbours == 1))[:, ::-1]


def test_a_touch_follows_from_the_seed_the_finger_and_the_press():
    frame = Finger(3).touch()
    assert np.array_equal(frame, Finger(3).labelled_touch().frame)
    for other in Finger(4).touch(), Finger(3, seed=1).touch(), Finger(3).touch(press=1):
        assert not np.array_equal(frame, other)


@pytest.mark.parametrize(
    ("kind", "cores"),
    [("arch", 0), ("tented arch", 1), ("left loop", 1), ("right loop", 1), ("whorl", 2)],
)
def test_each_pattern_has_its_cores_and_deltas(kind, cores):
    axis = np.linspace(-11, 11, 220, dtype=np.float32)
    doubled = np.exp(
        2j * draw_flow(kind, axis[None], axis[:, None], np.random.default_rng(1)).angle
    )
    ring = [doubled[:-1, :-1], doubled[:-1, 1:], doubled[1:, 1:], doubled[1:, :-1]]
    turns = np.rint(sum(np.angle(ring[n] / ring[n - 1]) for n in range(4)) / (2 * np.pi))
    assert ((turns > 0).sum(), (turns < 0).sum()) == (cores, cores)


def test_ridge_period_and_minutia_density_are_an_adults():
    touches = [Finger(n).labelled_touch() for n in range(12)]
    frequency = np.hypot(*np.meshgrid(*[np.fft.fftfreq(192)] * 2))
    power = sum(np.abs(np.fft.fft2(t.frame - t.frame.mean())) ** 4 for t in touches)
    power[frequency < 1 / MM] = 0
    assert 0.43 < power.sum() / (power * frequency).sum() / MM < 0.5
    assert 0.18 < np.mean([len(t.minutiae) for t in touches]) / (192 / MM) ** 2 < 0.36


def test_the_true_minutiae_are_where_ridges_and_valleys_end():
    near_an_end, near_a_truth, right_kind = [], [], []
    for number in range(8):
        touch = Finger(number).labelled_touch(degrees=50 * number)
        grey = touch.frame.astype(np.float32)
        ridges = cv2.GaussianBlur(grey, (0, 0), 1.3) < cv2.GaussianBlur(grey, (0, 0), 6)
        inner = touch.minutiae[(np.abs(touch.minutiae[:, :2] - 96) < 80).all(axis=1)]
        endings, forks = skeleton_ends(ridges), skeleton_ends(~ridges)
        to_ending, to_fork = (cdist(inner[:, :2], ends).min(axis=1) for ends in (endings, forks))
        near_an_end += list(np.minimum(to_ending, to_fork) < 7)
        right_kind += list((to_fork < to_ending) == inner[:, 3])
        ends = np.vstack([endings, forks])
        ends = ends[(np.abs(ends - 96) < 80).all(axis=1)]
        near_a_truth += list(cdist(ends, touch.minutiae[:, :2]).min(axis=1) < 7)
    assert np.mean(near_an_end) > 0.85
    assert np.mean(near_a_truth) > 0.7
    assert np.mean(right_kind) > 0.8


def test_a_minutia_points_to_the_side_with_one_ridge_more():
    extra = []
    for number in range(8):
        touch = Finger(number).labelled_touch(degrees=50 * number)
        grey = cv2.GaussianBlur(touch.frame.astype(np.float32), (0, 0), 1.3)
        for x, y, direction, _ in touch.minutiae:
            heading = np.exp(1j * direction)
            places = x + 1j * y + heading * (np.array([[9], [-9]]) + 1j * np.arange(-16, 17))
            across = cv2.remap(grey, np.float32(places.real), np.float32(places.imag), 1)
            power = np.abs(np.fft.rfft(across - across.mean(axis=1, keepdims=True), 256))
            ahead, behind = power.argmax(axis=1)
            extra.append(ahead > behind)
    assert np.mean(extra) > 0.8


def test_synth_writes_a_suite(tmp_path):
    arguments = [
        "synth",
        str(tmp_path),
        "--fingers=3",
        "--sensor=fpc1011",
        "--touches=2",
        "--probes=4",
    ]
    assert CliRunner().invoke(main, arguments).exit_code == 0
    images = {path.relative_to(tmp_path).as_posix() for path in tmp_path.glob("*/*/*.png")}
    roles = [image.split("/")[0] for image in images]
    assert [roles.count(role) for role in ("enroll", "probe", "stranger")] == [6, 12, 4]
    assert cv2.imread(tmp_path / min(images), 0).shape == SENSORS["fpc1011"].shape

    rows = list(csv.DictReader((tmp_path / "touches.csv").read_text().splitlines()))
    assert {row["image"] for row in rows} == images
    enrolled = {row["source"] for row in rows if row["image"].startswith("enroll")}
    assert not enrolled & {row["source"] for row in rows if row["image"].startswith("probe")}

    again = CliRunner().invoke(main, arguments)
    assert (again.exit_code, "is not empty" in again.stderr) == (2, True)


def test_synth_writes_whole_impressions(tmp_path):
    CliRunner().invoke(main, ["synth", str(tmp_path), "--fingers=2", "--impressions=2"])
    assert sorted(path.relative_to(tmp_path).as_posix() for path in tmp_path.rglob("*.png")) == [
        f"synthetic0-508dpi/0000-{finger}_{n}.png" for finger in (1, 2) for n in (1, 2)
    ]
