"""Synthetic fingers, each made once."""

import zlib
from functools import cache

from ridgeid import core
from ridgeid.model import Model
from ridgeid.sensors import Sensor
from ridgeid.synth import Finger

SENSOR = Sensor.named("fpc1020")


@cache
def model():
    return Model.bundled()


@cache
def template(index, touches=6):
    views = (core.extract(frame, SENSOR) for frame in Finger(index).enrolment(SENSOR, touches))
    return core.merge([view for view in views if isinstance(view, bytes)], model())


@cache
def view(index):
    return core.extract(Finger(index).touch(SENSOR), SENSOR)


@cache
def other_model():
    """The bundled model with some weights changed, as after training anew."""
    data = bytearray(model().data)
    middle = len(data) // 4
    data[middle : middle + 512] = data[middle : middle + 512][::-1]
    data[12:16] = zlib.crc32(data[16:]).to_bytes(4, "little")
    return Model(bytes(data))
