from fuzz.commands import step

from ridgeid._native import lib
from ridgeid.device.line import plain_frame

NOISE, FRAME, OWNER, STEP_KINDS = 0, 1, 3, 4


def seeds():
    return [
        step(FRAME + STEP_KINDS * kind, bytes(size))
        + step(OWNER)
        + step(NOISE, plain_frame(kind, bytes(size)))
        for kind in range(7)
        for size in (16, 17, 24, 104, lib.RID_PAYLOAD_BYTES)
    ]
