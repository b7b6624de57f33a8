"""The link on a bad line, and the errors that tell its faults apart."""

import errno
import random
import select
import socket
import termios
import zlib
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from types import SimpleNamespace

import pytest
from device.helpers import Cable, finger, names, run, template
from serial import rfc2217
from serial.tools import list_ports

from ridgeid._native import ffi, lib
from ridgeid.device import (
    Device,
    DeviceLost,
    NoDevice,
    Refused,
    WrongBaud,
    WrongVersion,
    flash,
    line,
    ports,
)
from ridgeid.device.line import Line, notice_of, plain_frame
from ridgeid.gallery import Finger, Gallery


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(line, "SILENCE_SECONDS", 0.5)


def frames_in(stream):
    parser, taken, found = ffi.new("rid_parser *"), ffi.new("size_t *"), []
    while stream:
        if lib.rid_parser_feed(parser, taken, stream, len(stream)) == lib.RID_PARSE_FRAME:
            found.append(line.payload_of(parser.frame))
        stream = stream[taken[0] :]
    return found


def header(size, kind=lib.RID_KIND_HELLO, version=lib.RID_PROTOCOL_VERSION):
    start = bytes([0xA5, 0x1D, version, kind]) + size.to_bytes(2, "little")
    return start + zlib.crc32(start).to_bytes(4, "little")[:2]


def framed(payload, **fields):
    data = header(len(payload), **fields) + payload
    return data + zlib.crc32(data).to_bytes(4, "little")


def test_frames_are_as_documented_and_are_found_among_noise():
    frame = plain_frame(lib.RID_KIND_HELLO, b"payload")
    assert frame == framed(b"payload")
    for noise in (b"\xa5", b"\xa5\x1d", frame[:7], b"\xef\x01\xff", header(65535)):
        assert frames_in(noise + frame) == [b"payload"]
    for bit in range(8 * len(frame)):
        damaged = (int.from_bytes(frame) ^ 1 << bit).to_bytes(len(frame))
        assert frames_in(damaged + frame) == [b"payload"]


@pytest.mark.parametrize(
    "bad", [framed(b"short"), framed(bytes(17))[:-1] + b"?", header(65535), framed(bytes(17))[:12]]
)
def test_a_garbled_oversized_or_half_sent_frame_gets_an_error(rig, bad):
    cable = Cable(rig.port)
    with Device.open(cable) as device:
        cable.port.write(bad)
        cable.port.timeout, usual = 5, cable.port.timeout
        damaged = framed(bytes([lib.RID_NOTICE_DAMAGED]), kind=lib.RID_KIND_NOTICE)
        assert cable.port.read_until(damaged).endswith(damaged)
        cable.port.timeout = usual
        assert names(device) == []


def test_unknown_and_malformed_commands_are_refused(rig):
    with rig.open() as device:
        with pytest.raises(Refused, match="does not know"):
            device.call(9999)
        with pytest.raises(Refused, match="malformed"):
            device.call(lib.RID_COMMAND_DELETE, bytes(17))
        assert device.deletions().isdisjoint({bytes(16)})


def test_flashing_ends_verified_on_a_lossy_line(rig, tmp_path, monkeypatch):
    monkeypatch.setattr(line, "RESEND_SECONDS", 0.3)
    rng, harmed = random.Random(1), []

    def harm(data):
        if not data or rng.random() > 0.04:
            return data
        at = rng.randrange(len(data))
        harmed.append(data)
        flipped = data[:at] + bytes([data[at] ^ 0x10]) + data[at + 1 :]
        return rng.choice([b"", data[:at], flipped])

    fingers = [Finger(f"person {n}", template(0, rig.sensor)) for n in range(80)]
    with Gallery.create(tmp_path / "g", rig.sensor) as gallery:
        gallery.add(fingers)
        with Device.open(Cable(rig.port, harm, harm)) as device:
            flash(device, gallery)
    with rig.open() as device:
        assert {entry.id for entry in device.fingers()} == {each.id for each in fingers}
    assert len(harmed) > 5


def test_a_request_whose_reply_is_lost_runs_once(rig):
    cable = Cable(rig.port)
    with Device.open(cable) as device:
        count = len(cable.sent)
        cable.inward = lambda data: data if len(cable.sent) > count + 1 else b""
        device.put(finger(0, rig.sensor))  # a second run would be refused: it exists
        assert cable.sent[count] == cable.sent[count + 1]


def test_a_transfer_raises_the_rate_and_lowers_it_again(rig):
    with rig.open(baud=460800) as device:
        with device.fast():
            assert device.info.baud == device.line.baud == 460800
        assert device.info.baud == device.line.baud == lib.RID_START_BAUD


