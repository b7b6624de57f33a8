"""Synthetic fingers, by number, on the default sensor."""

from functools import cache

from ridgeid.sensors import DEFAULT_SENSOR
from ridgeid.synth import Finger

SENSOR = DEFAULT_SENSOR
STRANGER = 99
PLACES = [(0, 0), (1, 0.5), (-1, 0.5), (0, -1), (0.5, 1), (-0.5, -0.5)]  # mm from the middle


@cache
def finger(number):
    return Finger(number)


@cache
def enrolment(number, touches=2):
    return [finger(number).touch(SENSOR, press, at=PLACES[press]) for press in range(touches)]


@cache
def probe(number):
    return finger(number).touch(SENSOR, press=len(PLACES), degrees=10)
