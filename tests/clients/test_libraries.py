"""The two Python libraries for 0xEF01 modules, unmodified, against the emulated firmware."""

import adafruit_fingerprint
import numpy as np
import pytest
import serial
from adafruit_fingerprint import NOFINGER, NOMATCH, NOTFOUND, OK
from clients.cable import Cable
from clients.touches import SENSOR, STRANGER, enrolment, probe
from pyfingerprint.pyfingerprint import PyFingerprint

from ridgeid.images import read_image


@pytest.fixture
def cable(managed):
    with Cable(managed.port) as cable:
        yield cable


def assert_shows(canvas, frame):
    """The frame lies in the middle of a white 256x288 picture, at 4 bits a pixel."""
    top, left = (288 - SENSOR.height) // 2, (256 - SENSOR.width) // 2
    expected = np.full((288, 256), 15)
    expected[top : top + SENSOR.height, left : left + SENSOR.width] = frame >> 4
    assert np.array_equal(canvas, expected)


class TestAdafruit:
    @pytest.fixture(autouse=True)
    def connect(self, managed, cable):
        self.emulator = managed.emulator
        with serial.Serial(cable.path, 57600, timeout=1) as uart:
            self.sensor = adafruit_fingerprint.Adafruit_Fingerprint(uart)
            yield
            assert not uart.in_waiting

    def scan(self, frame, buffer=1):
        self.emulator.touch(frame)
        assert self.sensor.get_image() == OK
        assert self.sensor.image_2_tz(buffer) == OK
        self.emulator.lift()
        assert self.sensor.get_image() == NOFINGER

    def enrol(self, finger, slot):
        for buffer, frame in enumerate(enrolment(finger), 1):
            self.scan(frame, buffer)
        assert self.sensor.create_model() == OK
        assert self.sensor.store_model(slot) == OK

    def test_enrols_searches_lists_and_deletes(self):
        sensor = self.sensor
        assert sensor.library_size >= 2000
        assert (sensor.baudrate, sensor.data_packet_size, sensor.security_level) == (6, 2, 3)
        last = sensor.library_size - 1
        self.scan(probe(1))
        assert sensor.finger_search() == NOTFOUND
        self.enrol(1, 7)
        self.enrol(2, last)
        assert (sensor.count_templates(), sensor.template_count) == (OK, 2)
        assert (sensor.read_templates(), sensor.templates) == (OK, [7, last])

        self.scan(probe(1))
        assert (sensor.finger_search(), sensor.finger_id) == (OK, 7)
        self.scan(probe(2))
        assert (sensor.finger_fast_search(), sensor.finger_id) == (OK, last)
        assert sensor.delete_model(last) == OK
        assert sensor.finger_search() == NOTFOUND
        assert (sensor.read_templates(), sensor.templates) == (OK, [7])
        assert sensor.empty_library() == OK
        assert (sensor.count_templates(), sensor.template_count) == (OK, 0)

    @pytest.mark.parametrize("packet_code", [0, 2, 3])
    def test_moves_a_template_out_and_back(self, packet_code):
        sensor = self.sensor
        assert sensor.set_sysparam(6, packet_code) == OK
        self.enrol(1, 7)
        assert sensor.load_model(7) == OK
        template = sensor.get_fpdata("char")
        assert sensor.empty_library() == OK

        for finger, verdict in (STRANGER, NOMATCH), (1, OK):
            self.scan(probe(finger))
            sensor.send_fpdata(template, "char", 2)
            assert sensor.compare_templates() == verdict
        assert sensor.store_model(300, 2) == OK
        assert (sensor.finger_search(), sensor.finger_id) == (OK, 300)

    def test_moves_an_image_out_and_back(self):
        sensor = self.sensor
        self.enrol(1, 7)
        self.emulator.touch(probe(1))
        assert sensor.get_image() == OK
        image = sensor.get_fpdata("image")
        packed = np.array(image).reshape(288, 128)
        assert_shows(np.dstack([packed >> 4, packed & 15]).reshape(288, 256), probe(1))

        self.scan(probe(STRANGER))
        sensor.send_fpdata(image, "image")
        assert sensor.get_fpdata("image") == image
        assert sensor.image_2_tz() == OK
        assert (sensor.finger_search(), sensor.finger_id) == (OK, 7)

    def test_checks_lights_and_resets_the_module(self):
        assert self.sensor.check_module()
        assert self.sensor.set_led(color=2, mode=1) == OK
        self.sensor.soft_reset()
        assert self.sensor.count_templates() == OK


class TestPyfingerprint:
    @pytest.fixture(autouse=True)
    def connect(self, managed, cable):
        self.emulator = managed.emulator
        self.sensor = PyFingerprint(cable.path, 57600)
        assert self.sensor.verifyPassword()
        yield
        del self.sensor

    def scan(self, frame, buffer=1):
        self.emulator.lift()
        assert not self.sensor.readImage()
        self.emulator.touch(frame)
        assert self.sensor.readImage()
        assert self.sensor.convertImage(buffer)

    def enrol(self, finger):
        """As the library's own example does it."""
        first, second = enrolment(finger)
        self.scan(first)
        assert self.sensor.searchTemplate() == (-1, -1)
        self.scan(second, 2)
        assert self.sensor.compareCharacteristics() > 0
        assert self.sensor.createTemplate()
        return self.sensor.storeTemplate()

    def identify(self, finger):
        self.scan(probe(finger))
        return self.sensor.searchTemplate()[0]

    def test_enrols_searches_lists_and_deletes(self):
        sensor = self.sensor
        assert sensor.getStorageCapacity() >= 2000
        # More misses in a row than the slow-down allows, were they attempts at the door.
        assert [self.enrol(finger) for finger in range(7)] == list(range(7))
        assert [self.identify(finger) for finger in (6, STRANGER, 2)] == [6, -1, 2]

        assert sensor.deleteTemplate(1, count=3)
        assert sensor.getTemplateCount() == 4
        assert np.flatnonzero(sensor.getTemplateIndex(0)).tolist() == [0, 4, 5, 6]
        assert not any(sensor.getTemplateIndex(3))
        assert self.identify(2) == -1
        assert sensor.clearDatabase()
        assert sensor.getTemplateCount() == 0

    def test_moves_a_template_out_and_back(self):
        sensor = self.sensor
        assert sensor.loadTemplate(self.enrol(1))
        template = sensor.downloadCharacteristics()
        assert sensor.clearDatabase()
        assert self.identify(1) == -1
        assert sensor.uploadCharacteristics(1, template)
        assert sensor.storeTemplate(1024) == 1024
        assert self.identify(1) == 1024

    def test_saves_an_image(self, tmp_path):
        self.scan(probe(1))
        self.sensor.downloadImage(str(tmp_path / "finger.bmp"))
        assert_shows(read_image(tmp_path / "finger.bmp") // 17, probe(1))

    def test_changes_the_password_and_the_address(self, cable):
        assert self.sensor.generateRandomNumber() != self.sensor.generateRandomNumber()
        assert self.sensor.setPassword(0x1234)
        assert self.sensor.setAddress(0xABCD)
        assert not PyFingerprint(cable.path, 57600, 0xABCD, 0x4321).verifyPassword()
        assert PyFingerprint(cable.path, 57600, 0xABCD, 0x1234).verifyPassword()