def test_a_failed_change_of_rate_falls_back_at_both_ends(rig):
    cable = Cable(rig.port)
    cable.outward = lambda frame: frame if cable.baudrate == lib.RID_START_BAUD else b""
    with Device.open(cable, baud=460800) as device, device.fast():
        assert device.info.baud == device.line.baud == lib.RID_START_BAUD


@pytest.mark.parametrize("resting", [57600, 19200])
def test_the_resting_rate_is_found(rig, resting):
    with rig.open() as device:
        device.configure({"baud": str(resting)})
    cable = Cable(rig.port)
    cable.outward = lambda frame: frame if cable.baudrate == resting else b""
    with Device.open(cable) as device:
        assert device.info.baud == device.line.baud == resting


def test_an_adapter_that_refuses_a_rate_stays_at_its_own(rig):
    class Slow(Cable):
        @Cable.baudrate.setter
        def baudrate(self, baud):
            if baud > lib.RID_START_BAUD:
                raise termios.error(errno.EINVAL, "Invalid argument")
            self.port.baudrate = baud

    with Device.open(Slow(rig.port), baud=460800) as device, device.fast():
        assert device.line.baud == lib.RID_START_BAUD


@pytest.mark.filterwarnings("ignore::DeprecationWarning:serial")
def test_a_device_is_reached_through_an_rfc_2217_server(rig):
    def serve():
        with listener.accept()[0] as client, closing(ports.open_port(rig.port)) as port:
            manager = rfc2217.PortManager(port, SimpleNamespace(write=client.sendall))
            while True:
                if port in select.select([client, port], [], [])[0]:
                    client.sendall(b"".join(manager.escape(port.read(8192))))
                elif data := client.recv(8192):
                    port.write(b"".join(manager.filter(data)))
                else:
                    return

    with socket.create_server(("127.0.0.1", 0)) as listener, ThreadPoolExecutor() as pool:
        served = pool.submit(serve)
        with Device.open(f"rfc2217://127.0.0.1:{listener.getsockname()[1]}") as device:
            with device.fast():
                device.put(finger(0, rig.sensor))
                assert device.info.baud == device.line.baud > lib.RID_START_BAUD
            assert names(device) == ["ann"]
        served.result()


def test_a_wrong_port_is_no_device(tmp_path, impatient):
    for port in (tmp_path / "missing", tmp_path, "nonsense://", "socket://", "rfc2217://127.0.0.1"):
        result = run("config", "--port", port)
        assert (result.exit_code, result.stderr.count("\n")) == (2, 1)
        assert "no device" in result.stderr and "NoneType" not in result.stderr
    with socket.create_server(("127.0.0.1", 0)) as silent, pytest.raises(NoDevice, match="answers"):
        Device.open(f"socket://127.0.0.1:{silent.getsockname()[1]}")
    with pytest.raises(NoDevice):
        Device.open("loop://")


def test_garbage_is_a_wrong_baud_rate(rig, impatient):
    with pytest.raises(WrongBaud):
        Device.open(Cable(rig.port, inward=lambda data: bytes(byte | 0x80 for byte in data)))


def test_another_version_is_named_at_either_end(rig):
    with closing(Line(rig.port)) as port:
        notice = port.exchange(framed(bytes(17), version=2), notice_of)
        assert notice == lib.RID_NOTICE_WRONG_VERSION
    newer = framed(bytes([notice]), kind=lib.RID_KIND_NOTICE, version=2)
    with pytest.raises(WrongVersion, match="speaks protocol 2"):
        Device.open(Cable("loop://", outward=lambda _: newer))


def test_a_device_that_goes_silent_is_lost(rig, monkeypatch):
    assert line.SILENCE_SECONDS < 10
    cable = Cable(rig.port)
    with Device.open(cable) as device:
        cable.outward = lambda _: b""
        with monkeypatch.context() as patch, pytest.raises(DeviceLost, match="went silent"):
            patch.setattr(line, "SILENCE_SECONDS", 0.3)
            device.fingers()
        cable.outward = bytes
        assert device.fingers() == []


def test_discovery_takes_the_only_usb_port(monkeypatch):
    found = [SimpleNamespace(device="ttyS0", vid=None)]
    monkeypatch.setattr(list_ports, "comports", lambda: found)
    with pytest.raises(NoDevice, match="no USB serial port"):
        ports.discover()
    found.append(SimpleNamespace(device="ttyUSB0", vid=0x0403))
    assert ports.discover() == "ttyUSB0"
    found.append(SimpleNamespace(device="ttyUSB1", vid=0x0403))
    with pytest.raises(NoDevice, match="ttyUSB0, ttyUSB1"):
        ports.discover()
