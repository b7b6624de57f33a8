"""What only the RP2040 has. test_emulate.py searches on it."""

import struct

import pytest
from boards.test_update import CRASH, NEXT, release

from ridgeid.device import Device, Unpaired
from ridgeid.errors import RidgeidError
from ridgeid.update import update_firmware


def test_firmware_writes_a_uf2_that_the_rom_accepts(run, tmp_path):
    assert run("firmware", tmp_path, "--sensor", "fpc1011").exit_code == 0
    data = (tmp_path / "ridgeid-rp2040-fpc1011.uf2").read_bytes()
    blocks = list(struct.iter_unpack("<4s7I476sI", data))
    for number, block in enumerate(blocks):
        address = 0x10000000 + 256 * number
        assert block[:3] == (b"UF2\n", 0x9E5D5157, 0x2000)
        assert block[3:8] == (address, 256, number, len(blocks), 0xE48BFF56)
        assert block[9] == 0x0AB16F30
    assert blocks[0xF000 // 256][8][:256] == b"\xff" * 256  # an earlier update cannot outrank it


def test_falls_back_and_then_updates(start):
    emulator = start(board="rp2040")
    with Device.open(emulator.port) as device:
        with pytest.raises(RidgeidError, match="did not start"):
            update_firmware(device, release(emulator, code=CRASH))
        update_firmware(device, release(emulator, version=NEXT))
    emulator.power_on()
    with Device.open(emulator.port) as device:
        assert device.info.firmware == NEXT


def test_the_physical_reset_frees_the_device(start):
    emulator = start(board="rp2040")
    emulator.power_on(wipe=True)
    with pytest.raises(Unpaired):
        Device.open(emulator.port)
