import json
from dataclasses import replace

import numpy as np
import pytest

from ridgeid.emulator import Emulator
from ridgeid.synth import Finger


@pytest.fixture
def doctor(run):
    """Gives the exit code, and the findings that are not ok."""

    def doctor(port):
        result = run("doctor", "--port", port, "--json")
        found = [json.loads(line) for line in result.stdout.splitlines()]
        assert all(each["remedy"] for each in found if each["status"] != "ok")
        return result.exit_code, {f["check"]: f["detail"] for f in found if f["status"] != "ok"}

    return doctor


@pytest.fixture
def emulator(start, gallery):
    emulator = start()
    emulator.preload(gallery)
    return emulator


def test_a_sound_device_passes_every_check(emulator, run):
    result = run("doctor", "--port", emulator.port)
    assert result.exit_code == 0
    checks = ["port", "link", "firmware", "sensor", "pixels", "flash"]
    assert [line.split()[:2] for line in result.stdout.splitlines()] == [[c, "ok"] for c in checks]
    assert "FPC1020, revision A4" in result.stdout


def test_finds_a_wrong_port_and_an_unpaired_device(doctor, tmp_path):
    code, found = doctor(tmp_path / "no-port")
    assert (code, list(found)) == (2, ["port"])
    with Emulator(tmp_path / "new") as emulator:
        assert "not paired" in doctor(emulator.port)[1]["link"]


def test_tells_the_faults_of_a_sensor_apart(emulator, doctor):
    emulator.sensor_fault = "unplugged"
    assert doctor(emulator.port) == (2, {"sensor": "nothing answers on the SPI bus"})
    emulator.sensor_fault = "stuck"
    assert doctor(emulator.port) == (2, {"sensor": "it never finishes a scan"})
    emulator.sensor_fault = None
    emulator.chip.part = replace(emulator.chip.part, identity=0x140A)
    assert "0x140a" in doctor(emulator.port)[1]["sensor"]


def test_counts_dead_pixels_only_on_an_empty_sensor(emulator, doctor):
    emulator.touch(Finger(1).touch(emulator.sensor))
    assert doctor(emulator.port) == (0, {"pixels": "not checked, since a finger is on the sensor"})
    frame = np.full(emulator.sensor.shape, 255, np.uint8)
    frame[:, 50:52] = 0
    emulator.chip.zones = 0
    emulator.touch(frame)
    assert doctor(emulator.port) == (2, {"pixels": "384 of 36,864 are dead"})


def test_names_a_damaged_finger(emulator, doctor, gallery):
    emulator.cut_power()
    flash = bytearray(emulator.flash.read_bytes())
    flash[flash.index(gallery.fingers()[0].template) + 200] ^= 1
    emulator.flash.write_bytes(flash)
    emulator.power_on()
    assert doctor(emulator.port) == (2, {"flash": "damaged fingers: ann"})
