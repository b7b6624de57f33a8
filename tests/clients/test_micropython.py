"""The MicroPython driver, installed with mip, in the real interpreter, against the emulator."""

import functools
import hmac
import http.server
import itertools
import os
import re
import select
import struct
import subprocess
import threading
import time
import zlib
from contextlib import contextmanager
from pathlib import Path

import pytest
from clients.cable import Cable
from clients.touches import SENSOR, STRANGER, enrolment, probe

from ridgeid import core
from ridgeid._native import ffi, lib
from ridgeid.gallery import Finger

ROOT = Path(__file__).parents[2]
DRIVER = ROOT / "firmware" / "micropython"
INTERPRETER = ROOT / "build" / "micropython" / "bin" / "micropython"
BOARD = Path(__file__).with_name("controller")
NAME = "Zoë, the left index finger"
MATCHED = f"Touch('match', {NAME!r}, 0)"


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    """Where mip has installed the driver."""
    assert INTERPRETER.exists(), "run tools/install_micropython.py"
    target = tmp_path_factory.mktemp("lib")
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=DRIVER)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.05]).start()
        package = f"http://127.0.0.1:{server.server_port}/package.json"
        try:
            subprocess.run([INTERPRETER, "-m", "mip", "install", "-t", target, package], check=True)
        finally:
            server.shutdown()
    return target


class Controller:
    """A board that is wired to a device, and runs a script."""

    def __init__(self, rig, cable, process):
        self.rig, self.emulator, self.cable, self._process = rig, rig.emulator, cable, process

    def send(self, expression):
        self._process.stdin.write(f"{expression}\n".encode())

    def prints(self, within):
        return bool(select.select([self._process.stdout], [], [], within)[0])

    def line(self):
        assert self.prints(within=20)
        return self._process.stdout.readline().decode().strip()

    def ask(self, expression):
        self.send(expression)
        return self.line()

    @contextmanager
    def owner(self):
        self.cable.unplug()
        with self.rig.open() as device:
            yield device
        self.cable.plug(self.rig.port)


@pytest.fixture
def run(emulated, library, tmp_path):
    with emulated.open() as device:
        device.put(Finger(NAME, core.extract(enrolment(1)[0], SENSOR)))
        device.add_controller().save(tmp_path / "controller.json")

    @contextmanager
    def run(script):
        with Cable(emulated.port) as cable:
            path = f"{BOARD}:{library}:.frozen"
            with subprocess.Popen(
                [INTERPRETER, "-X", "heapsize=96k", script],
                cwd=tmp_path,
                env=os.environ | {"MICROPYPATH": path, "UART": cable.path},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                bufsize=0,
            ) as process:
                try:
                    yield Controller(emulated, cable, process)
                finally:
                    process.kill()

    return run


@pytest.fixture
def controller(run):
    with run(BOARD / "console.py") as controller:
        yield controller


def reframed(frame):
    """With both of its checksums put right, as a forger would."""
    checked = frame[:6] + struct.pack("<H", zlib.crc32(frame[:6]) & 0xFFFF) + frame[8:-4]
    return checked + struct.pack("<I", zlib.crc32(checked))


def test_the_package_is_whole_and_agrees_with_the_protocol(library, controller):
    sources = sorted((DRIVER / "ridgeid").glob("*.py"))
    assert sorted(path.name for path in (library / "ridgeid").iterdir()) == [
        s.name for s in sources
    ]

    text = "".join(source.read_text() for source in sources)
    constants = dict(re.findall(r"^([A-Z_]+) = (\d+)", text, re.MULTILINE))
    shared = [name for name in constants if re.match("KIND|NOTICE|COMMAND|REPLY|TAG|NONCE", name)]
    assert len(shared) > 20
    for name in shared:
        assert int(constants[name]) == getattr(lib, f"RID_{name}"), name
    assert int(constants["VERDICT_BYTES"]) == ffi.sizeof("rid_verdict")

    expected = hmac.digest(b"k" * 32, b"m" * 100, "sha256").hex()
    assert controller.ask("ridgeid.wire.hmac(b'k' * 32, b'm' * 100).hex()") == repr(expected)


def test_tells_whose_finger_it_is(controller):
    assert controller.ask("reader.finger_present()") == "False"
    assert controller.ask("reader.identify()") == "Touch('no-finger', None, 0)"
    controller.emulator.touch(probe(1))
    assert controller.ask("reader.finger_present()") == "True"
    assert controller.ask("reader.identify()") == MATCHED
    assert controller.ask("bool(reader.identify())") == "True"
    controller.emulator.touch(probe(STRANGER))
    assert controller.ask("reader.identify()") == "Touch('no-match', None, 0)"
    assert controller.ask("bool(reader.identify())") == "False"
    assert "'slowed'" in controller.ask("[reader.identify() for _ in range(5)]")


