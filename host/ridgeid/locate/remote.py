"""The circular sampling method on a device, with the same result as on the host."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ridgeid._native import lib
from ridgeid.device import Device, wire
from ridgeid.device.errors import Refused
from ridgeid.errors import RidgeidError
from ridgeid.images import Pixels
from ridgeid.locate.csm import POINT, Options, Samples, native_basis
from ridgeid.locate.image import RidgeImage, normalise
from ridgeid.progress import track
from ridgeid.sensors import Sensor

WINDOW = 168  # the side of a normalised image that any device can hold
MIN_MARGIN = 24  # covers the reach of the blocks, the thinning and the autocorrelation
LONGEST_PERIOD = 11  # pixels, that the core reports


Span = tuple[int, int, int]


@dataclass(frozen=True)
class _Run:
    points: NDArray[np.void]
    sampled: int
    threshold: int
    work: int


def locate(
    device: Device, pixels: Pixels, sensor: Sensor, options: Options, basis: bytes
) -> Samples:
    """`sensor` gives the image's resolution and polarity.

    A frame of the device's own sensor is sent as it is. Any other image is normalised here, and
    sent in overlapping windows.
    """
    image, own = normalise(pixels, sensor), device.sensor
    alike = sensor.dpi == own.dpi and sensor.bright_ridges == own.bright_ridges
    with device.fast():
        if alike and pixels.shape == own.shape:
            device.write_frame(pixels)
            runs = [_run(device, basis, options.native())]
        else:
            runs = _run_windows(device, image, options, basis)

    points = np.concatenate([run.points for run in runs])
    points = points[np.lexsort(points["place"].T)]
    unit = "instructions" if device.info.counts_instructions else "cycles"
    work = {unit: sum(run.work for run in runs)}
    sampled = sum(run.sampled for run in runs)
    return Samples(image, points["place"].astype(np.intp), sampled, options, points, **work)


def _run_windows(device: Device, image: RidgeImage, options: Options, basis: bytes) -> list[_Run]:
    outermost = np.ceil((options.radius or LONGEST_PERIOD) + (options.radii - 1) / 2)
    reach = outermost + (options.interpolation == "bicubic") + 2 * lib.RID_LOCATE_CLUSTER
    block = lib.RID_LOCATE_BLOCK  # windows start on the blocks' grid
    margin = max(MIN_MARGIN, int(np.ceil(reach / block)) * block)
    if 2 * margin >= WINDOW:
        raise _too_wide()

    def run_window(across: Span, down: Span, threshold: int) -> _Run:
        (left, x0, x1), (top, y0, y1) = across, down
        window = image.crop(left, top, WINDOW)
        data = window.pixels.tobytes() + window.periods.tobytes()
        device.write_pieces(lib.RID_COMMAND_LOCATE_WRITE, data, "window")
        native = options.native(left=x0, top=y0, right=x1, bottom=y1, threshold=threshold)
        run = _run(device, basis, native, width=window.width, height=window.height)
        run.points["place"] += np.array([left, top], np.uint16)
        return run

    # The threshold follows the whole image's largest C3, so windows that ran before the one that
    # holds it must run again.
    areas = [(x, y) for y in _spans(image.height, margin) for x in _spans(image.width, margin)]
    runs: list[_Run] = []
    for area in track(areas, "windows"):
        runs.append(run_window(*area, runs[-1].threshold if runs else 0))
    threshold = runs[-1].threshold
    for n in track([n for n, run in enumerate(runs) if run.threshold < threshold], "again"):
        again = run_window(*areas[n], threshold)
        runs[n] = replace(again, work=runs[n].work + again.work)
    return runs


def _spans(length: int, margin: int) -> Iterator[Span]:
    """Along one axis: where each window starts, and the part of it that it reports on."""
    for start in range(0, length, WINDOW - 2 * margin):
        last = start + WINDOW >= length
        yield start, margin if start else 0, WINDOW if last else WINDOW - margin
        if last:
            return


def _run(device: Device, basis: bytes, options: Any, **size: int) -> _Run:
    native = native_basis(basis)
    request = wire.pack("rid_locate_request", basis=native[0], options=options[0], **size)
    try:
        reply, _ = wire.unpack("rid_locate_reply", device.call(lib.RID_COMMAND_LOCATE_RUN, request))
    except Refused as refusal:
        raise (_too_wide() if refusal.code == lib.RID_REPLY_CORE_FAULT else refusal) from None
    data = bytearray()
    while len(data) < reply.summary.located * POINT.itemsize:
        page = device.call(lib.RID_COMMAND_LOCATE_READ)
        if not page or len(page) % POINT.itemsize:
            raise RidgeidError("the device's list of points is cut short", "update its firmware")
        data += page
    summary = reply.summary
    return _Run(np.frombuffer(data, POINT), summary.sampled, summary.threshold, reply.work)


def _too_wide() -> RidgeidError:
    return RidgeidError(
        "the device has too little memory for circles this large",
        "use a smaller --radius or fewer --radii, or leave out --port",
    )
