"""0xEF01 proves nothing, so it gets no more than the owner grants."""

import time

import pytest
from clients.module import (
    CAPTURE,
    CAPTURE_FAILED,
    COMPARE,
    DELETE,
    DIFFERENT,
    ECHO,
    EMPTY,
    EXTRACT,
    FORBIDDEN,
    INDEX_PAGE,
    LOAD,
    MERGE,
    NO_FINGER,
    NO_IMAGE,
    NO_TEMPLATE,
    NOT_FOUND,
    NOT_ONE_FINGER,
    OK,
    PATIENCE,
    READ_PARAMETERS,
    READY,
    RECEIVE_IMAGE,
    RECEIVE_TEMPLATE,
    RESET,
    SEARCH,
    SEND_IMAGE,
    SEND_TEMPLATE,
    SET_ADDRESS,
    SET_PARAMETER,
    SET_PASSWORD,
    STORE,
    VERIFY_PASSWORD,
    WRITE_NOTEPAD,
    Module,
    word,
)
from clients.touches import SENSOR, STRANGER, enrolment, probe
from device.helpers import FAILURES_SETTING, read_setting

from ridgeid import core
from ridgeid.device import wire
from ridgeid.gallery import Finger


def configure(rig, **changes):
    with rig.open() as device:
        device.configure({key.replace("_", "-"): value for key, value in changes.items()})


def wait_ms(rig):
    with rig.open() as device:
        return device.info.wait_ms


def answers(rig):
    with Module(rig) as module:
        module.send(ECHO)
        return not module.silent(0.7)


def test_it_is_off_until_the_owner_turns_it_on_and_after_a_physical_reset(emulated):
    configure(emulated, ef01_manage="on")
    assert not answers(emulated)
    configure(emulated, protocol="ef01")
    assert answers(emulated)
    emulated.emulator.power_on(wipe=True)
    assert not answers(emulated)


def test_without_management_it_only_identifies(managed):
    with Module(managed) as module:
        module.enrol(enrolment(1), 3)
    configure(managed, ef01_manage="off")
    with Module(managed) as module:
        assert module.identify(probe(1)) == 3
        assert module.code(LOAD, 2, word(3)) == OK
        assert module.code(COMPARE) == OK
        assert module.code(SET_PARAMETER, 6, 2) == OK  # as it is already
        for command in [
            (MERGE,),
            (STORE, 1, word(4)),
            (DELETE, word(3), word(1)),
            (EMPTY,),
            (SEND_TEMPLATE, 2),
            (RECEIVE_TEMPLATE, 1),
            (SEND_IMAGE,),
            (RECEIVE_IMAGE,),
            (SET_PARAMETER, 4, 1),
            (SET_PARAMETER, 5, 1),
            (SET_PASSWORD, b"mine"),
            (SET_ADDRESS, b"mine"),
            (WRITE_NOTEPAD, 0, bytes(32)),
        ]:
            assert module.ask(*command) == bytes([FORBIDDEN]), command
        assert module.ask(INDEX_PAGE, 0) == bytes([OK, 1 << 3]) + bytes(31)


def test_the_owner_shares_the_port_and_the_fingers(managed):
    with Module(managed) as module:
        module.enrol(enrolment(1), 162)
        module.scan(probe(1))
    with managed.open() as device:
        assert device.identify(probe(1)).finger == "slot-162"
    with Module(managed) as module:
        assert module.search() is None  # the owner's search has used the buffers' memory
        assert module.code(EXTRACT, 1) == NO_IMAGE
        assert module.identify(probe(1)) == 162
    with managed.open() as device:
        device.delete("slot-162")
    with Module(managed) as module:
        assert module.identify(probe(1)) is None


def test_parameters_last_and_the_owner_sees_the_new_rate(managed):
    with Module(managed) as module:
        for parameter in (4, 2), (5, 5), (6, 3):
            assert module.code(SET_PARAMETER, *parameter) == OK
    managed.emulator.power_on()
    with Module(managed) as module:
        assert module.ask(READ_PARAMETERS)[7:] == word(5) + module.address + word(3) + word(2)
    with managed.open() as device:
        assert device.info.baud == 19200


