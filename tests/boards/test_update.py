"""`update-firmware` and the bootloader, on the emulated device."""

import os

import pytest
from boards.images import altered

from ridgeid._native import lib
from ridgeid.boards import firmware_path
from ridgeid.device import Device, DeviceLost
from ridgeid.errors import RidgeidError
from ridgeid.sensors import Sensor
from ridgeid.synth import Finger
from ridgeid.update import read_update, running_image, update_firmware

CRASH = bytes.fromhex("ffde")  # an undefined instruction
HANG = bytes.fromhex("30bffde7")  # sleep for ever
BELOW_THE_STACK = bytes.fromhex("6846 2121 0902 401a")  # r0 = sp - 8448
OVERFLOW = BELOW_THE_STACK + bytes.fromhex("8546 01b4") + HANG  # sp = r0, and push
NEXT = 0x090807


def release(emulator, **changes):
    images = read_update(firmware_path(emulator.board, emulator.sensor, "update"))
    return [altered(image, **changes) for image in images]


def save(path, images):
    path.write_bytes(b"".join(image.data for image in images))
    return path


def knows_ann(device):
    return device.identify(Finger(1).touch(device.sensor)).finger == "ann"


@pytest.fixture
def emulator(start, gallery):
    emulator = start()
    emulator.preload(gallery)
    return emulator


def test_updates_keep_the_fingers_and_never_go_back(emulator, run, tmp_path):
    port = ["--port", emulator.port]
    assert run("update-firmware", *port).exit_code == 0
    newer = save(tmp_path / "new.update", release(emulator, version=NEXT))
    assert "now runs 9.8.7" in run("update-firmware", newer, *port).stdout
    refused = run("update-firmware", *port)
    assert refused.exit_code == 2
    assert "downgrade from 9.8.7" in refused.stderr
    emulator.power_on()
    with Device.open(emulator.port) as device:
        assert device.info.firmware == NEXT
        assert knows_ann(device)


@pytest.mark.parametrize("code", [CRASH, HANG, OVERFLOW], ids=["crash", "hang", "overflow"])
def test_falls_back_if_the_new_image_does_not_start(emulator, code):
    with Device.open(emulator.port) as device:
        old = device.info.firmware
        with pytest.raises(RidgeidError, match="did not start"):
            update_firmware(device, release(emulator, version=NEXT, code=code))
        assert device.info.firmware == old
        assert knows_ann(device)
        update_firmware(device, release(emulator, version=NEXT))


def test_a_write_below_the_stack_is_a_crash(start):
    emulator = start()
    images = release(emulator, code=BELOW_THE_STACK + bytes.fromhex("0060") + HANG)
    with Device.open(emulator.port) as device, pytest.raises(RidgeidError, match="did not start"):
        update_firmware(device, images)
    entry = int.from_bytes(images[1].data[lib.RID_IMAGE_VECTORS + 4 :][:4], "little") & ~1
    assert set(emulator.crashes) == {entry + len(BELOW_THE_STACK)}


def test_a_controller_cannot_update(start):
    emulator = start()
    with Device.open(emulator.port) as device:
        key = device.add_controller()
    offer = release(emulator)[1].offer(key.secret)
    with Device.open(emulator.port, key=key) as door, pytest.raises(RidgeidError, match="may not"):
        door.call(lib.RID_COMMAND_UPDATE_BEGIN, offer)


def test_names_what_is_wrong_with_a_file(start, run, tmp_path):
    emulator = start()
    good = firmware_path(emulator.board, emulator.sensor, "update").read_bytes()
    for data, cause in [
        (b"", "not a firmware update"),
        (firmware_path("rp2040", emulator.sensor).read_bytes(), "not a firmware update"),
        (good[:10], "truncated"),
        (good[:-1], "truncated"),
        (good[: len(good) // 2], "truncated"),
        (good[:999] + bytes([good[999] ^ 1]) + good[1000:], "damaged"),
        (good[:4] + b"\x07" + good[5:], "another format"),
        (firmware_path("rp2040", emulator.sensor, "update").read_bytes(), "the board rp2040"),
        (firmware_path(emulator.board, Sensor.named("96x96"), "update").read_bytes(), "96x96"),
    ]:
        (tmp_path / "image").write_bytes(data)
        result = run("update-firmware", tmp_path / "image", "--port", emulator.port)
        assert result.exit_code == 2
        assert cause in result.stderr


def test_power_cuts_leave_a_device_that_works(emulator, record_property):
    """Every 40th operation and those at both ends; with RIDGEID_EVERY_CUT=1, all of them."""
    images = release(emulator, version=NEXT)
    emulator.cut_power()
    before = emulator.flash.read_bytes()
    pages = len(images[1].data) // lib.RID_FLASH_PAGE
    cuts, cut_after = 0, 1
    while True:
        with emulator.flash.open("r+b") as flash:
            flash.write(before)
        emulator.power_on(cut_after=cut_after)
        try:
            with Device.open(emulator.port) as device:
                update_firmware(device, images)
            break
        except DeviceLost:
            cuts += 1
        emulator.power_on()
        with Device.open(emulator.port) as device:
            assert running_image(device).header.slot == (device.info.firmware == NEXT)
            assert [(entry.name, entry.damaged) for entry in device.fingers(True)] == [
                ("ann", False)
            ]
        emulator.cut_power()
        if os.environ.get("RIDGEID_EVERY_CUT") or not 6 < cut_after < pages * 17 // 16:
            cut_after += 1
        else:
            cut_after = min(cut_after + 40, pages * 17 // 16)
    assert cut_after > pages
    record_property("power cuts", cuts)
