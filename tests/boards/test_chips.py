"""The chip models refuse what a driver must not do. Each transfer is written in hexadecimal."""

import pytest

from ridgeid.emulator.fpc1011 import Fpc1011
from ridgeid.emulator.fpc1020 import PARTS, Fpc1020

AWAKE = "1c00 "
FLUSHED = AWAKE + "5400010048 c0 1c00 c4" + "00" * 73 + " "
A4_SETUP = "680808080814141414 9009 5c0b d850 dc00ff 8c12 a00a02 a80f1e 5400010008 "
READY = FLUSHED + A4_SETUP


def complaints(chip, transfers):
    for transfer in transfers.split():
        chip.exchange(bytes.fromhex(transfer))
    return " ".join(chip.rejected)


def test_right_sequences_give_pixels():
    new, old = Fpc1020(lambda: None, PARTS["A4"]), Fpc1011(lambda: None)
    assert not complaints(new, READY + "c0 1c00")
    assert new.exchange(bytes.fromhex("c4" + "00" * 9))[2:] == b"\xff" * 8
    assert not complaints(old, "757f 1100 210000 210000")
    assert old.exchange(bytes.fromhex("20" + "00" * 9))[2:] == bytes(8)


@pytest.mark.parametrize(
    ("part", "transfers", "complaint"),
    [
        ("A4", AWAKE + A4_SETUP + "c0", "not flushed"),
        ("A3", READY + "c0", "register 0x68"),
        ("A4", READY + "5c00 c0", "register 0x5c"),  # reading a register overwrites it
        ("A4", READY + "20", "register 0xa8"),
        ("A4", READY + "78ffff c0", "test pattern"),
        ("A4", READY + "8c00 c0", "drive is off"),
        ("A4", READY + "5400c100c0 c0", "off the chip"),
        ("A4", READY + "5400010408 c0", "groups of 8"),
        ("A4", READY + "c0 c4" + "00" * 9, "before its flag"),
        ("A4", READY + "c0 1c00 c4" + "00" * 8, "dummy byte"),
        ("A4", READY + "c000", "one byte"),
        ("A4", READY + "9c5540003f24000000", "wrong length"),
        ("A4", READY + "2c c0", "asleep"),
        ("A4", READY + "11", "unknown"),
    ],
)
def test_fpc1020_rejects(part, transfers, complaint):
    chip = Fpc1020(lambda: None, PARTS[part])
    assert complaint in complaints(chip, transfers)
    assert chip.preview(0x1C)[0] & 0x04
    assert chip.preview(0xC4) == b"\0"


@pytest.mark.parametrize(
    ("transfers", "complaint"),
    [
        ("1100", "drive is off"),
        ("757f 1100 200000", "before it was ready"),
        ("757f 1100 210000 1100", "second scan"),
        ("757f 1100 210000 20" + "00" * 30402, "more was read"),
        ("757f 11", "two bytes"),
        ("c000", "unknown"),
    ],
    ids=lambda value: value[:24],
)
def test_fpc1011_rejects(transfers, complaint):
    chip = Fpc1011(lambda: None)
    assert complaint in complaints(chip, transfers)
    assert chip.preview(0x20) == b""
