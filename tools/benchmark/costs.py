"""Memory on the device, and time on the host."""

import time
from collections.abc import Iterator

import numpy as np
from emulated import firmware_pieces, profiles, sample
from padding import DEVICE_FINGERS, HOST_FINGERS, padded_gallery
from table import Table
from workspace import FPC1011, MAIN, Workspace, run

from ridgeid._native import lib
from ridgeid.boards import DEFAULT_BOARD, firmware_path
from ridgeid.gallery import Gallery
from ridgeid.identification import Identifier
from ridgeid.tables import compile_tables

TIMED = 500  # probes, and as many strangers
PAGE_BYTES = 256


def sizes(workspace: Workspace) -> Iterator[Table]:
    model = len(workspace.model.data)
    core = sum(piece.size for piece in firmware_pieces() if piece.library == "libridgeid_core")
    stack = max(profile.stack_bytes for profile in profiles(workspace).values())
    listing = run("arm-none-eabi-size", firmware_path(DEFAULT_BOARD, MAIN.sensor, "elf"))
    text, data, bss = map(int, listing.splitlines()[1].split()[:3])
    yield Table(
        "Memory",
        ["Bytes, on the Cortex-M4", "RAM", "Code", "Model", "Code and model"],
        [
            [
                "The core, besides the frame",
                lib.RID_WORK_BYTES + lib.RID_VIEW_BYTES + stack,
                core,
                model,
                core + model,
            ],
            ["The whole firmware", data + bss, text + data, model, text + data + model],
        ],
        f"The core's RAM is its work memory, one view, and the {stack:,} bytes of stack that the "
        "deepest search used.",
    )

    galleries = [
        workspace.gallery(MAIN),
        workspace.gallery(FPC1011),
        padded_gallery(workspace, DEVICE_FINGERS),
    ]
    empty = _programmed(compile_tables(workspace.model, []))
    rows = []
    for path in galleries:
        with Gallery(path) as gallery:
            fingers, sensor = gallery.fingers(), gallery.sensor.name
        used = _programmed(compile_tables(workspace.model, fingers))
        templates = [len(finger.template) for finger in fingers]
        per_finger = (used - empty) // len(fingers)
        rows.append(
            [
                f"{sensor}, {len(fingers):,} fingers",
                int(np.mean(templates)),
                max(templates),
                per_finger,
                used,
            ]
        )
    yield Table(
        "Flash for a finger",
        [
            "Bytes",
            "Template, mean",
            "Template, largest",
            "With record and index, mean",
            "All tables",
        ],
        rows,
    )


def _programmed(image: bytearray) -> int:
    """The size of the pages that are not blank."""
    pages = np.frombuffer(image, np.uint8).reshape(-1, PAGE_BYTES)
    return int((pages != 0xFF).any(axis=1).sum()) * PAGE_BYTES


def host_times(workspace: Workspace) -> Iterator[Table]:
    frames, rows = sample(workspace, MAIN, TIMED), []
    for path in workspace.gallery(MAIN), padded_gallery(workspace, HOST_FINGERS):
        start = time.process_time()
        with Gallery(path) as gallery:
            identifier, fingers = Identifier(gallery), len(gallery)
        opening = time.process_time() - start
        means = []
        for images in frames.values():
            start = time.thread_time()
            for frame in images:
                identifier.identify(frame)
            means.append((time.thread_time() - start) / len(images))
        rows.append(
            [f"{fingers:,} fingers", *(f"{s * 1000:.2f} ms" for s in means), f"{opening:.2f} s"]
        )
    yield Table(
        "A search on the host",
        ["CPU time, one core", "Enrolled", "Stranger", "Opening the gallery"],
        rows,
    )
