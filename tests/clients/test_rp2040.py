"""The deadline on the slowest board, by its own clock. rp2040js is far slower than the part."""

from contextlib import closing

from clients.module import Module
from clients.touches import STRANGER, enrolment, probe
from device.rig import Rig

from ridgeid import tables
from ridgeid.device import Device
from ridgeid.device.line import Line
from ridgeid.device.pairing import claim
from ridgeid.emulator import Emulator
from ridgeid.gallery import Gallery


def test_even_a_merge_of_six_touches_is_answered(tmp_path, monkeypatch):
    """The device sends no reply after 900 ms, so each one that arrives was in time."""
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    monkeypatch.setattr("ridgeid.device.line.SILENCE_SECONDS", 60.0)
    monkeypatch.setattr("clients.module.PATIENCE", 120.0)
    with Emulator(tmp_path / "state", board="rp2040") as emulator:
        with closing(Line(emulator.port)) as line:
            claim(line)
            Device(line).configure({"protocol": "ef01", "ef01-manage": "on"})
        emulator.cut_power()
        with Gallery.create(tmp_path / "empty.db") as gallery:
            tables.preload(emulator.flash, gallery)  # for its model
        emulator.power_on()
        with Device.open(emulator.port) as device:
            assert device.info.baud == 57600

        with Module(Rig(emulator.port, emulator.sensor, emulator)) as module:
            module.enrol(enrolment(1, 6), 7)
            assert [module.identify(probe(finger)) for finger in (1, STRANGER)] == [7, None]
