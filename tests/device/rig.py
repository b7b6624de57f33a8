"""Hardware in the loop: a paired, empty device for each test.

It is an emulator that the test starts, or with `--port` a board that is paired with this computer.
"""

from dataclasses import dataclass

import pytest

from ridgeid.device import Device, pair
from ridgeid.emulator import Emulator
from ridgeid.sensors import Sensor

DEFAULTS = {"protocol": "native", "ef01-manage": "off", "baud": "auto", "sensor-gain": "auto"}


def pytest_addoption(parser):
    parser.addoption("--port", help="run the device tests on this paired, empty board (with -n0)")
    parser.addoption("--board", help="the board to emulate for the device tests")


@dataclass
class Rig:
    port: str
    sensor: Sensor
    emulator: Emulator | None = None
    recovery_code: str | None = None

    def open(self, **settings):
        return Device.open(self.port, **settings)


@pytest.fixture
def new_emulator(request, tmp_path, monkeypatch):
    """Starts unpaired emulators, for a host that has no keys yet."""
    if request.config.getoption("--port"):
        pytest.skip("needs the emulator's power switch, flash or sensor")
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    started = []

    def start(sensor=None):
        state = tmp_path / f"device-{len(started)}"
        started.append(Emulator(state, sensor, request.config.getoption("--board")))
        started[-1].power_on()
        return started[-1]

    yield start
    crashes = [emulator.crashes for emulator in started]
    for emulator in started:
        emulator.close()
    assert not any(crashes)


@pytest.fixture
def new_rig(new_emulator):
    """Starts paired emulators."""

    def start(sensor=None):
        emulator = new_emulator(sensor)
        return Rig(emulator.port, emulator.sensor, emulator, pair(emulator.port))

    return start


@pytest.fixture
def emulated(new_rig):
    """For a test that a real board cannot run."""
    return new_rig()


@pytest.fixture
def rig(request):
    """For a test that runs on the emulator and on a real board alike."""
    port = request.config.getoption("--port")
    if not port:
        yield request.getfixturevalue("emulated")
        return
    with Device.open(port) as device:
        info = device.info
    if info.fingers or info.controllers:
        pytest.exit(f"{port} holds fingers or controllers' keys, which the tests would delete")
    yield Rig(port, info.sensor)
    with Device.open(port) as device:
        device.mark_deleted(entry.id for entry in device.fingers())
        for number in device.info.controllers:
            device.revoke_controller(number)
        device.configure(DEFAULTS)
