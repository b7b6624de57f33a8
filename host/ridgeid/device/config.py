"""A device's settings, between their text and rid_config."""

from collections.abc import Mapping
from typing import Any

from ridgeid._native import lib
from ridgeid.device import wire
from ridgeid.errors import RidgeidError

RATES = range(lib.RID_BAUD_STEP, lib.RID_START_BAUD + 1, lib.RID_BAUD_STEP)

# Setting: its field, and the number for each of its words.
SETTINGS: dict[str, tuple[str, dict[str, int]]] = {
    "protocol": ("ef01", {"native": 0, "ef01": 1}),
    "ef01-manage": ("ef01_manage", {"off": 0, "on": 1}),
    "baud": ("baud", {"auto": 0} | {str(rate): rate for rate in RATES}),
    "sensor-gain": ("sensor_gain", {"auto": 0}),
}


def decode(config: Any) -> dict[str, str]:
    settings = {}
    for name, (field, words) in SETTINGS.items():
        number = getattr(config, field)
        settings[name] = next((word for word in words if words[word] == number), f"{number:#06x}")
    return settings


def encode(settings: Mapping[str, str]) -> bytes:
    for name in settings.keys() - SETTINGS.keys():
        raise RidgeidError(f"unknown setting {name!r}", f"choose from {', '.join(SETTINGS)}")
    fields = {SETTINGS[name][0]: _number(name, value) for name, value in settings.items()}
    return wire.pack("rid_config", **fields)


def _number(name: str, value: str) -> int:
    words, value = SETTINGS[name][1], value.strip().lower()
    if value in words:
        return words[value]
    if name != "sensor-gain":
        raise RidgeidError(f"{name} cannot be {value!r}", f"choose from {', '.join(words)}")
    try:
        return int.from_bytes(int(value, 0).to_bytes(2))
    except (ValueError, OverflowError):
        raise RidgeidError(f"{name} cannot be {value!r}", "give auto, or 0 to 0xffff") from None
