"""Frames from a device's sensor, saved in the layout that `enroll` and `train` read."""

import itertools
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from ridgeid._native import lib
from ridgeid.core import extract
from ridgeid.device import Device
from ridgeid.device.enrolment import PATIENCE_SECONDS, POLL_SECONDS, WORDS, Advice
from ridgeid.errors import RidgeidError
from ridgeid.images import Pixels, write_image
from ridgeid.limits import check_name

MOVED_LEVELS = 16  # the mean change of grey that makes a new touch, without a lift between


def finger_present(device: Device) -> bool:
    return bool(device.call(lib.RID_COMMAND_SENSE)[0])


def take_frame(device: Device) -> Pixels:
    """Whatever the sensor sees now."""
    device.call(lib.RID_COMMAND_CAPTURE)
    return device.read_frame()


def touches(
    device: Device,
    advise: Callable[[str], object] = lambda _: None,
    keep_poor: bool = False,
    patience: float = PATIENCE_SECONDS,
) -> Iterator[Pixels]:
    """A frame for each new touch. It gives up after `patience` seconds without one."""
    resting: Pixels | None = None  # the last frame given, until its finger is lifted
    last_advice, deadline = None, time.monotonic() + patience
    while True:
        frame = take_frame(device) if finger_present(device) else None
        if frame is None:
            advice, resting = Advice.NO_FINGER, None
        elif resting is not None and np.abs(frame - resting.astype(int)).mean() < MOVED_LEVELS:
            advice = Advice.MOVE
        elif not keep_poor and not isinstance(extract(frame, device.sensor), bytes):
            advice = Advice.POOR_IMAGE
        else:
            yield frame
            resting, last_advice, deadline = frame, None, time.monotonic() + patience
            continue
        if time.monotonic() > deadline:
            raise RidgeidError(f"no new touch within {patience:g} s", WORDS[advice])
        if advice != last_advice:
            advise(WORDS[advice])
        last_advice = advice
        time.sleep(POLL_SECONDS)


def finger_folder(folder: Path, name: str) -> Path:
    check_name(name)
    if name.startswith(".") or Path(name).name != name:
        raise RidgeidError(f"{name!r} cannot name a folder", "leave out slashes and a leading dot")
    return folder / name


def save_touch(folder: Path, frame: Pixels) -> Path:
    """Under the first free number, in a folder that only its owner can read."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    paths = (folder / f"{number:02}.png" for number in itertools.count())
    path = next(path for path in paths if not path.exists())
    write_image(path, frame)
    return path
