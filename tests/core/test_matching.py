"""Mosaics, comparison and search, with the bundled model."""

import cv2
import numpy as np
import pytest

from ridgeid import core
from ridgeid._native import ffi, lib
from ridgeid.errors import RidgeidError
from ridgeid.fields import grain, to_image
from ridgeid.maps import RidgeMap
from ridgeid.model import Model
from ridgeid.sensors import DEFAULT_SENSOR, SENSORS
from ridgeid.synth import Finger

MODEL = Model.bundled()
FINGERS = [Finger(number) for number in range(10)]
ENROLLED = 8


def view_of(frame, sensor=DEFAULT_SENSOR):
    return core.extract(np.ascontiguousarray(frame), sensor)


def views_of(finger, touches, sensor=DEFAULT_SENSOR):
    views = (view_of(frame, sensor) for frame in finger.enrolment(sensor, touches))
    return [view for view in views if isinstance(view, bytes)]


def index_of(templates):
    return core.Index(MODEL, templates, [core.postings(t, MODEL) for t in templates])


@pytest.fixture(scope="module")
def templates():
    return [core.merge(views_of(finger, 6), MODEL) for finger in FINGERS[:ENROLLED]]


def test_enrolled_fingers_match_at_any_angle_and_others_do_not(templates):
    index = index_of(templates)
    for slot, finger in enumerate(FINGERS):
        frame = finger.touch(degrees=47 * slot)
        answer = index.search(view_of(frame))
        if slot < ENROLLED:
            assert (answer.outcome, answer.slot) == (core.Outcome.MATCH, slot)
            assert slot in answer.shortlist
        else:
            assert answer.outcome == core.Outcome.NO_MATCH
        assert index.search(view_of(frame[:, ::-1])).outcome == core.Outcome.NO_MATCH


def test_an_answer_does_not_depend_on_slots_or_on_fingers_that_are_masked(templates):
    plain, shuffled = index_of(templates[2:]), index_of(templates[::-1])
    among = np.arange(ENROLLED) < ENROLLED - 2
    for finger in FINGERS:
        view = view_of(finger.touch(press=1))
        first, second = plain.search(view), shuffled.search(view, among)
        assert (first.score, first.slot + 2) == (second.score, ENROLLED - 1 - second.slot)


def test_an_empty_gallery_has_no_candidate():
    answer = index_of([]).search(view_of(FINGERS[0].touch()))
    assert answer == core.Answer(core.Outcome.NO_MATCH, None, None, [])


def test_a_comparison_finds_the_pose():
    frame = FINGERS[0].touch()
    comparison = core.compare(view_of(np.rot90(frame)), view_of(frame), MODEL)
    assert comparison.matched
    assert comparison.overlap > 0.9
    assert np.abs(comparison.pose - [[0, -1, 136], [1, 0, 0]]).max() < 1.5


@pytest.mark.parametrize("finger", FINGERS[:4], ids=range(4))
def test_skin_that_is_dragged_by_two_ridges_still_matches_clearly(finger):
    frame = finger.touch()
    y, x = np.indices(frame.shape, np.float32)
    u, v = x / 96 - 1, y / 96 - 1
    dragged = cv2.remap(frame, x + 10 * u * v, y + 18 * u * u * u, cv2.INTER_CUBIC, borderValue=255)
    assert core.compare(view_of(dragged), view_of(frame), MODEL).score > 2 * core.threshold(1)


def test_the_same_ridges_score_less_under_another_texture():
    sensor = SENSORS["96x96"]
    frame = FINGERS[2].touch(sensor) * 0.6 + 50

    def blotched(seed):
        blotches = grain(np.random.default_rng(seed), frame.shape, 5)
        return view_of(to_image(frame + 10 * blotches), sensor)

    same, other = (core.compare(blotched(seed), blotched(0), MODEL).score for seed in (0, 1))
    assert same > other + 1


