"""The sensor profiles of shared/sensors.toml."""

import tomllib
from dataclasses import dataclass
from pathlib import Path

from ridgeid.errors import RidgeidError


@dataclass(frozen=True)
class Sensor:
    """The frames that a sensor gives: one byte a pixel, row by row."""

    name: str
    width: int
    height: int
    dpi: int
    bright_ridges: bool = False
    driver: str | None = None

    @property
    def shape(self) -> tuple[int, int]:
        """A frame's shape as an array."""
        return self.height, self.width

    @staticmethod
    def named(name: str) -> "Sensor":
        """The profile with this name or alias."""
        key = _ALIASES.get(name.lower(), name.lower())
        if key not in SENSORS:
            raise RidgeidError(f"unknown sensor {name!r}", f"choose from {', '.join(SENSORS)}")
        return SENSORS[key]


_PROFILES = tomllib.loads(Path(__file__).with_name("sensors.toml").read_text(encoding="utf-8"))
_ALIASES = {alias: name for name in _PROFILES for alias in _PROFILES[name].pop("aliases", [])}
SENSORS = {name: Sensor(name, **fields) for name, fields in _PROFILES.items()}
DEFAULT_SENSOR = SENSORS["fpc1020"]
