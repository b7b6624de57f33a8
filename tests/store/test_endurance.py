"""Ten times the capacity passes through a full store."""

import random
from dataclasses import replace
from statistics import mean

import pytest
from store.bench import BLOCK, LONG, POOL, SMALL, Bench, finger
from store.samples import model, template, view

from ridgeid import core
from ridgeid._native import ffi, lib
from ridgeid.tables import FLASH_BYTES


def distinct(index):
    return replace(finger(index), template=template(index % 2100)) if LONG else finger(index)


def cost(bench, probe):
    answer = bench.search(probe)
    return answer[0], answer[2:], bench.report().reads, bench.report().read_bytes


def test_space_returns_wear_is_spread_and_searches_cost_the_same():
    size = FLASH_BYTES - lib.LAYOUT_STORE if LONG else SMALL
    bench = Bench(size=size)
    erases = ffi.new("uint32_t[]", size // lib.RID_FLASH_SECTOR)
    bench.nor.erases = erases
    capacity = bench.report().capacity
    bench.load(model(), held := [distinct(i) for i in range(capacity)], [])
    rng = random.Random(0)
    for index in range(capacity, 11 * capacity):
        # Half of the fingers never leave, which is the hard case for spreading wear.
        place = rng.randrange(capacity // 2, capacity)
        bench.delete(held[place].id)
        held[place] = distinct(index)
        bench.add(held[place])
        if rng.randrange(16 if LONG else 2) == 0:
            bench.settle()
    bench.settle()
    wear = list(erases)[3 * lib.RID_STORE_BLOB_BYTES // 4096 :: BLOCK // 4096]
    bench.power_up()
    report = bench.report()
    fresh = Bench(size=size)
    fresh.load(model(), held, [])

    assert {f.id for f in bench.fingers()} == {f.id for f in held}
    assert bench.served_postings() == bench.expected_postings()
    others = len(bench.blocks(lib.RID_BLOCK_DELETIONS)) + 1 + capacity // 1000
    assert report.used_bytes <= fresh.report().used_bytes + others * BLOCK
    assert report.most_erases == max(wear) <= 1.25 * mean(wear) + 8
    costs = [cost(bench, view(index)) for index in range(POOL)]
    assert costs == [cost(fresh, view(index)) for index in range(POOL)]
    print(
        f"\n{capacity} fingers: {fresh.report().used_bytes // capacity} bytes each when fresh, "
        f"{report.used_bytes // capacity} afterwards; erases of a block: mean {mean(wear):.0f}, "
        f"most {max(wear)}; a search: {mean(c[2] for c in costs):.0f} reads, "
        f"{mean(c[3] for c in costs):.0f} bytes"
    )


def test_fingers_that_never_leave_do_not_spare_their_blocks():
    size = 4 << 20
    bench = Bench(size=size)
    capacity = bench.report().capacity
    bench.load(model(), [finger(index) for index in range(capacity - 1)], [])
    for index in range(capacity, capacity + 300):
        bench.add(finger(index, slot=capacity), replace=True)
        bench.settle()
    wear = sorted(
        int.from_bytes(bench.image[start + 8 : start + 12], "little")
        for start in bench.blocks(lib.RID_BLOCK_FINGERS)
    )
    assert wear[0] > bench.report().most_erases - 32 > 0


def test_a_store_that_is_never_idle_makes_its_own_room():
    bench = Bench(40)
    for index in range(40, 2400 if LONG else 400):
        bench.delete(finger(index - 40).id)
        bench.add(finger(index))
        assert lib.rid_store_catch_up(bench.store, core.work()) == lib.RID_STORE_OK
    assert bench.served_postings() == bench.expected_postings()


@pytest.mark.parametrize("settled", [False, True])
def test_a_store_filled_by_enrolling_and_deleting_answers_as_the_host_does(settled):
    bench = Bench(10)
    for index in range(10, POOL):
        bench.delete(finger(2 * index - 20).id)
        bench.add(finger(index))
        bench.step(30)
    if settled:
        bench.settle()
    held = bench.fingers()
    templates = [f.template for f in held]
    host = core.Index(model(), templates, [core.postings(t, model()) for t in templates])
    for probe in map(view, range(POOL + 4)):
        status, name, score, shortlisted = bench.search(probe)
        answer = host.search(probe)
        assert (status == lib.RID_MATCH) == (answer.outcome == core.Outcome.MATCH)
        assert shortlisted == len(answer.shortlist)
        if answer.slot is not None:
            assert (name, score / lib.RID_SCORE_ONE) == (held[answer.slot].name, answer.score)
