"""Pairing, keys and roles, and what a recorded, altered or swapped exchange achieves."""

import hmac
import json
import stat
import zlib
from contextlib import closing

import pytest
from device.helpers import (
    PAIRING_SETTING,
    STRANGER,
    Cable,
    finger,
    make_gallery,
    names,
    restart_with_setting,
    run,
    template,
    touch,
)

from ridgeid._native import ffi, lib
from ridgeid.core import Outcome
from ridgeid.device import (
    Device,
    DeviceLost,
    Key,
    NoDevice,
    Refused,
    Unpaired,
    WrongBaud,
    WrongKey,
    keys,
    line,
    pair,
    recover,
    wire,
)
from ridgeid.device.line import Line, notice_of, plain_frame
from ridgeid.device.link import Link, greet
from ridgeid.errors import RidgeidError

COMMANDS = set(ffi.typeof("rid_command").elements)


def with_new_crc(frame):
    return frame[:-4] + wire.word(zlib.crc32(frame[:-4]))


def answer_to(port, frame):
    """The kind of frame that comes back, and the notice if it is one."""

    def accept(answer):
        return answer.header.kind, notice_of(answer)

    return port.exchange(frame, accept)


def test_the_handshake_follows_its_definition():
    def tag(key, data):
        return hmac.digest(key, data, "sha256")

    key, fields = bytes(range(32)), bytes(range(100, 157))
    challenge, _ = wire.unpack("rid_challenge", fields)
    made = ffi.new("rid_handshake *")
    lib.rid_handshake_make(made, ffi.addressof(challenge), key)
    nonce, authenticate = fields[25:41], tag(key, b"authenticate")
    session = tag(tag(key, b"session"), nonce)
    assert bytes(made.device_tag) == tag(authenticate, fields[:41])[:16]
    assert bytes(made.host_tag) == tag(authenticate, fields[:1] + nonce)[:16]
    assert bytes(made.session.encryption_key) == tag(session, b"encrypt")
    assert bytes(made.session.tag_key) == tag(session, b"tag")


def test_the_cipher_gives_the_vector_of_nist_sp_800_38a():
    data = ffi.new("uint8_t[]", bytes.fromhex("6bc1bee22e409f96e93d7e117393172a"))
    counter = ffi.new("uint8_t[]", bytes(range(0xF0, 0x100)))
    lib.rid_aes_ctr(data, 16, counter, bytes.fromhex("2b7e151628aed2a6abf7158809cf4f3c"))
    assert bytes(data)[:16].hex() == "874d6191b620e3261bef6864990db6ce"


def test_an_unpaired_device_is_sent_no_finger(new_emulator, tmp_path):
    port = new_emulator().port
    result = run("flash", "--gallery", make_gallery(tmp_path / "g"), "--port", port)
    assert (result.exit_code, "not paired" in result.stderr) == (2, True)
    with closing(Line(port)) as raw:
        session, frame = ffi.new("rid_session *"), ffi.new("rid_frame *")
        size = lib.rid_seal(frame, lib.RID_KIND_REQUEST, (1, lib.RID_COMMAND_INFO), 0, session)
        assert answer_to(raw, ffi.buffer(frame, size)[:])[1] == lib.RID_NOTICE_NO_SESSION


def test_pairing_writes_a_private_key_and_shows_the_code_once(new_emulator):
    port = new_emulator().port
    first, second = (json.loads(run("pair", "--port", port, "--json").stdout) for _ in range(2))
    assert keys.recovery_secret(first["recovery_code"])
    assert second == first | {"recovery_code": None}
    path = keys.key_path(bytes.fromhex(first["device"]))
    assert list(path.parent.iterdir()) == [path]
    assert [stat.S_IMODE(each.stat().st_mode) for each in (path, path.parent)] == [0o600, 0o700]
    path.chmod(0o644)
    assert "others can read this key" in run("list", "--port", port).stderr


@pytest.mark.parametrize("content", ["", "[]", "{}", '{"version": 1, "device": "", "key": "00"}'])
def test_a_damaged_key_file_is_named(tmp_path, content):
    (tmp_path / "key").touch(0o600)
    (tmp_path / "key").write_text(content)
    with pytest.raises(RidgeidError, match="not a key file"):
        Key.load(tmp_path / "key")


