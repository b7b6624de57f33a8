"""Identify a finger among thousands, on a microcontroller. docs/python.md shows this API in use."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ridgeid.core import Outcome as Outcome
    from ridgeid.device import Device as Device
    from ridgeid.enrolment import Enrolment as Enrolment
    from ridgeid.enrolment import enroll as enroll
    from ridgeid.errors import RidgeidError as RidgeidError
    from ridgeid.explanation import explain as explain
    from ridgeid.gallery import Gallery as Gallery
    from ridgeid.identification import Identification as Identification
    from ridgeid.identification import Identifier as Identifier
    from ridgeid.model import Model as Model
    from ridgeid.sensors import Sensor as Sensor

# Each name is imported on first use, so that the command line starts quickly.
_MODULES = {
    "Device": "device",
    "Enrolment": "enrolment",
    "Gallery": "gallery",
    "Identification": "identification",
    "Identifier": "identification",
    "Model": "model",
    "Outcome": "core",
    "RidgeidError": "errors",
    "Sensor": "sensors",
    "enroll": "enrolment",
    "explain": "explanation",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'ridgeid' has no attribute {name!r}")
    return getattr(importlib.import_module(f"ridgeid.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return list(_MODULES)
