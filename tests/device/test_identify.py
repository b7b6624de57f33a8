"""Identification on the device, from frames and from its sensor."""

import json
import time

import numpy as np
import pytest
from device.helpers import (
    FAILURES_SETTING,
    NAMES,
    STRANGER,
    finger,
    make_gallery,
    restart_with_setting,
    run,
    touch,
)

import ridgeid
from ridgeid import core
from ridgeid._native import lib
from ridgeid.core import Outcome
from ridgeid.device import Refused, Slowed, flash, wire
from ridgeid.errors import RidgeidError
from ridgeid.gallery import Gallery
from ridgeid.images import write_image
from ridgeid.sensors import Sensor
from ridgeid.tables import open_tables


def agree(rig, path):
    with Gallery(make_gallery(path, sensor=rig.sensor)) as gallery, rig.open() as device:
        flash(device, gallery)
        host = ridgeid.Identifier(gallery)
        for number in (0, 1, 2, STRANGER):
            frame = touch(number, rig.sensor)
            here, there = host.identify(frame), device.identify(frame)
            assert there.finger == (None if number == STRANGER else NAMES[number])
            assert (there.outcome, there.best, there.score) == (here.result, here.best, here.score)
            assert (there.instructions or there.cycles) > 100_000


def test_the_device_agrees_with_the_host(rig, tmp_path):
    agree(rig, tmp_path / "g")


def test_they_agree_on_another_sensor(new_rig, tmp_path):
    agree(new_rig(Sensor.named("fpc1011")), tmp_path / "g")


def test_a_search_costs_about_the_same_before_the_index_is_merged(emulated):
    emulated.emulator.cut_power()
    with open_tables(emulated.emulator.flash) as tables:
        for number in range(64):
            tables.add(finger(number % len(NAMES)))
        assert lib.rid_store_catch_up(tables.store, core.work()) == lib.RID_STORE_OK
    emulated.emulator.power_on()
    with emulated.open() as device:
        staged = device.identify(touch(STRANGER))
        device.settle()
        merged = device.identify(touch(STRANGER))
    assert staged.score == merged.score
    assert (staged.instructions or staged.cycles) < 1.1 * (merged.instructions or merged.cycles)


def test_blank_and_noisy_frames_are_not_judged(rig):
    noise = np.random.default_rng(0).integers(0, 256, rig.sensor.shape, np.uint8)
    with rig.open() as device:
        device.put(finger(0, rig.sensor))
        assert device.identify(np.full_like(noise, 255)).outcome == Outcome.NO_FINGER
        assert device.identify(noise).outcome in (Outcome.NO_FINGER, Outcome.POOR_IMAGE)


def test_a_frame_must_be_whole_and_of_the_right_size(rig):
    with rig.open() as device:
        with pytest.raises(RidgeidError, match="the frame is 20x10"):
            device.identify(np.zeros((10, 20), np.uint8))
        device.call(lib.RID_COMMAND_WRITE_FRAME, wire.word(0) + bytes(100))
        for command, body in [
            (lib.RID_COMMAND_WRITE_FRAME, wire.word(2**32 - 1) + bytes(100)),
            (lib.RID_COMMAND_IDENTIFY, b""),
        ]:
            with pytest.raises(Refused) as refused:
                device.call(command, body)
            assert refused.value.code == lib.RID_REPLY_OUT_OF_ORDER


@pytest.mark.parametrize("wait", [-1, float("nan")])
def test_an_impossible_wait_is_refused(rig, wait):
    with rig.open() as device, pytest.raises(RidgeidError, match="cannot wait"):
        device.identify(wait=wait)


def test_the_command_line_identifies_on_a_device(rig, tmp_path):
    gallery = make_gallery(tmp_path / "g", sensor=rig.sensor)
    write_image(tmp_path / "bob.png", touch(1, rig.sensor))
    assert run("flash", "--gallery", gallery, "--port", rig.port).exit_code == 0
    result = run("identify", "--port", rig.port, "--json", tmp_path / "bob.png")
    assert (result.exit_code, json.loads(result.stdout)["finger"]) == (0, "bob")


def test_the_finger_on_the_sensor_is_identified(emulated):
    with emulated.open() as device:
        device.put(finger(0))
        assert device.identify().outcome == Outcome.NO_FINGER
        emulated.emulator.touch(touch(0))
        assert device.identify().finger == "ann"
        emulated.emulator.lift()
        assert device.identify().outcome == Outcome.NO_FINGER


@pytest.mark.parametrize("fault", ["unplugged", "stuck"])
def test_a_broken_sensor_is_an_error_and_never_a_match(emulated, fault):
    with emulated.open() as device:
        device.put(finger(0))
        emulated.emulator.touch(touch(0))
        assert device.identify().finger == "ann"
        emulated.emulator.sensor_fault = fault
        with pytest.raises(Refused, match="sensor"):
            device.identify()
        emulated.emulator.sensor_fault = None
        assert device.identify().finger == "ann"


def test_failed_touches_slow_the_sensor_down_but_not_the_owners_searches(emulated):
    emulator = emulated.emulator
    with emulated.open() as device:
        device.put(finger(0))
        emulator.touch(touch(STRANGER))
        for _ in range(4):
            assert device.identify().outcome == Outcome.NO_MATCH
            assert device.info.wait_ms == 0
        for _ in range(3):
            assert device.identify(wait=5).outcome == Outcome.NO_MATCH
    emulator.touch(touch(0))
    emulator.power_on()
    with emulated.open() as device:
        with pytest.raises(Slowed) as slowed:
            device.identify()
        assert 0 < slowed.value.seconds <= 4
        assert device.identify(touch(0)).finger == "ann"
        time.sleep(slowed.value.seconds)
        assert device.identify(wait=5).finger == "ann"
        emulator.touch(touch(STRANGER))
        assert device.identify().outcome == Outcome.NO_MATCH
        assert device.info.wait_ms == 0


def test_the_slow_down_has_a_cap(emulated):
    restart_with_setting(emulated.emulator, FAILURES_SETTING, wire.word(1_000_000))
    with emulated.open() as device:
        assert 16_000 < device.info.wait_ms <= 30_000
