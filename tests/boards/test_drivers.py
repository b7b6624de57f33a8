"""The C drivers, built for the host, against the chip models."""

import ctypes as c
import shutil
import subprocess
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pytest

from ridgeid.emulator.fpc1011 import DRIVE, REFERENCE, Fpc1011
from ridgeid.emulator.fpc1020 import PARTS, Fpc1020

FIRMWARE = Path(__file__).parents[2] / "firmware"
OK, NO_FINGER, MISSING, STUCK, WRONG_CHIP = 0, 1, -1, -2, -3
SPI = c.CFUNCTYPE(None, c.c_void_p, c.c_size_t, c.c_void_p, c.c_size_t)
RESET = c.CFUNCTYPE(None, c.c_bool)
SHAPES = {"FPC1011": (200, 152), "FPC1021": (160, 160)}
EVERY_PART = ["FPC1011", *PARTS]
BOTH_DRIVERS = ["FPC1011", "A4"]


class Driver:
    """A freshly loaded driver, wired to a chip. `unplug_at` pulls it out at that byte."""

    def __init__(self, library, part, shape):
        self.finger, self.shape = None, shape
        self.bytes, self.unplug_at, self.low_line = 0, None, False
        touch = lambda: self.finger  # noqa: E731
        self.chip = Fpc1011(touch) if part == "FPC1011" else Fpc1020(touch, PARTS[part])
        self.c = c.CDLL(library)
        self.callbacks = SPI(self.spi), RESET(lambda held: self.chip.set_reset_pin(not held))
        for name, callback in zip(["on_spi", "on_reset"], self.callbacks, strict=True):
            c.c_void_p.in_dll(self.c, name).value = c.cast(callback, c.c_void_p).value

    def spi(self, received, size, sent, sent_size):
        answer = self.chip.exchange(c.string_at(sent, sent_size) + bytes(size))
        if self.unplug_at is not None and self.bytes + len(answer) > self.unplug_at:
            answer = answer[: self.unplug_at - self.bytes].ljust(len(answer), b"\xff")
            self.chip.fault, self.unplug_at = "unplugged", None
        self.bytes += len(answer)
        if received:
            c.memmove(received, bytes(size) if self.low_line else answer[sent_size:], size)

    def touch(self):
        self.finger = np.random.default_rng(0).integers(256, size=self.shape, dtype=np.uint8)

    @property
    def frame(self):
        pixels = (c.c_uint8 * int(np.prod(self.shape))).in_dll(self.c, "sensor_frame")
        return np.reshape(pixels, self.shape)

    def identify(self):
        chip = (c.c_uint16 * 2)()
        return self.c.sensor_identify(chip), chip[0], chip[1] & 0xFF


@pytest.fixture(scope="module")
def build(tmp_path_factory):
    @cache
    def build(driver, shape, bright):
        library = tmp_path_factory.mktemp("driver") / "driver.so"
        sources = [FIRMWARE / "sensors" / f"{name}.c" for name in ("sensor", driver)]
        folders = ["sensors", "boards", "core/include", "store/include"]
        subprocess.run(
            ["cc", "-shared", "-fPIC", "-o", library, Path(__file__).with_name("bus.c"), *sources]
            + [f"-I{FIRMWARE / folder}" for folder in folders]
            + [f"-DHEIGHT={shape[0]}", f"-DWIDTH={shape[1]}", f"-DBRIGHT_RIDGES={int(bright)}"],
            check=True,
        )
        return library

    return build


@pytest.fixture
def wire(build, tmp_path_factory):
    drivers = []

    def wire(part, shape=None, bright=False):
        shape = shape or SHAPES.get(part, (192, 192))
        library = build("fpc1011" if part == "FPC1011" else "fpc1020", shape, bright)
        copy = shutil.copy(library, tmp_path_factory.mktemp("copy"))  # for fresh static variables
        drivers.append(Driver(copy, part, shape))
        return drivers[-1]

    yield wire
    assert not any(driver.chip.rejected for driver in drivers)


@pytest.mark.parametrize("part", EVERY_PART)
def test_detects_and_captures_the_finger_exactly(wire, part):
    driver = wire(part)
    assert driver.c.sensor_detect() == NO_FINGER
    assert driver.c.sensor_capture() == OK
    assert (driver.frame == 255).all()
    driver.touch()
    assert driver.c.sensor_detect() == OK
    assert (driver.frame == 255).all()  # detection leaves the frame alone
    assert driver.c.sensor_capture() == OK
    assert (driver.frame == driver.finger).all()
    driver.finger = None
    assert driver.c.sensor_detect() == NO_FINGER


