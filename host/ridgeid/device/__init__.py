"""The owner's client of a device.

with Device.open("/dev/ttyUSB0") as device:
    print(device.identify(wait=10).finger)
"""

from ridgeid.device.client import Device
from ridgeid.device.enrolment import Advice, Feedback
from ridgeid.device.errors import (
    DeviceLost,
    DuplicateFinger,
    NoDevice,
    Refused,
    Slowed,
    Unpaired,
    WrongBaud,
    WrongKey,
    WrongVersion,
)
from ridgeid.device.keys import Key
from ridgeid.device.pairing import pair, recover
from ridgeid.device.replies import Entry, Info, Verdict
from ridgeid.device.transfer import Changes, backup, flash, sync

__all__ = [
    "Advice",
    "Changes",
    "Device",
    "DeviceLost",
    "DuplicateFinger",
    "Entry",
    "Feedback",
    "Info",
    "Key",
    "NoDevice",
    "Refused",
    "Slowed",
    "Unpaired",
    "Verdict",
    "WrongBaud",
    "WrongKey",
    "WrongVersion",
    "backup",
    "flash",
    "pair",
    "recover",
    "sync",
]
