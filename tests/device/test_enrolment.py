"""Enrolment from the device's own sensor."""

import numpy as np
import pytest
from device.helpers import STRANGER, enroll, finger, names, run, skin, touch

from ridgeid import conditions
from ridgeid.device import Advice, DuplicateFinger, Refused
from ridgeid.errors import RidgeidError


def spread(number):
    """Three touches that overlap, and each show something new."""
    places = [(0, 0), (2.5, 0), (0, 2.5)]
    return [skin(number).touch(press=1 + press, at=at) for press, at in enumerate(places)]


def test_each_touch_gets_feedback_and_another_finger_cannot_join(emulated):
    first, second, third = spread(0)
    sliver = conditions.sliver(second, np.random.default_rng(0), share=0.05)
    frames = [first, first, touch(STRANGER), second, sliver, third]
    with emulated.open() as device:
        feedback = enroll(emulated.emulator, device, "ann", frames, touches=3)
        advice = [each.advice for each in feedback]
        assert advice[:4] == [Advice.KEPT, Advice.MOVE, Advice.NO_OVERLAP, Advice.KEPT]
        assert advice[4] in (Advice.POOR_IMAGE, Advice.NO_FINGER)
        assert 0 < feedback[0].area == feedback[2].area < feedback[3].area < feedback[5].area
        assert device.identify(touch(STRANGER)).finger is None
    emulated.emulator.power_on()
    with emulated.open() as device:
        assert [(entry.name, entry.enrolled_here) for entry in device.fingers()] == [("ann", True)]
        assert device.identify(touch(0)).finger == "ann"


def test_an_abandoned_enrolment_leaves_nothing_behind(emulated):
    with emulated.open() as device:
        device.settle()
        before = emulated.emulator.flash.read_bytes()
        with pytest.raises(RidgeidError, match="was not enrolled"):
            enroll(emulated.emulator, device, "ann", spread(0)[:2], touches=3, patience=0.5)
        assert names(device) == []
    assert emulated.emulator.flash.read_bytes() == before


def test_a_finger_with_nothing_more_to_show_is_enrolled(emulated):
    with emulated.open() as device:
        feedback = enroll(emulated.emulator, device, "ann", spread(0), touches=8, patience=3)
        assert (feedback[-1].advice, feedback[-1].touches) == (Advice.MOVE, 3)
        assert names(device) == ["ann"]


def test_a_duplicate_is_refused_by_name(emulated):
    with emulated.open() as device:
        device.put(finger(0))
        with pytest.raises(DuplicateFinger, match="already enrolled as 'ann'"):
            enroll(emulated.emulator, device, "alias", spread(0))
        with pytest.raises(Refused, match="named 'ann' already"):
            device.enroll("ann")
        assert names(device) == ["ann"]
        enroll(emulated.emulator, device, "alias", spread(0), allow_duplicates=True)
        assert names(device) == ["alias", "ann"]


def test_a_deleted_finger_stops_matching_and_its_bytes_are_erased(emulated):
    ann = finger(0)
    piece = ann.template[200:264]
    with emulated.open() as device:
        device.put(ann)
        assert piece in emulated.emulator.flash.read_bytes()
    assert run("delete", "ann", "--port", emulated.port).exit_code == 0
    emulated.emulator.power_on()
    with emulated.open() as device:
        assert device.identify(touch(0)).best is None
        device.settle()
    assert piece not in emulated.emulator.flash.read_bytes()
    assert run("delete", "ann", "--port", emulated.port).exit_code == 2
