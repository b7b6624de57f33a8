"""Power cuts in each flash operation of a command, on the emulated firmware.

tests/store cuts every operation of the store itself, in far greater numbers.
"""

import shutil
from contextlib import closing, suppress
from itertools import count

import pytest
from device.helpers import STRANGER, Cable, enroll, finger, make_gallery, names, touch

from ridgeid.device import Device, DeviceLost, flash, keys
from ridgeid.device.line import Line
from ridgeid.device.pairing import claim
from ridgeid.gallery import Gallery


@pytest.fixture
def cut_everywhere(record_property):
    def cut(emulator, action, check):
        """Repeats `action` from the same state, with the cut one operation later each time."""

        def notice_the_cut(data):
            if not data and not emulator.powered:
                raise OSError
            return data

        emulator.cut_power()
        folder, before = keys.key_path(b"").parent, emulator.flash.read_bytes()
        folder.mkdir(parents=True, exist_ok=True)
        saved = shutil.copytree(folder, folder.with_name("saved"))
        for operation in count(1):
            emulator.flash.write_bytes(before)
            shutil.rmtree(folder)
            shutil.copytree(saved, folder)
            emulator.power_on(cut_after=operation)
            acknowledged = False
            cable = Cable(emulator.port, inward=notice_the_cut)
            with suppress(DeviceLost), closing(Line(cable)) as line:
                action(line)
                acknowledged = True
            emulator.power_on()
            check(acknowledged)
            emulator.cut_power()
            if acknowledged:
                assert operation > 2
                record_property("power_cuts", operation - 1)
                return

    return cut


def test_pairing_never_locks_the_owner_out(new_emulator, cut_everywhere):
    emulator = new_emulator()

    def check(acknowledged):
        with closing(Line(emulator.port)) as line:
            paired_again = claim(line)
            assert not (acknowledged and paired_again)
            assert Device(line).fingers() == []

    cut_everywhere(emulator, claim, check)


def test_rotation_never_locks_the_owner_out(emulated, cut_everywhere):
    with emulated.open() as device:
        old = device.key

    def check(acknowledged):
        with emulated.open() as device:
            assert not (acknowledged and device.key == old)

    cut_everywhere(emulated.emulator, lambda line: Device(line).rotate_key(), check)


def test_an_enrolment_is_whole_or_absent(emulated, cut_everywhere):
    def action(line):
        enroll(emulated.emulator, Device(line), "ann", [touch(0)])

    def check(acknowledged):
        with emulated.open() as device:
            assert names(device) in ([["ann"]] if acknowledged else [[], ["ann"]])
            assert [device.identify(touch(0)).finger] == (names(device) or [None])

    cut_everywhere(emulated.emulator, action, check)


def test_a_flash_loses_nothing_and_resumes(emulated, cut_everywhere, tmp_path):
    with Gallery(make_gallery(tmp_path / "g", 2)) as gallery:
        with emulated.open() as device:
            flash(device, gallery)
            device.settle()
        gallery.delete("bob")
        gallery.add([finger(3)])
        states = [["ann", "bob"], ["ann"], ["ann", "dev"]]

        def check(acknowledged):
            with emulated.open() as device:
                assert names(device) in (states[-1:] if acknowledged else states)
                assert device.check() == []
                flash(device, gallery)
                assert device.identify(touch(3)).finger == "dev"

        cut_everywhere(emulated.emulator, lambda line: flash(Device(line), gallery), check)


def test_a_touch_counts_as_a_failure_until_it_has_matched(emulated, cut_everywhere):
    with emulated.open() as device:
        device.put(finger(0))
        emulated.emulator.touch(touch(STRANGER))
        for _ in range(4):  # the last that cost nothing
            device.identify()
    emulated.emulator.touch(touch(0))
    waits = []

    def check(acknowledged):
        with emulated.open() as device:
            waits.append(device.info.wait_ms)

    cut_everywhere(emulated.emulator, lambda line: Device(line).identify(), check)
    assert max(waits) > 0
    assert waits[-1] == 0