def test_judges_a_resting_finger_once(controller):
    controller.emulator.touch(probe(STRANGER))
    assert controller.ask("reader.next_touch().result") == "'no-match'"
    controller.send("reader.next_touch()")
    assert not controller.prints(within=0.5)
    controller.emulator.lift()
    time.sleep(0.7)
    controller.emulator.touch(probe(1))
    assert controller.line() == MATCHED


def test_asyncio_lets_other_tasks_run_share_and_cancel(controller):
    waiting = "asyncio.run(asyncio.wait_for(async_reader.next_touch(), 0.2))"
    assert controller.ask(waiting).startswith("TimeoutError")
    controller.emulator.touch(probe(1))
    counting = "asyncio.run(while_counting(async_reader.next_touch()))"
    assert controller.ask(counting) == f"({MATCHED}, True)"
    both = "asyncio.run(together(async_reader.identify(), async_reader.finger_present()))"
    assert controller.ask(both) == f"[{MATCHED}, True]"


def test_carries_on_after_a_restart_the_owner_or_a_bad_line(controller):
    controller.emulator.touch(probe(1))
    assert controller.ask("reader.identify()") == MATCHED
    controller.emulator.power_on()
    controller.cable.plug(controller.rig.port)
    assert controller.ask("reader.identify()") == MATCHED
    with controller.owner() as device:
        device.configure({"protocol": "ef01"})
    assert controller.ask("reader.identify()") == MATCHED

    def lose(data):
        return b""

    def damage(data):
        return data[:10] + bytes([data[10] ^ 1]) + data[11:]

    def add_noise(data):
        return b"\x55\xa5\x1d\xa5" + data

    for direction, fault in itertools.product(
        ["to_device", "from_device"], [lose, damage, add_noise]
    ):
        faults = [fault]
        setattr(controller.cable, direction, lambda data, f=faults: f.pop()(data) if f else data)
        assert controller.ask("reader.identify()") == MATCHED
        assert not faults


def test_believes_no_recording_and_no_altered_reply(controller):
    recorded = []
    controller.emulator.touch(probe(1))
    controller.cable.from_device = lambda data: recorded.append(data) or data
    assert controller.ask("reader.identify()") == MATCHED
    controller.emulator.lift()

    # The match in its own session, and then the whole conversation from its start.
    for recording in recorded[-1], b"".join(recorded):
        controller.cable.from_device = lambda _, recording=recording: recording
        assert controller.ask("reader.identify()").startswith("NoDevice")

    def no_finger_to_match(frame):
        if frame[3] != lib.RID_KIND_REPLY:
            return frame
        at = ffi.sizeof("rid_header") + ffi.sizeof("rid_envelope")
        changed = frame[at] ^ lib.RID_NO_FINGER ^ lib.RID_MATCH
        return reframed(frame[:at] + bytes([changed]) + frame[at + 1 :])

    controller.cable.from_device = no_finger_to_match
    assert controller.ask("reader.identify()").startswith("NoDevice")


def test_names_each_fault(controller, new_emulator, new_rig, tmp_path):
    def fault():
        return controller.ask("reader.identify()")

    controller.emulator.sensor_fault = "unplugged"
    assert fault() == "DeviceFault: the reader's sensor is missing"
    controller.emulator.sensor_fault = None

    controller.cable.from_device = lambda frame: reframed(frame[:2] + b"\x02" + frame[3:])
    assert fault().startswith("WrongVersion")
    controller.cable.from_device = lambda frame: frame

    with controller.owner() as device:
        device.revoke_controller(lib.RID_KEY_FIRST_CONTROLLER)
    assert re.match("WrongKey.*revoked", fault())
    controller.cable.plug(new_rig().port)
    assert re.match("WrongKey.*another reader", fault())
    controller.cable.plug(new_emulator().port)
    assert re.match("WrongKey.*not paired", fault())
    controller.cable.unplug()
    assert re.match("NoDevice.*silent", fault())

    (tmp_path / "cut.json").write_text('{"version": 1}')
    assert re.match("ValueError: cut.json", controller.ask("ridgeid.Reader(uart, 'cut.json')"))


def test_the_door_lock_opens_for_a_match_alone(run):
    with run(DRIVER / "examples" / "door_lock.py") as door:
        door.emulator.touch(probe(STRANGER))
        assert door.line() == "refused: no-match"
        door.emulator.lift()
        time.sleep(0.7)
        door.emulator.touch(probe(1))
        assert [door.line(), door.line()] == [f"welcome, {NAME}", "pin 15 on"]
        door.cable.unplug()
        assert door.line() == "pin 15 off"
        assert door.line().startswith("fault:")
