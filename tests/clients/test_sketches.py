"""The call sequences of the C++ clients, replayed against the emulated firmware."""

import time

import pytest
from clients.module import (
    CAPTURE,
    COMMAND,
    COUNT,
    DELETE,
    ECHO,
    EXTRACT,
    FAST_SEARCH,
    FORBIDDEN,
    LIGHT_OFF,
    LIGHT_ON,
    MERGE,
    NO_FINGER,
    OK,
    PRODUCT,
    READ_NOTEPAD,
    READ_PARAMETERS,
    READY,
    RING_LIGHT,
    SEND_TEMPLATE,
    SET_PASSWORD,
    STORE,
    VERIFY_PASSWORD,
    WRITE_NOTEPAD,
    WRONG_PASSWORD,
    Module,
    packet,
    word,
)
from clients.touches import STRANGER, enrolment, probe

from ridgeid._native import ffi, lib
from ridgeid.emulator.bench import SerialLine


def wait_for(condition):
    deadline = time.monotonic() + 10
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


class TestEsphome:
    def start(self, module):
        assert module.code(VERIFY_PASSWORD, bytes(4)) == OK
        capacity = int.from_bytes(module.ask(READ_PARAMETERS)[5:7])
        return capacity, module.count()

    def enrol(self, module, frames, slot, touch_pin):
        for buffer, frame in enumerate(frames, 1):
            module.scan(frame, buffer)
            if not touch_pin:  # it watches for the lift by scanning into buffer 1
                module.scan(frame, 1)
            module.emulator.lift()
            assert module.code(CAPTURE) == NO_FINGER
        assert module.code(MERGE) == OK
        assert module.code(STORE, 1, word(slot)) == OK

    @pytest.mark.parametrize("scans", [2, 6])
    def test_enrols_and_identifies(self, module, scans):
        capacity, count = self.start(module)
        assert count == 0
        self.enrol(module, enrolment(1, scans), 5, touch_pin=False)
        assert module.count() == 1
        assert module.code(RING_LIGHT, 2, 25, 2, 2) == OK
        for finger, slot in (1, 5), (STRANGER, None):
            module.scan(probe(finger))
            assert module.search(0, capacity) == slot
        assert module.code(DELETE, word(5), word(1)) == OK
        assert module.count() == 0

    def test_watching_for_the_lift_loses_no_sample(self, managed):
        with Module(managed) as module:
            self.enrol(module, enrolment(1), 0, touch_pin=True)
            self.enrol(module, enrolment(1), 1, touch_pin=False)
            self.enrol(module, enrolment(1)[1:] * 2, 2, touch_pin=True)
        with managed.open() as device:
            both, watched, second_alone = (area(device.get(each.id)) for each in device.fingers())
        assert abs(watched - both) < (both - second_alone) / 2

    def test_the_touch_pin_follows_the_finger(self, module):
        module.emulator.touch(probe(1))
        wait_for(lambda: module.emulator.touch_output)
        assert module.code(CAPTURE) == OK
        module.emulator.lift()
        wait_for(lambda: not module.emulator.touch_output)
        assert module.code(EXTRACT, 1) == OK

    def test_one_byte_greets_it_at_power_up(self, managed, monkeypatch):
        sent = []
        monkeypatch.setattr(SerialLine, "send", lambda _, data: sent.append(data))
        managed.emulator.power_on()
        wait_for(lambda: sent)
        time.sleep(0.3)
        assert sent == [bytes([READY])]

    def test_what_was_acknowledged_survives_its_power_saving(self, managed):
        with Module(managed) as module:
            self.enrol(module, enrolment(1), 5, touch_pin=True)
            assert module.code(SET_PASSWORD, b"door") == OK
            assert module.count() == 1
        managed.emulator.power_on()
        with Module(managed) as module:
            assert module.ask(COUNT) == bytes([FORBIDDEN, 0, 0])
            assert module.code(VERIFY_PASSWORD, bytes(4)) == WRONG_PASSWORD
            assert module.code(VERIFY_PASSWORD, b"door") == OK
            assert module.identify(probe(1)) == 5


def area(finger):
    data = ffi.from_buffer(finger.template)
    return lib.rid_template_area({"data": ffi.cast("uint8_t *", data), "size": len(data)})


class TestArduino:
    def test_the_examples_packets_byte_for_byte(self, module):
        module.write(bytes.fromhex("EF01FFFFFFFF 01 0007 13 00000000 001B"))
        assert module.read(12) == bytes.fromhex("EF01FFFFFFFF 07 0003 00 000A")
        module.write(bytes.fromhex("EF01FFFFFFFF 01 0003 01 0005"))
        assert module.read(12) == bytes.fromhex("EF01FFFFFFFF 07 0003 02 000C")
        module.write(bytes.fromhex("EF01FFFFFFFF 01 0008 04 01 0000 00C8 00D6"))
        assert module.read(16) == bytes.fromhex("EF01FFFFFFFF 07 0007 09 0000 0000 0017")

    def test_a_command_may_come_a_byte_at_a_time(self, module):
        for byte in packet(COMMAND, bytes([ECHO])):
            module.write(bytes([byte]))
            time.sleep(0.005)
        assert module.reply() == bytes([READY])

    def test_the_fast_search_covers_its_163_slots(self, module):
        assert module.code(LIGHT_ON) == OK
        module.enrol(enrolment(1), 162)
        module.enrol(enrolment(2), 163)
        module.scan(probe(1))
        assert module.search(0, 163, FAST_SEARCH) == 162
        assert module.search(163, 0xFFFF) is None
        module.scan(probe(2))
        assert module.search(0, 163, FAST_SEARCH) is None
        assert module.search(163, 1) == 163
        assert module.code(LIGHT_OFF) == OK

    def test_the_doorbell_keeps_its_pairing_code_and_enrols_five_touches(self, managed):
        code = bytes(range(32))
        with Module(managed) as module:
            assert module.ask(READ_NOTEPAD, 0) == bytes(33)
            assert module.code(WRITE_NOTEPAD, 0, code) == OK
            module.enrol(enrolment(1, 5), 200)
        managed.emulator.power_on()
        with Module(managed) as module:
            assert module.ask(READ_NOTEPAD, 0)[1:] == code
            assert module.ask(READ_NOTEPAD, 15) == bytes(33)
            assert module.code(READ_NOTEPAD, 16) == 0x1C
            assert module.identify(probe(1)) == 200

    def test_a_late_reply_is_never_sent(self, module, monkeypatch):
        """This library would take a late OK for the answer to its search: a match on slot 10."""
        chip, stalls = module.emulator.chip, []
        exchange = chip.exchange

        def stalling(data):
            if stalls:
                time.sleep(stalls.pop())
            return exchange(data)

        monkeypatch.setattr(chip, "exchange", stalling)
        module.emulator.touch(probe(1))
        assert module.code(CAPTURE) == OK
        stalls.append(1)
        module.send(CAPTURE)
        assert module.silent(1.5)
        assert module.ask(COUNT) == bytes(3)


def test_fpm_reads_the_product_information(module):
    product = module.ask(PRODUCT)[1:]
    sensor = module.emulator.sensor
    assert len(product) == 46
    assert product[30:38].rstrip(b"\0") == sensor.name.encode()
    module.scan(probe(1))
    template = module.download(SEND_TEMPLATE, 1)
    assert len(template) % 256 == 0
    assert product[38:44] == word(sensor.width) + word(sensor.height) + word(len(template))
