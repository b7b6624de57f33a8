"""Seeded synthetic fingerprints, so that no test or demo needs a real one."""

from ridgeid.synth.finger import DPI, UPRIGHT_DEGREES, Finger, Press, Touch
from ridgeid.synth.folders import write_enrolments, write_prints, write_suite

__all__ = [
    "DPI",
    "UPRIGHT_DEGREES",
    "Finger",
    "Press",
    "Touch",
    "write_enrolments",
    "write_prints",
    "write_suite",
]
