"""The fixed-point code against floating-point references."""

import numpy as np
import pytest
from locate import reference
from locate.prints import fitted_basis, in_contact, print_patch

from ridgeid._native import ffi, lib
from ridgeid.locate import basis, csm

# Grey levels. A normalised print has an RMS of 40, and the loudest noise one of 128.
PRINT_TOLERANCE, WORST_TOLERANCE = 0.1, 0.5


def random_places(image, margin, count=40):
    return np.random.default_rng(0).integers(margin, image.width - margin, (count, 2))


@pytest.mark.parametrize("interpolation", ["bilinear", "bicubic"])
@pytest.mark.parametrize(
    "radius, radii", [(1, 1), (2, 1), (4, 1), (6.3125, 1), (7, 3), (6, 2), (12, 7), (64, 7)]
)
def test_signatures_of_the_loudest_noise(radius, radii, interpolation):
    loudest = np.random.default_rng(1).choice([-128, 127], (152, 152))
    image = in_contact(loudest)
    places = random_places(image, int(radius + radii / 2) + 3, 20)
    options = csm.Options(radius=radius, radii=radii, interpolation=interpolation)
    expected = [reference.signature(loudest, *at, radius, radii, interpolation) for at in places]
    signatures = csm.amplitudes(csm.measure(image, places, options))
    np.testing.assert_allclose(signatures, expected, rtol=0, atol=WORST_TOLERANCE)


def test_signatures_of_a_print():
    image = print_patch()
    measured = csm.measure(image, random_places(image, 13, 300), csm.Options())
    expected = [reference.signature(image.pixels, *p["place"], p["radius"] / 16) for p in measured]
    np.testing.assert_allclose(csm.amplitudes(measured), expected, rtol=0, atol=PRINT_TOLERANCE)


def test_histograms():
    image = in_contact(print_patch().pixels)
    bins, places = reference.orientation_bins(image.pixels), random_places(image, 0, 200)
    expected = np.array([reference.histogram(bins, x, y) for x, y in places])
    # A gradient within a hundredth of a degree of a bin's edge may fall on either side.
    assert np.abs(csm.histograms(image, places) - expected).max() <= 1
    assert expected.sum() > 200 * 100


def test_the_skeleton_is_exact():
    image = print_patch()
    found = csm.chosen_places(image, csm.Options(places="skeleton"), fitted_basis())
    np.testing.assert_array_equal(found, reference.skeleton(image.pixels))


def test_segments_are_exact():
    image = print_patch()
    places = random_places(image, 13, 200).tolist()
    segments = [lib.rid_locate_segments(image.native, x, y) for x, y in places]
    assert segments == [reference.segments(image.pixels, x, y) for x, y in places]
    assert {1, 3} <= set(segments)


@pytest.mark.parametrize("by_kind", [False, True])
@pytest.mark.parametrize("blocks", ["grid", "shifted", "sliding"])
def test_blocks_are_chosen_by_their_rebuilding_error(blocks, by_kind):
    image = in_contact(print_patch().pixels[:48, :48])
    bins = reference.orientation_bins(image.pixels)
    subspaces = np.frombuffer(fitted_basis(), basis.SUBSPACE)[[1, 2] if by_kind else [0]]
    errors = np.full((48, 48), np.inf)
    centres = {"grid": [range(6, 48, 12)], "sliding": [range(48)]}
    centres["shifted"] = [*centres["grid"], range(0, 49, 12)]
    before, after = (0, 1) if blocks == "sliding" else (6, 6)
    for x, y in ((x, y) for axis in centres[blocks] for x in axis for y in axis):
        error = min(
            reference.rebuilding_error(reference.histogram(bins, x, y), s) for s in subspaces
        )
        block = errors[max(y - before, 0) : y + after, max(x - before, 0) : x + after]
        np.minimum(block, error, out=block)
    options = csm.Options(places="blocks", blocks=blocks, by_kind=by_kind)
    chosen = csm.chosen_places(image, options, fitted_basis())
    assert chosen[errors < 0.95].all() and not chosen[errors > 1.05].any()
    assert chosen.any() and not chosen.all()


@pytest.mark.parametrize("scale, threshold", [("log", 0.9), ("linear", 0.6), ("linear", 0.0)])
def test_the_two_criteria(scale, threshold):
    image = in_contact(print_patch().pixels)
    c2, c3 = reference.harmonic_maps(image.pixels, 5.5)[:, 6:-6, 6:-6]
    limit = threshold * c3.max() if scale == "linear" else (64 * c3.max()) ** threshold / 64
    options = csm.Options(radius=5.5, scale=scale, threshold=threshold, cluster=False)
    found = csm.locate(image, options, fitted_basis())
    located = np.zeros(c3.shape, bool)
    located[tuple(found.places.T[::-1] - 6)] = True
    assert found.sampled == c3.size
    # Strengths are kept in halves of a grey level.
    assert located[(c3 > c2 + 0.2) & (c3 > limit + 0.6)].all()
    assert not located[(c3 < c2 - 0.2) | (c3 < limit - 0.6)].any()
    assert located.sum() > 20


def test_long_signatures_are_classified_by_their_basis():
    image = print_patch()
    subspace = np.frombuffer(fitted_basis(), basis.SUBSPACE)[3]
    options = csm.Options(signature="long", threshold=0, cluster=False)
    located = {tuple(place) for place in csm.locate(image, options, fitted_basis()).places}
    places = random_places(image, 13, 300)
    signatures = csm.amplitudes(csm.measure(image, places, options))
    errors = np.array([reference.rebuilding_error(each, subspace) for each in signatures])
    passed = np.array([tuple(place) in located for place in places])
    assert passed[(errors < 0.95) & (signatures[:, 1] > 0.5)].all()
    assert not passed[errors > 1.05].any()
    assert passed.any() and not passed.all()


def test_the_arrays_mirror_the_structs():
    assert csm.POINT.itemsize == ffi.sizeof("rid_locate_point")
    assert len(fitted_basis()) == ffi.sizeof("rid_locate_basis")
    for name in "mean", "axes", "limit":
        assert basis.SUBSPACE.fields[name][1] == ffi.offsetof("rid_subspace", name)