def test_another_host_can_do_nothing(rig, tmp_path, monkeypatch):
    gallery = make_gallery(tmp_path / "g", 1, rig.sensor)
    with monkeypatch.context() as patch:
        patch.setenv("XDG_CONFIG_HOME", str(tmp_path / "stranger"))
        for command in (
            ["pair"],
            ["list"],
            ["identify"],
            ["config", "protocol=ef01"],
            ["backup", "--gallery", tmp_path / "copy"],
            ["flash", "--gallery", gallery],
            ["update-firmware"],
        ):
            result = run(*command, "--port", rig.port)
            assert (result.exit_code, "wrong key" in result.stderr) == (2, True), command
    with closing(Line(rig.port)) as raw:
        offer = plain_frame(lib.RID_KIND_PAIR, b"\1" * ffi.sizeof("rid_pairing"))
        assert answer_to(raw, offer)[1] == lib.RID_NOTICE_ALREADY_PAIRED
        for guess in (bytes(16), bytes(greet(raw, lib.RID_KEY_OWNER).tag)):
            greet(raw, lib.RID_KEY_OWNER)
            proof = plain_frame(lib.RID_KIND_PROOF, guess)
            assert answer_to(raw, proof)[1] == lib.RID_NOTICE_NO_SESSION
    for unused in (lib.RID_KEY_NUMBERS - 1, 255):
        with pytest.raises(WrongKey):
            rig.open(key=Key(b"", unused, bytes(32)))


def test_names_and_templates_do_not_show_on_the_line(rig):
    cable, ann = Cable(rig.port), finger(2, rig.sensor)
    with Device.open(cable) as device:
        device.put(ann)
        assert device.get(ann.id).template == ann.template
    seen = b"".join(cable.sent) + cable.received
    assert not any(secret in seen for secret in (ann.name.encode(), ann.id, ann.template[99:115]))


def test_recorded_requests_do_nothing_even_after_a_power_cut(emulated):
    cable = Cable(emulated.port)
    with Device.open(cable) as device:
        device.configure({"ef01-manage": "on"})
        recording = list(cable.sent)
        device.configure({"ef01-manage": "off"})
    for restart in (False, True, True):
        if restart:
            emulated.emulator.power_on()
        with closing(Line(emulated.port)) as raw:
            assert lib.RID_KIND_REPLY not in [answer_to(raw, frame)[0] for frame in recording]
    with emulated.open() as device:
        assert device.config["ef01-manage"] == "off"


def test_a_request_cannot_be_repeated_within_its_session(rig):
    cable = Cable(rig.port)
    with Device.open(cable) as device:
        for value in (1, 0):
            device.call(lib.RID_COMMAND_SET_CONFIG, wire.pack("rid_config", ef01_manage=value))
        cable.port.write(b"".join(cable.sent[-3:-1]))  # the proof, and then the first request
        assert device.config["ef01-manage"] == "off"


def test_an_altered_request_is_not_obeyed(rig):
    cable = Cable(rig.port)
    with Device.open(cable) as device:
        cable.outward = lambda frame: with_new_crc(frame[:23] + bytes([frame[23] ^ 1]) + frame[24:])
        with pytest.raises(DeviceLost):
            device.call(lib.RID_COMMAND_SET_CONFIG, wire.pack("rid_config"))
        cable.outward = bytes
        assert device.config["ef01-manage"] == "off"


def test_the_host_believes_no_recorded_or_altered_match(emulated, monkeypatch):
    with emulated.open() as device:
        device.put(finger(0))
    emulated.emulator.touch(touch(0))
    cable = Cable(emulated.port)
    with Device.open(cable) as device:
        start = len(cable.received)
        device.call(lib.RID_COMMAND_TOUCH)
        recording, match = bytes(cable.received), bytes(cable.received[start:])
        match = match[match.index(bytes([0xA5, 0x1D, 1, lib.RID_KIND_REPLY])) :]
        renumbered = with_new_crc(match[:8] + wire.word(3) + match[12:])

        monkeypatch.setattr(line, "SILENCE_SECONDS", 0.3)
        cable.close()
        cable.port = Cable("loop://").port
        cable.outward = lambda _: match + renumbered
        for _ in range(2):
            with pytest.raises(DeviceLost):
                device.call(lib.RID_COMMAND_TOUCH)
            device._link._connected = True  # so that the renumbered reply gets its turn
    with pytest.raises((DeviceLost, NoDevice, WrongBaud)):
        Device.open(Cable("loop://", outward=lambda _: recording))


