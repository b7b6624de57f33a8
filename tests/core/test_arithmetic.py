"""The fixed-point helpers, against Python's own mathematics."""

import math
import zlib

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from ridgeid._native import ffi, lib

seeded = settings(derandomize=True, deadline=None, max_examples=200)


@seeded
@given(st.integers(-(2**31) + 1, 2**31 - 1), st.integers(-(2**31) + 1, 2**31 - 1))
def test_atan2_is_within_a_tenth_of_a_degree(y, x):
    error = lib.rid_atan2(y, x) / 65536 * 360 - math.degrees(math.atan2(y, x))
    assert abs((error + 180) % 360 - 180) < 0.1


@seeded
@given(st.integers(-(2**23), 2**23), st.integers(-(2**23), 2**23))
def test_hypot_is_within_its_stated_error(x, y):
    assert abs(lib.rid_hypot(x, y) - math.hypot(x, y)) <= 0.02 * math.hypot(x, y) + 1


@seeded
@given(st.integers(1, 2**32 - 1))
def test_roots_are_exact_and_logarithms_close(value):
    assert lib.rid_sqrt(value) == math.isqrt(value)
    assert abs(lib.rid_log2(value) - 256 * math.log2(value)) < 4


def test_fine_sines_are_close():
    for angle in range(-70_000, 70_000, 37):
        assert abs(lib.rid_sin_fine(angle) - 2**14 * math.sin(math.tau * angle / 65536)) < 3


@seeded
@given(st.binary(), st.binary())
def test_the_checksum_is_zlibs_and_can_be_continued(first, second):
    crc = lib.rid_crc32(lib.rid_crc32(0, first, len(first)), second, len(second))
    assert crc == zlib.crc32(first + second)


def test_sorting_at_awkward_lengths():
    for count in (0, 1, 2, 5, 702, 1536):
        keys = np.random.default_rng(count).integers(2**64, size=count, dtype=np.uint64)
        expected = np.sort(keys)
        lib.rid_sort(ffi.from_buffer("uint64_t[]", keys), count)
        assert np.array_equal(keys, expected)