@pytest.mark.parametrize("name", ["fpc1020", "fpc1011", "96x96"])
@pytest.mark.parametrize("fingers", [1, 16])
def test_sixteen_touches_fit_in_a_fingers_flash_and_a_devices_memory(name, fingers):
    chosen = [Finger(number) for number in range(fingers)]
    views = [v for finger in chosen for v in views_of(finger, 16 // fingers, SENSORS[name])]
    template = core.merge(views, MODEL)
    postings = len(core.postings(template, MODEL)) // core.FILED.itemsize
    assert 0 < len(template) + postings * core.POSTING.itemsize <= lib.RID_FINGER_BYTES


def test_a_mosaic_is_larger_than_a_view_and_holds_them_all():
    views = views_of(FINGERS[3], 8)
    template = core.merge(views, MODEL)
    assert np.count_nonzero(RidgeMap(template).quality) > 1.5 * RidgeMap(views[0]).quality.size
    assert all(core.compare(view, template, MODEL).matched for view in views)


def test_views_that_do_not_overlap_are_kept_apart():
    views = [view_of(finger.touch()) for finger in FINGERS[:2]]
    template = core.merge(views, MODEL)
    assert {core.compare(view, template, MODEL).part for view in views} == {0, 1}


def test_the_threshold_rises_by_one_for_ten_times_the_fingers():
    assert core.threshold(20_000) - core.threshold(2_000) == pytest.approx(1, abs=0.02)
    assert core.threshold(1) > 5.5


def test_damaged_templates_are_refused_or_harmless(templates):
    rng, view = np.random.default_rng(0), view_of(FINGERS[0].touch())
    for size in (0, 3, 11, len(templates[0]) - 4):
        with pytest.raises(RidgeidError, match="damaged"):
            core.compare(view, templates[0][:size], MODEL)
    for _ in range(30):
        garbled = templates[1][:120] + rng.bytes(len(templates[1]) - 120)
        index = core.Index(MODEL, [garbled], [core.postings(templates[0], MODEL)])
        assert index.search(view).outcome == core.Outcome.NO_MATCH


def test_a_part_that_damage_has_misaligned_is_not_read():
    """A Cortex-M0+ would fault on it."""
    view = view_of(FINGERS[0].touch())
    for size in (8, 9, 10):
        two_parts = view[:3] + b"\2" + size.to_bytes(size, "little") + view[4:]
        assert lib.rid_part_open(ffi.new("rid_part *"), core.native(two_parts), 1) == (size == 8)


def test_fingers_of_many_parts_merge_again():
    small = SENSORS["96x96"]
    fingers = [core.merge(views_of(finger, 16, small), MODEL) for finger in FINGERS[:2]] * 8
    assert sum(map(core.parts, fingers)) > 100
    assert core.parts(core.merge(fingers, MODEL)) > 1


def test_too_little_work_memory_is_a_fault_and_never_an_overrun(templates):
    view, result = view_of(FINGERS[0].touch()), ffi.new("rid_comparison *")
    statuses = set()
    for size in range(0, 40_000, 250):
        work = ffi.new("uint8_t[]", size), size
        inputs = core.native(view), core.native(templates[0]), MODEL.native
        statuses.add(lib.rid_compare(result, *inputs, work))
    assert statuses == {lib.RID_NO_MEMORY, lib.RID_MATCH}


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "not a ridgeid model"),
        (b"SQLite format 3\0", "not a ridgeid model"),
        (MODEL.data[:-1], "truncated"),
        (MODEL.data[:4] + b"\x09" + MODEL.data[5:], "version 9"),
        (MODEL.data[:99] + bytes([MODEL.data[99] ^ 1]) + MODEL.data[100:], "damaged"),
    ],
    ids=["empty", "foreign", "truncated", "newer", "damaged"],
)
def test_a_bad_model_is_refused_by_cause(data, cause):
    with pytest.raises(RidgeidError, match=cause):
        Model(data)