def test_turning_it_off_clears_a_forgotten_password_and_address(managed):
    with Module(managed) as module:
        assert module.code(SET_PASSWORD, b"lost") == OK
        assert module.code(RESET) == OK
        assert module.read(1) == bytes([READY])
        assert module.code(CAPTURE) == FORBIDDEN
        assert module.code(VERIFY_PASSWORD, b"lost") == OK
        module.send(SET_ADDRESS, b"lost")
        module.address = b"lost"
        assert module.reply() == bytes([OK])
    assert not answers(managed)
    configure(managed, protocol="native")
    configure(managed, protocol="ef01")
    with Module(managed) as module:
        assert module.code(CAPTURE) == NO_FINGER


def test_failed_touches_slow_it_down_and_only_a_live_match_ends_that(managed):
    with Module(managed) as module:
        module.enrol(enrolment(1), 3)
        for _ in range(4):
            assert module.identify(probe(STRANGER)) is None
            assert module.search() is None  # the same touch, so no further failure
    assert wait_ms(managed) == 0
    with Module(managed) as module:
        assert module.code(LOAD, 1, word(3)) == OK
        assert module.search() == 3  # a template matches itself, and that clears nothing
        module.scan(probe(1), 2)
        module.scan(probe(STRANGER), 1)
        assert module.search() is None
        assert module.code(SEARCH, 2, word(0), word(9)) == NOT_FOUND
        assert module.code(LOAD, 1, word(3)) == OK
        assert module.code(COMPARE) == DIFFERENT
    managed.emulator.power_on()
    assert wait_ms(managed) > 0
    while wait := wait_ms(managed):
        time.sleep(wait / 1000)
    with Module(managed) as module:
        assert module.identify(probe(1)) == 3
        assert module.identify(probe(STRANGER)) is None
        assert module.identify(probe(1)) == 3


@pytest.mark.parametrize("attempt", [(SEARCH, 1, word(0), word(9)), (COMPARE,)])
def test_a_touch_is_counted_before_it_is_judged(managed, attempt):
    """So even the right finger is a failure, if the power goes before its match is recorded."""
    emulator, counts = managed.emulator, []
    with managed.open() as device:
        device.put(Finger("ann", core.extract(probe(1), SENSOR)))
        device.settle()
    emulator.cut_power()
    before = emulator.flash.read_bytes()
    for cut_after in 5, 0:  # the count takes three writes, or four across a page
        emulator.flash.write_bytes(before)
        emulator.power_on(cut_after=cut_after)
        with Module(managed) as module:
            module.scan(probe(1))
            assert module.code(LOAD, 2, word(0)) == OK
            module.send(*attempt)
            module.silent(PATIENCE)  # until it answers or is gone
        emulator.cut_power()
        counts.append(read_setting(emulator, FAILURES_SETTING))
    assert counts == [wire.word(1), wire.word(0)]


def test_two_fingers_never_become_one_enrolment(module):
    for frames in [probe(1), probe(2)], [*enrolment(1), *enrolment(2)]:
        for buffer, frame in enumerate(frames, 1):
            module.scan(frame, buffer)
        assert module.code(MERGE) == NOT_ONE_FINGER
        assert module.code(STORE, 1, word(0)) == NO_TEMPLATE


def test_an_abandoned_enrolment_does_not_leak_into_the_next(module):
    for buffer, frame in enumerate(enrolment(1, 5), 1):
        module.scan(frame, buffer)
    module.enrol(enrolment(2), 0)
    assert module.identify(probe(1)) is None
    assert module.identify(probe(2)) == 0


def test_storing_over_a_slot_shuts_out_its_former_finger(module):
    module.enrol(enrolment(1), 0)
    module.enrol(enrolment(2), 0)
    assert module.count() == 1
    assert [module.identify(probe(finger)) for finger in (1, 2)] == [None, 0]


def test_an_unplugged_sensor_does_not_leave_the_last_match_behind(module):
    module.enrol(enrolment(1), 0)
    assert module.identify(probe(1)) == 0
    module.emulator.sensor_fault = "unplugged"
    assert module.code(CAPTURE) == CAPTURE_FAILED
    assert module.code(EXTRACT, 1) == NO_IMAGE
    assert module.search() is None
    module.emulator.sensor_fault = None
    assert module.identify(probe(1)) == 0
