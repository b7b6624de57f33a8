import json

import numpy as np
import pytest

from ridgeid.capture import touches
from ridgeid.device import Device
from ridgeid.errors import RidgeidError
from ridgeid.images import read_image
from ridgeid.synth import Finger


def test_saves_what_enroll_reads_and_overwrites_nothing(start, run, tmp_path):
    emulator, folder = start(), tmp_path / "prints"
    for number, frame in enumerate(Finger(1).enrolment(emulator.sensor, 2)):
        emulator.touch(frame)
        arguments = ["--finger", "Zoë", "--touches", 1, "--port", emulator.port, "--json"]
        path = json.loads(run("capture", folder, *arguments).stdout)["image"]
        assert path == str(folder / "Zoë" / f"0{number}.png")
        assert (read_image(path) == frame).all()
    assert (folder / "Zoë").stat().st_mode & 0o077 == 0
    assert run("enroll", "--gallery", tmp_path / "gallery", folder).exit_code == 0


@pytest.mark.parametrize("name", ["../out", "a/b", ".hidden", "..", " "])
def test_a_name_stays_inside_the_folder(run, tmp_path, name):
    result = run("capture", tmp_path, "--finger", name, "--port", tmp_path / "no-port")
    assert result.exit_code == 2
    assert "cannot" in result.stderr


def test_a_resting_finger_or_a_poor_one_is_no_new_touch(start):
    emulator = start()
    first, second = Finger(1).enrolment(emulator.sensor, 2)
    smudge = np.full_like(first, 90)
    steps = iter([first, smudge, second])
    advice = []

    def follow(text):
        advice.append(text.split()[0])
        if (frame := next(steps, None)) is not None:
            emulator.touch(frame)

    with Device.open(emulator.port) as device:
        frames = touches(device, follow)
        assert (next(frames) == first).all()
        assert (next(frames) == second).all()
        assert advice == ["place", "move", "poor"]
        emulator.touch(smudge)
        with pytest.raises(RidgeidError, match="no new touch"):
            next(touches(device, patience=0))
        assert (next(touches(device, keep_poor=True)) == smudge).all()
