import zlib
from dataclasses import replace

import pytest
from store.bench import BLOCK, POOL, SMALL, Bench, finger
from store.samples import model, other_model, template, view

from ridgeid._native import ffi, lib
from ridgeid.tables import Tables, TablesError


def refusal(call, *arguments):
    with pytest.raises(TablesError) as caught:
        call(*arguments)
    return caught.value.status


def test_fingers_come_back_as_they_went_in():
    bench = Bench(2)
    odd = replace(finger(2, slot=2047), name="名" * 42 + "ab")
    bench.add(odd)
    bench.power_up()
    assert bench.fingers() == [finger(0, 0), finger(1, 1), odd]
    name = odd.name.encode()
    assert lib.rid_store_find_name(bench.store, name, len(name)) == bench.slot(odd)
    assert lib.rid_store_find_name(bench.store, name, len(name) - 1) == lib.RID_NO_SLOT
    assert lib.rid_store_find_number(bench.store, 2047) == bench.slot(odd)
    numbers = ffi.buffer(lib.rid_store_numbers(bench.store), 256)
    assert int.from_bytes(numbers, "little") == 1 << 2047 | 3
    record = ffi.new("rid_record *")
    assert lib.rid_store_get(record, bench.store, bench.slot(odd))
    assert record.crc == zlib.crc32(odd.template + name)


@pytest.mark.parametrize(
    "new, status",
    [
        (lambda: finger(0), lib.RID_STORE_EXISTS),
        (lambda: finger(9), lib.RID_STORE_DELETED),
        (lambda: finger(5, slot=1), lib.RID_STORE_NUMBER_TAKEN),
        (lambda: finger(5, slot=2048), lib.RID_STORE_INVALID),
        (lambda: replace(finger(5), name=""), lib.RID_STORE_INVALID),
        (lambda: replace(finger(5), name="x" * 129), lib.RID_STORE_INVALID),
        (lambda: replace(finger(5), template=template(5)[:400]), lib.RID_STORE_INVALID),
    ],
)
def test_a_refused_finger_changes_nothing(new, status):
    bench = Bench(2)
    bench.delete(finger(9).id)
    before = bytes(bench.image)
    assert refusal(bench.add, new()) == status
    assert bench.image == before


def test_a_full_store_says_so_until_a_finger_goes():
    bench = Bench(Bench().report().capacity)
    assert refusal(bench.add, finger(100)) == lib.RID_STORE_FULL
    bench.add(finger(101, slot=3), replace=True)
    bench.delete(finger(7).id)
    bench.add(finger(100))
    assert finger(100, slot=7) in bench.fingers()
    assert bench.deletions() == [finger(3).id, finger(7).id]


def test_a_deleted_finger_stops_matching_at_once_and_is_then_erased():
    bench = Bench(5)
    assert bench.search(view(2))[:2] == (lib.RID_MATCH, finger(2).name)
    bench.delete(finger(2).id)
    assert bench.search(view(2))[0] == lib.RID_NO_MATCH
    assert bench.report().erasing and bench.holds_trace_of(finger(2))
    bench.power_up()
    bench.settle()
    assert not bench.report().erasing and not bench.holds_trace_of(finger(2))
    assert bench.served_postings() == bench.expected_postings()


def test_an_enrolment_matches_after_one_step_and_throughout_a_merge():
    bench = Bench(5)
    bench.add(finger(5))
    assert bench.report().waiting == 1
    bench.step()
    answer = bench.search(view(5))
    assert answer[:2] == (lib.RID_MATCH, finger(5).name)
    while bench.step(3):
        assert bench.search(view(5)) == answer


def test_changes_during_a_merge_are_neither_lost_nor_doubled():
    bench = Bench(50, size=3 << 20)
    for index in range(50, 62):
        bench.delete(finger(index - 50).id)
        bench.add(finger(index))
        bench.step(20 + 17 * (index % 7))
        assert bench.served_postings() == bench.expected_postings()


def test_staged_fingers_cost_a_search_few_reads_and_change_no_answer():
    bench = Bench(size=4 << 20)
    staged = 3 * lib.RID_BLOCK_PIECES
    for index in range(staged):
        bench.add(finger(index))
    bench.step(staged)
    assert not bench.blocks(lib.RID_BLOCK_SEGMENT) and not bench.report().waiting
    served = bench.served_postings()
    assert served == bench.expected_postings()
    # One look at each block for a word, and again after a run; three reads to find a run.
    assert bench.report().reads <= 3 * lib.RID_WORDS + 4 * served.total()
    answer = bench.search(view(POOL))
    bench.settle()
    assert bench.search(view(POOL)) == answer


