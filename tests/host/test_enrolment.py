from dataclasses import replace

import numpy as np
import pytest

from ridgeid import Gallery, Identifier, RidgeidError, enroll
from ridgeid.limits import MAX_TOUCHES
from ridgeid.sensors import DEFAULT_SENSOR, SENSORS
from ridgeid.synth import Finger

BLANK = np.full(DEFAULT_SENSOR.shape, 255, np.uint8)


def fresh_touches(finger):
    return [finger.touch(DEFAULT_SENSOR, press) for press in (1, 2)]


def outcomes(results):
    return {each.finger: (each.result, each.duplicate_of) for each in results}


def test_enrolled_fingers_match_and_a_stranger_does_not(gallery, touches):
    answers = Identifier(gallery).identify_all(list(touches.values()))
    for name, answer in zip(touches, answers, strict=True):
        expected = ("no-match", None) if name == "stranger" else ("match", name)
        assert (answer.result, answer.finger) == expected


@pytest.mark.parametrize("sensor", ["fpc1011", "160x160"])
def test_other_sensors(tmp_path, people, sensor):
    frames = {name: finger.enrolment(SENSORS[sensor]) for name, finger in people.items()}
    with Gallery.create(tmp_path / "g", sensor) as gallery:
        enroll(gallery, frames)
        assert Identifier(gallery).identify(people["bob"].touch(SENSORS[sensor])).finger == "bob"


def test_an_empty_gallery_matches_nobody(tmp_path, touches):
    with Gallery.create(tmp_path / "g") as gallery:
        answer = Identifier(gallery).identify(touches["ann"])
    assert (answer.result, answer.best, answer.score) == ("no-match", None, None)


def test_a_duplicate_is_named_whether_stored_or_in_the_same_batch(gallery, people):
    new = Finger(10)
    batch = {
        "ann again": fresh_touches(people["ann"]),
        "ann once more": fresh_touches(people["ann"]),
        "dan": new.enrolment(DEFAULT_SENSOR),
        "dan again": fresh_touches(new),
    }
    assert outcomes(enroll(gallery, batch)) == {
        "ann again": ("duplicate", "ann"),
        "ann once more": ("duplicate", "ann"),
        "dan": ("enrolled", None),
        "dan again": ("duplicate", "dan"),
    }
    assert gallery.names() == ["ann", "bob", "cyd", "dan"]
    enroll(gallery, batch, allow_duplicates=True)
    assert len(gallery) == 7


def test_poor_touches_are_skipped_and_only_a_finger_without_any_is_left_out(gallery):
    dan, eve = enroll(gallery, {"dan": [BLANK, *fresh_touches(Finger(10))], "eve": [BLANK]})
    assert (dan.result, dan.touches, dan.skipped) == ("enrolled", 2, 1)
    assert eve.left_out and "eve" not in gallery.names()


def test_enrolling_a_folder_again_changes_nothing(gallery, folder):
    before = gallery.fingers()
    assert {each.result for each in enroll(gallery, folder)} == {"unchanged"}
    assert gallery.fingers() == before


def test_a_leaver_is_enrolled_again_and_reported_as_readmitted(gallery, folder):
    gallery.delete("ann")
    gallery.mark_deleted(gallery.ids_of("bob"))  # as a door's deletion arrives
    results = [each.result for each in enroll(gallery, folder)]
    assert results == ["readmitted", "readmitted", "unchanged"]
    assert gallery.names() == ["ann", "bob", "cyd"]
    assert {each.result for each in enroll(gallery, folder)} == {"unchanged"}


def test_new_touches_replace_a_finger_which_keeps_its_slot(gallery, people):
    (old,) = gallery.add([replace(gallery.fingers()[0], slot=162)])
    assert enroll(gallery, {"ann": fresh_touches(people["ann"])})[0].result == "replaced"
    new = gallery.fingers()[-1]
    assert (new.name, new.slot, len(gallery), gallery.deletions()) == ("ann", 162, 3, {old.id})


@pytest.mark.parametrize(
    ("batch", "cause"),
    [
        ({"eve": [BLANK[:100]]}, "wrong size"),
        ({"eve": [BLANK] * (MAX_TOUCHES + 1)}, "too many touches"),
        ({"e" * 129: [BLANK]}, "too long"),
        ({"caf\udce9": [BLANK]}, "not valid UTF-8"),
    ],
)
def test_an_error_changes_nothing(gallery, batch, cause):
    with pytest.raises(RidgeidError, match=cause):
        enroll(gallery, {"dan": fresh_touches(Finger(10)), **batch})
    assert gallery.names() == ["ann", "bob", "cyd"]
