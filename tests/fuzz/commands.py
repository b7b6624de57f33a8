import zlib

from store.samples import template

from ridgeid._native import ffi, lib
from ridgeid.device.wire import pack, word
from ridgeid.sensors import Sensor
from ridgeid.synth import Finger

LAY_FINGER = 253
SENSOR = Sensor.named("96x96")


def step(code, body=b""):
    return bytes([code]) + len(body).to_bytes(2, "little") + body


def seeds():
    frames = [frame.tobytes() for frame in Finger(9).enrolment(SENSOR, 3)]
    touches = [step(LAY_FINGER, frame) + step(lib.RID_COMMAND_ENROL_TOUCH) for frame in frames]
    entry = pack("rid_listing", id=b"new", number=2, name_size=4)
    tree = pack("rid_blob_offset", blob=lib.RID_BLOB_TREE, offset=4)
    return [
        *(
            step(code, bytes(size))
            for code in ffi.typeof("rid_command").elements
            for size in (0, 4, 8, 16, 33)
        ),
        step(lib.RID_COMMAND_ENROL_BEGIN, b"\0ann")
        + b"".join(touches)
        + step(lib.RID_COMMAND_ENROL_FINISH)
        + step(lib.RID_COMMAND_TOUCH),
        step(lib.RID_COMMAND_WRITE_FRAME, word(0) + frames[0][:5000])
        + step(lib.RID_COMMAND_WRITE_FRAME, word(5000) + frames[0][5000:])
        + step(lib.RID_COMMAND_IDENTIFY),
        step(lib.RID_COMMAND_PUT, entry + b"name" + template(5))
        + step(lib.RID_COMMAND_DELETE, b"\1".ljust(16, b"\0"))
        + step(lib.RID_COMMAND_SETTLE, b"\1")
        + step(lib.RID_COMMAND_GET, b"new".ljust(16, b"\0"))
        + step(lib.RID_COMMAND_DELETIONS, word(0)),
        step(lib.RID_COMMAND_BLOB_BEGIN, tree)
        + step(lib.RID_COMMAND_BLOB_WRITE, word(0) + b"tree")
        + step(lib.RID_COMMAND_BLOB_COMMIT, word(zlib.crc32(b"tree")))
        + step(lib.RID_COMMAND_BLOB_READ, tree)
        + step(LAY_FINGER, frames[0])
        + step(lib.RID_COMMAND_TOUCH),
    ]
