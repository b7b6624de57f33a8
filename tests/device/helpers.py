"""Synthetic galleries, the command line, and a cable that can misbehave."""

from functools import cache

from click.testing import CliRunner

from ridgeid import core, synth
from ridgeid._native import ffi, lib
from ridgeid.cli.main import main
from ridgeid.device.ports import close_port, open_port
from ridgeid.gallery import Finger, Gallery
from ridgeid.model import Model
from ridgeid.sensors import DEFAULT_SENSOR
from ridgeid.tables import open_tables

NAMES = ["ann", "bob", "zoë 李", "dev"]
STRANGER = 99
PAIRING_SETTING, FAILURES_SETTING = 4, 7

skin = cache(synth.Finger)


@cache
def touch(number, sensor=DEFAULT_SENSOR):
    return skin(number).touch(sensor)


@cache
def template(number, sensor=DEFAULT_SENSOR):
    views = [core.extract(frame, sensor) for frame in skin(number).enrolment(sensor)]
    return core.merge(views, Model.bundled())


def finger(number, sensor=DEFAULT_SENSOR, **fields):
    return Finger(NAMES[number], template(number, sensor), **fields)


def make_gallery(path, count=3, sensor=DEFAULT_SENSOR):
    with Gallery.create(path, sensor) as gallery:
        gallery.add(finger(number, sensor) for number in range(count))
    return path


def names(device):
    return sorted(entry.name for entry in device.fingers())


def read_setting(emulator, key):
    value, size = ffi.new("uint8_t **"), ffi.new("size_t *")
    with open_tables(emulator.flash) as tables:
        found = lib.rid_store_setting(value, size, tables.store, key) == lib.RID_STORE_OK
        return ffi.buffer(value[0], size[0])[:] if found else None


def restart_with_setting(emulator, key, value):
    emulator.cut_power()
    with open_tables(emulator.flash) as tables:
        assert lib.rid_store_set(tables.store, key, value, len(value)) == lib.RID_STORE_OK
    emulator.power_on()


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def enroll(emulator, device, name, frames, **settings):
    """Lays the next frame on the sensor after each piece of feedback, and gives that feedback."""
    waiting, given = list(frames), []

    def next_touch(feedback=None):
        given.append(feedback)
        if waiting:
            emulator.touch(waiting.pop(0))

    next_touch()
    device.enroll(name, next_touch, **{"touches": len(frames), "patience": 5} | settings)
    emulator.lift()
    return given[1:]


class Cable:
    """A serial port that records what passes. `outward` and `inward` may change or drop it."""

    def __init__(self, name, outward=bytes, inward=bytes):
        self.port, self.name = open_port(name), name
        self.outward, self.inward = outward, inward
        self.sent, self.received = [], bytearray()

    @property
    def baudrate(self):
        return self.port.baudrate

    @baudrate.setter
    def baudrate(self, baud):
        self.port.baudrate = baud

    def write(self, frame):
        self.sent.append(frame)
        self.port.write(self.outward(frame))

    def read(self, size):
        data = self.port.read(size)
        self.received += data
        return self.inward(data)

    def close(self):
        close_port(self.port)
