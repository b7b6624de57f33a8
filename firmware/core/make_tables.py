"""Write the core's constant tables as C. The build runs this; it needs no library."""

import math
import sys
import zlib
from collections.abc import Iterable
from pathlib import Path

WAVENUMBERS = 0.69, 0.93, 1.18  # radians a pixel, at 363 dpi
SIGMA_ACROSS, SIGMA_ALONG = 3.0, 4.0
ORIENTATIONS, KERNEL_SIDE = 32, 12
RINGS = {6: 8, 13: 12, 20: 14, 28: 16, 38: 18}  # radius in pixels: samples


def gabor(wavenumber: float, normal: float) -> list[float]:
    """The real kernel, then the imaginary. Ridges of amplitude 1 answer with 2^14."""
    offsets = [i - (KERNEL_SIDE - 1) / 2 for i in range(KERNEL_SIDE)]
    cos, sin = math.cos(normal), math.sin(normal)
    places = [(x * cos + y * sin, y * cos - x * sin) for y in offsets for x in offsets]
    window = [math.exp(-((u / SIGMA_ACROSS) ** 2 + (v / SIGMA_ALONG) ** 2) / 2) for u, v in places]
    phases = [wavenumber * u for u, _ in places]
    taps = list(zip(window, phases, strict=True))
    mean = sum(w * math.cos(phase) for w, phase in taps) / sum(window)
    gain = 2**15 / sum(window)
    real = [gain * w * (math.cos(phase) - mean) for w, phase in taps]
    return real + [-gain * w * math.sin(phase) for w, phase in taps]


def array(declaration: str, values: Iterable[float]) -> str:
    return f"const {declaration}[] = {{{', '.join(str(round(v)) for v in values)}}};\n"


def tables() -> str:
    normals = [math.pi * i / ORIENTATIONS for i in range(ORIENTATIONS)]
    taps = [tap for k in WAVENUMBERS for normal in normals for tap in gabor(k, normal)]
    rings = [
        16 * radius * axis(math.tau * i / count)
        for radius, count in RINGS.items()
        for i in range(count)
        for axis in (math.cos, math.sin)
    ]
    remainders = [zlib.crc32(bytes([i]), 0xFFFFFFFF) ^ 0xFFFFFFFF for i in range(256)]
    return "".join(
        [
            '#include "dsp.h"\n#include "tables.h"\n',
            array("int16_t rid_sines", (2**14 * math.sin(math.tau * i / 256) for i in range(321))),
            array("int16_t rid_ring_places", rings),
            array("uint8_t rid_ring_sizes", RINGS.values()),
            array("uint32_t rid_crc_remainders", remainders),
            "#if RID_DSP\n",
            array("_Alignas(4) int16_t rid_gabor_taps", in_lane_order(taps)),
            "#else\n",
            array("int16_t rid_gabor_taps", taps),
            "#endif\n",
        ]
    )


def in_lane_order(values: list[float]) -> list[float]:
    """See rid_lane in dsp.h."""
    return [values[i + lane] for i in range(0, len(values), 4) for lane in (0, 2, 1, 3)]


if __name__ == "__main__":
    Path(sys.argv[1]).write_text(tables())
