"""Counts the cycles of a search on the RP2040 firmware, in rp2040js."""

import argparse
import os
import statistics
import tempfile
from pathlib import Path

from ridgeid.device import Device, line
from ridgeid.emulator import Emulator
from ridgeid.folders import find_images
from ridgeid.gallery import Gallery
from ridgeid.images import read_frame
from ridgeid.progress import track

CYCLES_PER_MS = 133_000


def count_cycles(gallery: Gallery, images: list[Path], state: Path) -> list[int]:
    with Emulator(state, gallery.sensor, "rp2040") as emulator:
        emulator.preload(gallery)
        with Device.open(emulator.port) as device:
            frames = (read_frame(image, gallery.sensor) for image in track(images, "searching"))
            return [device.identify(frame).cycles or 0 for frame in frames]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gallery", type=Path)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--touches", type=int, default=50, help="from each folder, evenly spread")
    arguments = parser.parse_args()
    line.SILENCE_SECONDS, line.RESEND_SECONDS = 60.0, 10.0  # rp2040js is slower than the part

    with Gallery(arguments.gallery) as gallery, tempfile.TemporaryDirectory() as scratch:
        os.environ["XDG_CONFIG_HOME"] = scratch
        for folder in arguments.folders:
            images = find_images([folder])
            images = images[:: max(1, len(images) // arguments.touches) | 1][: arguments.touches]
            cycles = count_cycles(gallery, images, Path(scratch, "device"))
            figures = {"mean": statistics.mean(cycles), "worst": max(cycles)}
            text = (f"{k} {v / 1e6:.1f} M, {v / CYCLES_PER_MS:.0f} ms" for k, v in figures.items())
            print(f"{folder}: {len(cycles)} touches, {len(gallery)} fingers: {'; '.join(text)}")


if __name__ == "__main__":
    main()
