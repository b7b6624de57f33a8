import struct

from clients import module
from store.samples import template

from ridgeid._native import lib
from ridgeid.sensors import SENSORS
from ridgeid.synth import Finger

COMMAND, PACKET, NOISE, PAUSE, LAY_FINGER, STEP_KINDS = range(6)
BLIND = 16  # added to a packet's type: checksums are then 0
SEARCH = bytes([module.SEARCH, 1, 0, 0, 0, 9])


def step(kind, data):
    return struct.pack("<BH", kind, len(data)) + data


def commands(*payloads):
    return b"".join(step(COMMAND, bytes(payload)) for payload in payloads)


def upload(finger):
    data = b"RID\1" + struct.pack(">II", len(finger), 0) + finger
    data = data.ljust(-(-(12 + lib.RID_TEMPLATE_BYTES) // 256) * 256, b"\0")
    steps = [
        step(PACKET + STEP_KINDS * (BLIND + packet[6]), packet[9:-2])
        for packet in module.data_packets(data, 256)
    ]
    return commands([module.RECEIVE_TEMPLATE, 1]) + b"".join(steps)


def seeds():
    load = [[module.LOAD, buffer, 0, 0] for buffer in (1, 2, 3)]
    use = commands(SEARCH, load[1], [module.COMPARE], [module.MERGE], [module.STORE, 1, 0, 7])
    touch = step(LAY_FINGER, Finger(0).touch(SENSORS["96x96"]).tobytes())
    scan = commands([module.CAPTURE], [module.EXTRACT, 1], [module.SEND_IMAGE])
    scripts = [
        commands(*load, [module.SEND_TEMPLATE, 1]) + use,
        upload(template(0)) + use,
        touch + scan + use,
        commands([module.RECEIVE_IMAGE]) + step(PACKET + STEP_KINDS * module.DATA, bytes(256)),
        commands([module.DELETE, 0, 1, 0, 2], [module.INDEX_PAGE, 0]) + use,
        commands(*([module.SET_PARAMETER, number, 1] for number in (4, 5, 6))),
        step(NOISE, module.packet(module.COMMAND, SEARCH)),
        *(commands([code, *[1] * size]) for code in range(0x54) for size in (0, 1, 2, 3, 4, 5, 33)),
    ]
    return [bytes([manage]) + script for script in scripts for manage in (0, 1)]
