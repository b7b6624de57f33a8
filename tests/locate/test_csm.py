from dataclasses import replace

import numpy as np
import pytest
from locate.prints import SENSOR, fitted_basis, frame_of, in_contact, print_patch, wave
from scipy.spatial.distance import cdist

from ridgeid import core
from ridgeid._native import ffi, lib
from ridgeid.errors import RidgeidError
from ridgeid.locate import basis, csm
from ridgeid.locate.image import normalise
from ridgeid.synth import Finger


def locate(frame, sensor=SENSOR, **options):
    return csm.locate(normalise(frame, sensor), csm.Options(**options), fitted_basis())


@pytest.mark.parametrize("dpi", [250, 363, 508, 1000])
def test_points_are_in_the_pixels_of_the_original(dpi):
    scale = dpi / 363
    minutiae = np.array([[35, 30], [95, 70]]) * scale
    frame = frame_of(wave(7 * scale, 30, minutiae, (round(101 * scale), round(131 * scale))))
    points = locate(frame, replace(SENSOR, dpi=dpi)).points
    assert len(points) == 2
    assert np.linalg.norm(points - minutiae, axis=1).max() < 5 * scale


@pytest.mark.parametrize("period", [6, 7, 8.5])
def test_the_radius_follows_the_period(period):
    image = normalise(frame_of(wave(period)), SENSOR)
    places = np.array([[28, 30], [31, 33], [35, 29]])
    measured = csm.measure(image, places, csm.Options())
    np.testing.assert_allclose(measured["radius"] / 16, 1.015 * period, atol=0.3)
    assert csm.amplitudes(measured)[:, 1].max() < 10  # plain ridges have almost no C3 there


def test_the_default_finds_the_minutiae_of_synthetic_prints():
    found, right = [], []
    for number in range(6):
        touch = Finger(number).labelled_touch(SENSOR, degrees=50 * number)
        minutiae = touch.minutiae[:, :2]
        close = cdist(locate(touch.frame).points, minutiae) <= 5
        inside = ((minutiae > 10) & (minutiae < np.array([142, 190]))).all(axis=1)
        right.extend(close.any(axis=1))
        found.extend(close.any(axis=0)[inside])
    assert np.mean(found) > 0.75 and np.mean(right) > 0.75


def test_bright_ridges_are_inverted_first():
    frame = Finger(1).touch(SENSOR)
    dark = locate(frame, places="skeleton").points
    bright = locate(~frame, replace(SENSOR, bright_ridges=True), places="skeleton").points
    assert (cdist(dark, bright).min(axis=1) <= 2).mean() > 0.8


@pytest.mark.parametrize("least", [1, 12])
def test_clusters_keep_their_most_crowded_pixel(least):
    frame = Finger(1).touch(SENSOR)
    pixels = locate(frame, cluster=False).places
    squares = cdist(pixels, pixels, "sqeuclidean")
    halves = (36 - squares).clip(min=0).sum(axis=1) // 18
    ranks = halves - np.arange(len(pixels)) / len(pixels)  # of equals the first wins
    best = (ranks == np.where(squares <= 36, ranks, 0).max(axis=1)) & (halves >= 2 * least)
    np.testing.assert_array_equal(locate(frame, min_cluster=least).places, pixels[best])
    assert best.sum() > 10


def test_both_is_the_skeleton_inside_the_blocks():
    def places(name):
        return csm.chosen_places(print_patch(), csm.Options(places=name), fitted_basis())

    np.testing.assert_array_equal(places("both"), places("skeleton") & places("blocks"))


def test_the_autocorrelation_drops_plain_ridges_and_keeps_a_minutia():
    frame = frame_of(wave(minutiae=[(48, 48)], shape=(96, 96)))
    assert len(locate(frame, radius=4).points) > 10
    kept = locate(frame, radius=4, autocorrelation=True, cluster=False).points
    gaps = np.linalg.norm(kept - 48, axis=1)
    inner = ((kept > 13) & (kept < 82)).all(axis=1)
    assert gaps.min() < 3 and gaps[inner].max() < 8


def test_the_best_pixels_of_a_block():
    image = in_contact(50 * wave(minutiae=[(18, 18)], shape=(36, 36)))
    every_block = np.zeros(4, basis.SUBSPACE)
    every_block["limit"] = 2**32 - 1

    def middle(places):
        chosen = csm.chosen_places(image, csm.Options(places=places), every_block.tobytes())
        return chosen[12:24, 12:24]

    block, brightest = image.pixels[12:24, 12:24], middle("brightest")
    assert brightest.sum() == middle("curved").sum() == 12
    assert block[brightest].min() >= block[~brightest].max()
    assert np.linalg.norm(np.argwhere(middle("curved")) - 6, axis=1).max() < 4


@pytest.mark.parametrize("shape", [(16, 16), (16, 301), (200, 152)])
@pytest.mark.parametrize("places", ["everywhere", "both", "curved"])
def test_a_blank_image_has_no_points(shape, places):
    found = locate(np.full(shape, 200, np.uint8), places=places)
    assert (found.sampled, found.records()) == (0, [])


def test_a_circle_larger_than_the_image_samples_nowhere():
    assert locate(frame_of(wave()), radius=64, radii=7, interpolation="bicubic").sampled == 0


def test_too_little_memory_is_a_status():
    image, options = print_patch(), csm.Options().native()
    outputs = ffi.new("uint8_t **"), ffi.new("rid_locate_summary *")
    for size in 100, image.pixels.size + 100:
        work, native = ffi.new("rid_work *", core.work(size)), csm.native_basis(fitted_basis())
        status = lib.rid_locate(*outputs, image.native, options, native, work, ffi.NULL)
        assert status == lib.RID_NO_MEMORY


def test_python_accepts_exactly_the_options_that_the_core_does():
    for places in "blocks", "curved":
        for blocks in "grid", "sliding":
            for radius, radii in (
                (None, 7),
                (1, 1),
                (1, 2),
                (4, 7),
                (64, 1),
                (65, 1),
                (4, 0),
                (9, 8),
            ):
                fields = {"places": places, "blocks": blocks, "radius": radius, "radii": radii}
                unchecked = csm.Options()
                vars(unchecked).update(fields)
                if lib.rid_locate_options_valid(unchecked.native()):
                    csm.Options(**fields)
                else:
                    with pytest.raises(RidgeidError):
                        csm.Options(**fields)


def test_a_subspace_takes_the_axes_that_tell_the_classes_apart():
    rng = np.random.default_rng(0)
    along = rng.uniform(-80, 80, (200, 1)) * [1, -1, 0, 0]
    across = rng.uniform(10, 20, (200, 1)) * [0, 0, 1, -1]
    distinct = (100 + along + rng.normal(0, 1, (200, 4))).astype(np.uint16)
    subspace = basis.fit_subspace(distinct, (100 + across).astype(np.uint16))
    np.testing.assert_allclose(subspace["axes"][0, :4] / 4096, [0.707, -0.707, 0, 0], atol=0.01)
    assert not subspace["axes"][1:].any()


def test_a_basis_needs_prints():
    with pytest.raises(RidgeidError, match="too few distinct points"):
        basis.fit([np.zeros(SENSOR.shape, np.uint8)], SENSOR)
