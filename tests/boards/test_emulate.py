"""`emulate`, as scripts use it, and the firmware of every sensor and board in it."""

import json
import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

import pytest

from ridgeid import Identifier
from ridgeid.capture import finger_present, take_frame
from ridgeid.device import Device, Refused, Unpaired
from ridgeid.emulator import Emulator, state
from ridgeid.errors import RidgeidError
from ridgeid.images import write_image
from ridgeid.sensors import DEFAULT_SENSOR, SENSORS
from ridgeid.synth import Finger


@contextmanager
def emulate(*arguments):
    command = [sys.executable, "-m", "ridgeid", "emulate", *arguments]
    with subprocess.Popen(command, stdout=subprocess.PIPE, start_new_session=True) as process:
        try:
            yield process, json.loads(process.stdout.readline())["port"]
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def eventually(condition):
    deadline = time.monotonic() + 10
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)
    return condition()


def test_preloads_reads_the_finger_file_and_survives_a_kill(gallery, tmp_path):
    folder = tmp_path / "a, b"
    with emulate(folder, "--gallery", gallery.path) as (_, port), Device.open(port) as device:
        assert port.startswith("socket://127.0.0.1:")
        assert device.identify().outcome == "no-finger"
        write_image(folder / "finger.png", Finger(1).touch(DEFAULT_SENSOR))
        assert device.identify().finger == "ann"
        (folder / "finger.png").unlink()
        assert device.identify().outcome == "no-finger"
        device.configure({"sensor-gain": "0x0e00"})
    assert (folder / "flash.bin").stat().st_mode & 0o077 == 0
    with emulate(folder) as (_, port), Device.open(port) as device:
        assert [entry.name for entry in device.fingers()] == ["ann"]
        assert device.config["sensor-gain"] == "0x0e00"
    with emulate(folder, "--wipe") as (_, port), pytest.raises(Unpaired):
        Device.open(port)


def test_qemu_does_not_outlive_the_command(tmp_path):
    with emulate(tmp_path) as (process, _):
        process.kill()
        Emulator(tmp_path).close()  # QEMU holds the folder's lock while it lives


def test_refuses_a_folder_that_is_busy_foreign_or_damaged(tmp_path, run, gallery, monkeypatch):
    monkeypatch.setattr(state, "LOCK_SECONDS", 0.1)
    folder = tmp_path / "state"

    def refusal(*arguments):
        result = run("emulate", folder, *arguments)
        assert (result.exit_code, result.stdout) == (2, "")
        return result.stderr

    with Emulator(folder, SENSORS["96x96"]):
        assert "another emulator" in refusal()
    assert "with the sensor 96x96" in refusal("--sensor", "fpc1011")
    assert "is for the sensor fpc1020" in refusal("--sensor", "96x96", "--gallery", gallery.path)
    with monkeypatch.context() as bare:
        bare.setenv("PATH", "")
        assert "apt-get install qemu-system-arm" in refusal()
    os.truncate(folder / "flash.bin", 1000)
    assert "truncated" in refusal()
    (folder / "device.json").write_text("[")
    assert "damaged" in refusal()


def test_a_file_that_is_no_frame_is_no_finger(start, caplog):
    emulator = start()
    emulator.touch(Finger(1).touch(SENSORS["96x96"]))
    with Device.open(emulator.port) as device:
        assert not finger_present(device)
    assert "wrong size" in caplog.text


@pytest.mark.parametrize("sensor", SENSORS)
def test_every_profile_has_firmware_that_captures_through_its_driver(start, sensor):
    emulator = start(sensor)
    frame = Finger(1).touch(emulator.sensor)
    with Device.open(emulator.port) as device:
        assert device.sensor.name == sensor
        assert not finger_present(device)
        emulator.touch(frame)
        assert finger_present(device)
        assert (take_frame(device) == frame).all()
    assert not emulator.chip.rejected


@pytest.mark.parametrize("board", ["mps2-an386", "mps2-an386-m0plus", "rp2040"])
def test_every_board_answers_as_the_host_does(start, gallery, board):
    emulator = start(board=board)
    emulator.preload(gallery)
    frame = Finger(1).touch(emulator.sensor)
    expected = Identifier(gallery).identify(frame)
    with Device.open(emulator.port) as device:
        assert not emulator.touch_output
        emulator.touch(frame)
        assert eventually(lambda: emulator.touch_output)
        for verdict in device.identify(), device.identify(frame):
            assert (verdict.finger, verdict.score) == ("ann", expected.score)
            assert (verdict.cycles if board == "rp2040" else verdict.instructions) > 100_000

        for emulator.sensor_fault, cause in [("unplugged", "missing"), ("stuck", "stuck")]:
            with pytest.raises(Refused, match=cause):
                device.identify()
        assert eventually(lambda: not emulator.touch_output)
        emulator.sensor_fault = None
        assert device.identify().finger == "ann"
    assert not emulator.crashes
    assert not emulator.chip.rejected


def test_instruction_counts_repeat_exactly(start, gallery):
    emulator = start()
    emulator.preload(gallery)
    frame, counts = Finger(1).touch(emulator.sensor), set()
    for _ in range(2):
        with Device.open(emulator.port) as device:
            counts.add(device.identify(frame).instructions)
        emulator.power_on()
    assert len(counts) == 1


def test_a_failing_emulator_is_an_error(tmp_path):
    with (
        pytest.raises(RidgeidError, match="stopped"),
        Emulator(tmp_path, qemu_arguments=["-x"]),
    ):
        pass


def test_closing_twice_leaves_other_files_open(tmp_path):
    emulator = Emulator(tmp_path / "state")
    emulator.close()
    with (tmp_path / "other").open("w") as other:
        emulator.close()
        assert os.fstat(other.fileno()).st_size == 0