def test_no_step_does_much():
    bench = Bench(36)
    bench.delete(finger(0).id)
    bench.add(finger(40))
    erases = ffi.new("uint32_t[]", SMALL // lib.RID_FLASH_SECTOR)
    bench.nor.erases = erases
    done = bench.nor.operations, 0
    while bench.step():
        now = bench.nor.operations, sum(erases)
        assert now[0] - done[0] <= 56 and now[1] - done[1] <= 1
        done = now
    assert done[1] > 16


def test_a_store_at_rest_writes_nothing_when_it_opens():
    bench = Bench(20)
    bench.power_up()
    bench.settle()
    assert bench.nor.operations == 0


def test_the_oldest_deletions_make_way():
    bench = Bench()
    ids = [index.to_bytes(16, "little") for index in range(20_000)]
    for id in ids:
        bench.delete(id)
    bench.power_up()
    kept = bench.deletions()
    assert lib.RID_STORE_DELETIONS <= len(kept) < len(ids) and kept == ids[-len(kept) :]


def test_settings_survive_many_journals():
    bench = Bench(1)
    for key in range(lib.RID_STORE_SETTINGS):
        assert bench.set(key, bytes([key]) * lib.RID_STORE_SETTING_BYTES) == lib.RID_STORE_OK
    for count in range(20_000):
        assert bench.set(7, count.to_bytes(4)) == lib.RID_STORE_OK
    bench.set(8, b"")
    bench.power_up()
    assert bench.setting(7) == (19_999).to_bytes(4)
    assert bench.setting(8) == lib.RID_STORE_NOT_FOUND
    assert bench.setting(47) == b"/" * 512
    assert bench.set(48, b"x") == bench.set(1, bytes(513)) == lib.RID_STORE_INVALID


def test_a_new_model_keeps_every_finger():
    bench = Bench(POOL)
    old = bench.expected_postings()
    bench.put_blob(lib.RID_BLOB_MODEL, other_model().data)
    assert bench.report().waiting == POOL
    bench.settle()
    assert len(bench.fingers()) == POOL
    assert bench.served_postings() == bench.expected_postings() != old


def test_a_bad_upload_leaves_the_old_model():
    bench = Bench(1)
    store, data = bench.store, other_model().data
    assert refusal(bench.put_blob, lib.RID_BLOB_MODEL, data[:-4]) == lib.RID_STORE_DAMAGED
    assert refusal(bench.put_blob, lib.RID_BLOB_TREE, bytes(262_145)) == lib.RID_STORE_INVALID
    assert lib.rid_store_blob_begin(store, lib.RID_BLOB_MODEL, len(data)) == lib.RID_STORE_OK
    for offset, piece, status in [
        (0, data[:5000], lib.RID_STORE_OK),
        (0, data[:5000], lib.RID_STORE_OK),
        (0, data[1:5001], lib.RID_STORE_INVALID),
        (5001, data[5001:6000], lib.RID_STORE_INVALID),
        (5000, data, lib.RID_STORE_INVALID),
    ]:
        assert lib.rid_store_blob_write(store, offset, piece, len(piece)) == status
    assert lib.rid_store_blob_commit(store, zlib.crc32(data)) == lib.RID_STORE_DAMAGED
    assert bench.blob(lib.RID_BLOB_MODEL) == model().data and bench.report().waiting == 0


def test_a_reset_erases_all_but_the_kept_settings():
    bench = Bench(POOL)
    bench.put_blob(lib.RID_BLOB_TREE, b"a tree of fingers")
    bench.set(3, b"stays")
    bench.set(4, b"a secret key")
    bench.delete(finger(0).id)
    assert lib.rid_store_reset(bench.store) == lib.RID_STORE_OK
    assert bench.report().erasing and not bench.fingers() and not bench.deletions()
    bench.power_up()
    bench.settle()
    assert bench.setting(3) == b"stays" and not bench.report().erasing
    (journal,) = bench.blocks(lib.RID_BLOCK_JOURNAL)
    assert b"a secret key" not in bench.image[journal : journal + BLOCK]
    for start in set(range(0, SMALL, BLOCK)) - {journal}:
        assert bench.image.count(0xFF, start + 16, start + BLOCK) == BLOCK - 16


def test_a_store_of_another_size_is_refused_and_left_alone_until_a_reset():
    bench = Bench()
    bench.image[:] = before = Bench(2, size=3 << 20).image[:SMALL]
    assert refusal(bench.power_up) == lib.RID_STORE_FOREIGN
    assert refusal(bench.add, finger(5)) == bench.set(1, b"x") == lib.RID_STORE_FOREIGN
    assert not bench.step() and bench.image == before
    assert lib.rid_store_reset(bench.store) == lib.RID_STORE_OK
    bench.power_up()
    bench.add(finger(5))
    assert bench.fingers() == [finger(5, 0)]


def test_a_region_full_of_other_data_is_an_empty_store():
    tables = Tables(bytearray(bytes(range(256)) * (SMALL // 256)), start=0)
    tables.load(model(), [finger(0)], [])
    assert tables.fingers() == [finger(0, 0)] and not tables.report().erasing
