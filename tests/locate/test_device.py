import json

import numpy as np
import pytest
from click.testing import CliRunner
from locate.prints import SENSOR, fitted_basis

from ridgeid._native import lib
from ridgeid.cli.main import main
from ridgeid.device import wire
from ridgeid.device.errors import Refused
from ridgeid.errors import RidgeidError
from ridgeid.images import write_image
from ridgeid.locate import csm, remote
from ridgeid.locate.image import normalise
from ridgeid.synth import Finger

VARIANTS = [
    csm.Options(),
    csm.Options(radius=6, cluster=False),  # many pages of points
    csm.Options(places="both", blocks="shifted", by_kind=True),
    csm.Options(places="curved", radii=3, interpolation="bicubic", signature="long"),
    csm.Options(places="blocks", blocks="sliding", radius=20, scale="linear", threshold=0.5),
]


def assert_agrees(device, pixels, sensor, options):
    found = remote.locate(device, pixels, sensor, options, fitted_basis())
    expected = csm.locate(normalise(pixels, sensor), options, fitted_basis())
    assert found.sampled == expected.sampled
    assert found.records() == expected.records() != []


def test_a_frame_gives_the_same_points_as_on_the_host(rig):
    with rig.open() as device:
        for options in VARIANTS:
            assert_agrees(device, Finger(4).touch(rig.sensor), rig.sensor, options)


def test_the_largest_frame_fits_the_work_memory(new_rig):
    with new_rig(SENSOR).open() as device:
        for options in VARIANTS[3:]:
            assert_agrees(device, Finger(4).touch(SENSOR), SENSOR, options)


def test_windows_of_a_larger_image_give_the_same_points(rig):
    pixels = Finger(4).press().image[80:370, 30:]
    with rig.open() as device:
        for options in VARIANTS:
            assert_agrees(device, pixels, rig.sensor, options)


def test_the_command(rig, tmp_path):
    write_image(tmp_path / "touch.png", Finger(4).touch(rig.sensor))
    command = ["locate", str(tmp_path / "touch.png"), "--method", "csm", "--json"]
    host, device = (
        json.loads(CliRunner().invoke(main, command + port).stdout)
        for port in ([], ["--port", rig.port])
    )
    assert device.pop("instructions" if rig.emulator else "cycles") > 100_000
    assert device == host


def test_refusals(rig):
    def refusal(command, body=b""):
        with pytest.raises(Refused) as caught:
            device.call(command, body)
        return caught.value.code

    def request(**fields):
        return wire.pack("rid_locate_request", **{"options": {"radii": 1}} | fields)

    with rig.open() as device:
        assert refusal(lib.RID_COMMAND_LOCATE_READ) == lib.RID_REPLY_OUT_OF_ORDER
        assert refusal(lib.RID_COMMAND_LOCATE_RUN, request()) == lib.RID_REPLY_OUT_OF_ORDER
        assert refusal(lib.RID_COMMAND_LOCATE_WRITE, wire.word(8)) == lib.RID_REPLY_OUT_OF_ORDER
        device.call(lib.RID_COMMAND_LOCATE_WRITE, wire.word(0) + bytes(17))
        for body in request(width=8, height=4), request(width=4, height=4, options={"radii": 0}):
            assert refusal(lib.RID_COMMAND_LOCATE_RUN, body) == lib.RID_REPLY_MALFORMED
        for shape in rig.sensor.shape, (300, 300):
            with pytest.raises(RidgeidError, match="too little memory"):
                wide = csm.Options(radius=64, radii=7, interpolation="bicubic")
                remote.locate(device, np.zeros(shape, np.uint8), rig.sensor, wide, fitted_basis())