def test_a_swapped_device_is_refused(new_rig, new_emulator):
    front, back = new_rig(), new_rig()
    with front.open() as device:
        key = device.add_controller()
    with back.open() as device:
        device.add_controller()
    with pytest.raises(WrongKey, match="swapped"):
        back.open(key=key)
    with pytest.raises(Unpaired):
        Device.open(new_emulator().port, key=key)


def test_a_controller_can_only_ask_about_live_touches(emulated, tmp_path):
    with emulated.open() as device:
        device.put(finger(0))
    assert run("keys", "add-controller", tmp_path / "k", "--port", emulated.port).exit_code == 0
    key = Key.load(tmp_path / "k")
    with emulated.open(key=key) as controller:
        for command in COMMANDS - {lib.RID_COMMAND_SENSE, lib.RID_COMMAND_TOUCH}:
            with pytest.raises(Refused, match="may not"):
                controller.call(command)
        for number, outcome, name in [
            (0, lib.RID_MATCH, b"ann"),
            (STRANGER, lib.RID_NO_MATCH, b""),
        ]:
            emulated.emulator.touch(touch(number))
            slot = 0 if name else lib.RID_NO_SLOT
            told = wire.pack("rid_verdict", outcome=outcome, number=slot) + name
            assert controller.call(lib.RID_COMMAND_TOUCH) == told
        assert controller.identify().outcome == Outcome.NO_MATCH
    assert run("keys", "list", "--port", emulated.port).stdout.endswith("\n2 controller\n")
    assert run("keys", "revoke", key.number, "--port", emulated.port).exit_code == 0
    with pytest.raises(WrongKey):
        emulated.open(key=key)


def test_rotation_ends_the_old_key(emulated):
    with emulated.open() as device:
        old = device.key
    rotated = run("keys", "rotate", "--json", "--port", emulated.port)
    assert (rotated.exit_code, rotated.stdout) == (0, '{"result": "rotated"}\n')
    emulated.emulator.power_on()
    with pytest.raises(WrongKey):
        emulated.open(key=old)
    with emulated.open() as device:
        assert device.key != old


def test_the_recovery_code_replaces_a_lost_key_and_does_nothing_else(emulated):
    with emulated.open() as device:
        device.put(finger(0))
        lost, code = device.key, device.new_recovery_code()
    keys.key_path(lost.device).unlink()
    with pytest.raises(WrongKey, match="not this device's recovery code"):
        recover(emulated.port, emulated.recovery_code)
    with pytest.raises(RidgeidError, match="mistyped"):
        recover(emulated.port, code[::-1])
    with closing(Line(emulated.port)) as raw:
        key = Key(lost.device, lib.RID_KEY_RECOVERY, keys.recovery_secret(code))
        link = Link(raw, key.number, lambda _: [key])
        for attempt in (
            lambda: link.call(lib.RID_COMMAND_INFO),
            lambda: link.set_key(2, b"x" * 32),
        ):
            with pytest.raises(Refused, match="may not"):
                attempt()

    typed = code.lower().replace("o", "0").split("-")
    assert run("keys", "recover", *typed, "--port", emulated.port).exit_code == 0
    with emulated.open() as device:
        assert names(device) == ["ann"]
    with pytest.raises(WrongKey):
        emulated.open(key=lost)


def test_a_physical_reset_erases_every_finger_before_a_new_pairing(emulated):
    with emulated.open() as device:
        device.put(finger(0))
        device.configure({"protocol": "ef01"})
        old = device.key
    emulated.emulator.power_on(wipe=True)
    with pytest.raises(Unpaired):
        emulated.open()
    emulated.emulator.power_on()  # before the erasing is done
    assert pair(emulated.port)
    flash = emulated.emulator.flash.read_bytes()
    assert template(0)[200:232] not in flash
    assert old.secret not in flash
    with emulated.open() as device:
        assert (names(device), device.config["protocol"]) == ([], "native")


@pytest.mark.parametrize(
    "leave", [lambda device: device.put(finger(0)), Device.add_controller], ids=["finger", "key"]
)
def test_a_device_that_lost_its_pairing_gives_its_fingers_and_doors_to_nobody(emulated, leave):
    with emulated.open() as device:
        leave(device)
    restart_with_setting(emulated.emulator, PAIRING_SETTING, b"")
    with pytest.raises(RidgeidError, match="physical reset"):
        pair(emulated.port)
    with closing(Line(emulated.port)) as raw:
        offer = plain_frame(lib.RID_KIND_PAIR, b"\1" * ffi.sizeof("rid_pairing"))
        assert answer_to(raw, offer)[1] == lib.RID_NOTICE_FLASH_FAULT