@pytest.mark.parametrize(
    ("part", "identity", "revision"),
    [("FPC1011", 0, 0), ("FPC1021", 0x21B, 0), *((f"A{n}", 0x20A, n) for n in (1, 2, 3, 4))],
)
def test_names_the_chip_and_its_revision(wire, part, identity, revision):
    assert wire(part).identify() == (OK, identity, revision)


@pytest.mark.parametrize("change", [{"identity": 0x140A}, {"test_levels": (240, 20)}])
def test_refuses_an_unknown_chip_or_revision(wire, change):
    driver = wire("A4")
    driver.chip.part = replace(driver.chip.part, **change)
    assert driver.c.sensor_capture() == WRONG_CHIP


def test_refuses_a_chip_smaller_than_the_profile(wire):
    assert wire("FPC1021", (192, 192)).identify() == (WRONG_CHIP, 0x21B, 0)


@pytest.mark.parametrize("part", ["A1", "FPC1021"])
def test_a_small_profile_is_a_window_with_its_own_polarity(wire, part):
    driver = wire(part, (88, 112), bright=True)
    driver.touch()
    assert driver.c.sensor_capture() == OK
    assert (driver.frame == 255 - driver.finger).all()


def test_a_touch_needs_most_zones_and_lasts_until_none_is_left(wire):
    driver = wire("A4")
    driver.touch()
    answers = []
    for driver.chip.zones in [0b111111, 0b1111111, 0b1, 0, 0b1]:
        answers.append(driver.c.sensor_detect())
    assert answers == [NO_FINGER, OK, OK, NO_FINGER, NO_FINGER]


def test_gain_reaches_the_chip(wire):
    new, old = wire("A4"), wire("FPC1011")
    for gain, expected_new, expected_old in [(0x0E01, "0e01", (0x0E, 1)), (0, "0a02", (0x7F, 2))]:
        for driver in new, old:
            driver.c.sensor_set_gain(gain)
            assert driver.c.sensor_capture() == OK
        assert new.chip.capture_gain.hex() == expected_new
        assert (old.chip.registers[DRIVE], old.chip.registers[REFERENCE]) == expected_old


@pytest.mark.parametrize("part", BOTH_DRIVERS)
@pytest.mark.parametrize(("fault", "status"), [("unplugged", MISSING), ("stuck", STUCK)])
def test_a_fault_is_its_own_error_in_bounded_time_and_passes(wire, part, fault, status):
    driver = wire(part)
    driver.touch()
    assert driver.c.sensor_capture() == OK
    driver.chip.fault = fault
    waited = c.c_uint32.in_dll(driver.c, "waited_us")
    waited.value = driver.bytes = 0
    assert driver.c.sensor_capture() == status
    assert waited.value + driver.bytes < 250_000  # a byte takes a microsecond
    assert not driver.frame.any()
    assert driver.c.sensor_detect() == status
    driver.chip.fault = None
    assert driver.c.sensor_capture() == OK
    assert (driver.frame == driver.finger).all()


@pytest.mark.parametrize("part", BOTH_DRIVERS)
def test_a_data_line_shorted_to_ground_is_a_fault(wire, part):
    driver = wire(part)
    driver.touch()
    driver.low_line = True
    assert driver.c.sensor_detect() < 0
    assert driver.c.sensor_capture() < 0


@pytest.mark.parametrize("part", BOTH_DRIVERS)
@pytest.mark.parametrize("call", ["sensor_capture", "sensor_detect"])
def test_unplugging_at_any_moment_gives_no_made_up_touch(wire, part, call):
    driver = wire(part)
    if call == "sensor_capture":
        driver.touch()
    action = getattr(driver.c, call)
    action()
    driver.bytes = 0
    action()
    total = driver.bytes
    for moment in {*range(min(40, total)), *range(0, total, 997), total - 1}:
        driver.chip.fault = None
        action()
        driver.bytes, driver.unplug_at = 0, moment
        status = action()
        if call == "sensor_detect":
            assert status != OK
        else:
            assert (driver.frame == (driver.finger if status == OK else 0)).all()


@pytest.mark.parametrize("part", BOTH_DRIVERS)
def test_a_chip_replugged_between_calls_just_works(wire, part):
    driver = wire(part)
    driver.touch()
    driver.c.sensor_detect()
    driver.chip.fault = "unplugged"
    driver.chip.fault = None
    assert driver.c.sensor_capture() == OK
    assert (driver.frame == driver.finger).all()
