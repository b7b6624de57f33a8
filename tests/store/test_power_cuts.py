"""The power fails inside every flash operation of a change, and of the work that follows it."""

from contextlib import suppress

import pytest
from store.bench import LONG, Bench, finger
from store.samples import other_model

from ridgeid import core
from ridgeid._native import lib
from ridgeid.tables import TablesError


def furnished(fingers=3):
    bench = Bench(fingers)
    bench.delete(finger(99).id)
    bench.set(0, b"survives a reset")
    bench.set(5, b"key" * 100)
    return bench


def journal_nearly_full():
    bench = furnished()
    (start,) = bench.blocks(lib.RID_BLOCK_JOURNAL)
    count = 0
    while bench.image[start + lib.RID_STORE_BLOCK - 400] == 0xFF:
        bench.set(6, bytes([count := (count + 1) % 200]) * 256)
    return bench


def two_segments():
    """A merge then frees an old segment while it is still reading the next."""
    bench = Bench(0, size=3 << 20)
    while len(bench.blocks(lib.RID_BLOCK_SEGMENT)) < 2:
        for _ in range(4):
            bench.add(finger(bench.report().fingers))
        bench.settle()
    return bench


def deletions_full():
    bench = Bench(2)
    for index in range(6 * lib.RID_BLOCK_DELETION_COUNT):
        assert lib.rid_store_delete(bench.store, index.to_bytes(16)) == lib.RID_STORE_OK
    bench.deletions = lambda: [lib.rid_store_is_deleted(bench.store, id) for id in watched]
    watched = [finger(1).id, index.to_bytes(16), (index - lib.RID_STORE_DELETIONS).to_bytes(16)]
    return bench


def damaged():
    bench = furnished()
    bench.image[bench.offset(finger(1)) + 100] ^= 1
    return bench


def reset(bench):
    if status := lib.rid_store_reset(bench.store):
        raise TablesError(status)


def set_key(bench):
    if status := bench.set(5, b"new" * 150):
        raise TablesError(status)


def remove_key(bench):
    if status := bench.set(5, b""):
        raise TablesError(status)


# The state to start from, and the change.
CHANGES = {
    "first-enrolment": (Bench, lambda b: b.add(finger(10))),
    "enrolment": (furnished, lambda b: b.add(finger(10))),
    "replacement": (furnished, lambda b: b.add(finger(10, slot=1), replace=True)),
    "repair": (damaged, lambda b: b.add(finger(1))),
    "first-deletion": (lambda: Bench(3), lambda b: b.delete(finger(1).id)),
    "setting": (furnished, set_key),
    "setting-removed": (furnished, remove_key),
    "journal-renewal": (journal_nearly_full, set_key),
    "tree": (furnished, lambda b: b.put_blob(lib.RID_BLOB_TREE, bytes(range(256)) * 20)),
    "reset": (furnished, reset),
    "model": (furnished, lambda b: b.put_blob(lib.RID_BLOB_MODEL, other_model().data)),
    "replacement-among-many": (two_segments, lambda b: b.add(finger(99, slot=1), replace=True)),
    "oldest-deletions-go": (deletions_full, lambda b: b.delete(finger(1).id)),
}


def run(bench, change, cut_at=0, seed=0):
    """Returns whether the change was acknowledged."""
    bench.power_up(cut_at, seed)
    acknowledged = False
    with suppress(TablesError):
        change(bench)
        acknowledged = True
        bench.settle()
    assert bench.nor.violations == 0
    return acknowledged


def check_index(bench, words):
    expected = {key: n for key, n in bench.expected_postings().items() if key[0] in words}
    assert bench.served_postings(words) == expected


@pytest.mark.parametrize("name", CHANGES)
def test_a_cut_leaves_the_old_state_or_the_new(name):
    prepare, change = CHANGES[name]
    bench = prepare()
    before, old = bytes(bench.image), bench.state()
    words = {word for word, _ in bench.expected_postings()}
    assert run(bench, change)
    operations, new = bench.nor.operations, bench.state()
    words = sorted(words | {word for word, _ in bench.expected_postings()})
    assert new != old
    seen = []
    cuts = [(at, seed) for at in range(1, operations + 1) for seed in range(4 if LONG else 1)]
    for cut_at, seed in cuts:
        bench.image[:] = before
        acknowledged = run(bench, change, cut_at, seed)
        if seed or cut_at % 4 == 0:  # the recovery is cut as well
            run(bench, lambda _: None, 1 + (cut_at // 4 + seed) % 30, seed)
        bench.power_up()
        state = bench.state()
        assert state == new or (state == old and not acknowledged), cut_at
        seen.append(state == new)
        sample = set(words if LONG and not seed else words[cut_at % 16 :: 16])
        if state["fingers"]:
            assert lib.rid_store_catch_up(bench.store, core.work()) == lib.RID_STORE_OK
            check_index(bench, sample)
        bench.settle()
        report = bench.report()
        assert (report.erasing, report.lost, report.bad_blocks) == (False, 0, 0), cut_at
        check_index(bench, sample)
        assert bench.state() == state
    print(f"\n{name}: {len(cuts)} cuts in {operations} operations, {sum(seen)} left the new state")


def test_work_ends_although_the_power_fails_again_and_again():
    bench = two_segments()
    for index in range(1, 30, 6):
        bench.delete(finger(index).id)
    state = bench.state()
    for attempt in range(60):
        run(bench, lambda _: None, cut_at=1 + attempt * 7 % 45 + attempt // 50 * 300, seed=attempt)
    run(bench, lambda _: None)
    assert bench.state() == state
    assert not bench.report().erasing
    assert bench.served_postings() == bench.expected_postings()


def test_an_interrupted_enrolment_leaves_no_trace():
    bench = furnished()
    assert not run(bench, lambda b: b.add(finger(10)), cut_at=8)
    assert bench.holds_trace_of(finger(10))
    run(bench, lambda _: None)
    assert not bench.holds_trace_of(finger(10))
