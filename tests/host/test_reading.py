import numpy as np
import pytest
from PIL import Image

from ridgeid import Gallery, Identifier, RidgeidError, enroll
from ridgeid.images import read_image
from ridgeid.reading import Reader
from ridgeid.sensors import DEFAULT_SENSOR, SENSORS
from ridgeid.synth import DPI, Finger


def scan(finger, dpi, press=3):
    image = Image.fromarray(finger.press(press).image)
    size = [round(side * dpi / DPI) for side in image.size]
    return np.pad(np.asarray(image.resize(size)), 60, constant_values=255)


def test_blank_and_noisy_frames_are_outcomes(gallery):
    identify = Identifier(gallery).identify
    noise = np.random.default_rng(0).integers(0, 256, DEFAULT_SENSOR.shape, np.uint8)
    assert identify(np.zeros_like(noise)).result == "no-finger"
    assert identify(np.full_like(noise, 255)).result == "no-finger"
    assert identify(noise).result in ("no-finger", "poor-image")


def test_a_jpeg_and_a_raw_dump_match(gallery, touches, tmp_path):
    frame = read_image(touches["ann"])
    Image.fromarray(frame).save(tmp_path / "ann.jpg", quality=75)
    frame.tofile(tmp_path / "ann.raw")
    identify = Identifier(gallery).identify
    assert identify(tmp_path / "ann.jpg").finger == "ann"
    assert identify(tmp_path / "ann.raw") == identify(touches["ann"])


@pytest.mark.parametrize("dpi", [380, 500, 1000])
def test_a_scan_is_searched_among_touches(gallery, people, dpi):
    identify = Identifier(gallery, dpi=dpi).identify
    assert identify(scan(people["bob"], dpi)).finger == "bob"
    assert identify(scan(Finger(99), dpi)).result == "no-match"


def test_a_touch_is_searched_among_scans(tmp_path, people):
    with Gallery.create(tmp_path / "g", "fpc1011") as gallery:
        enroll(gallery, {name: [scan(each, 500)] for name, each in people.items()}, dpi=500)
        touch = people["cyd"].touch(SENSORS["fpc1011"], degrees=90, at=(1, 2))
        assert Identifier(gallery).identify(touch).finger == "cyd"


@pytest.mark.parametrize("shape", [(1, 1), (20, 900), (600, 600)])
def test_an_empty_scan_of_any_shape_has_no_finger(shape):
    assert Reader(DEFAULT_SENSOR, dpi=500).views(np.full(shape, 250, np.uint8)) == "no-finger"


def test_what_is_ambiguous_names_its_option(gallery, people, caplog):
    image = scan(people["ann"], 500)
    with pytest.raises(RidgeidError, match="--dpi"):
        Identifier(gallery).identify(image)
    with pytest.raises(RidgeidError, match="out of range"):
        Identifier(gallery, dpi=72)
    assert Identifier(gallery, dpi=500, ridges="bright").identify(~image).finger == "ann"
    assert Identifier(gallery, dpi=500).identify(image).finger == "ann"
    assert not caplog.text
    Identifier(gallery, dpi=500).identify(~image)
    assert "--ridges bright" in caplog.text
