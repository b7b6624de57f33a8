"""Flash that decays, or fails a write."""

import pytest
from store.bench import BLOCK, Bench, finger
from store.samples import model, view

from ridgeid._native import ffi, lib

HEAD = ffi.sizeof("rid_finger_entry")


def names(bench):
    return {held.name for held in bench.fingers()}


def test_a_damaged_template_never_matches_and_can_be_repaired():
    bench = Bench(5)
    bench.image[bench.offset(finger(2)) + len(finger(2).template) // 2] ^= 1
    assert bench.search(view(2))[0] == lib.RID_NO_MATCH
    assert bench.report().damaged == 1
    assert bench.search(view(3))[:2] == (lib.RID_MATCH, finger(3).name)

    bench.delete(finger(0).id)  # which moves the damaged record
    bench.power_up()
    bench.settle()
    assert bench.report().damaged == 1
    bench.add(finger(2))
    bench.settle()
    assert bench.report().damaged == 0 and finger(2, slot=2) in bench.fingers()
    assert bench.search(view(2))[:2] == (lib.RID_MATCH, finger(2).name)


@pytest.mark.parametrize("byte", range(HEAD))
@pytest.mark.parametrize("while_open", [False, True])
def test_a_damaged_head_is_reported_and_harms_no_other_finger(byte, while_open):
    bench = Bench(4)
    bench.image[bench.offset(finger(1)) - HEAD + byte] ^= 1 << byte % 8
    if not while_open:
        bench.power_up()
    bench.delete(finger(3).id)
    bench.settle()
    bench.power_up()
    is_flag = byte < 8  # which a majority decides
    assert names(bench) == {finger(i).name for i in ((0, 1, 2) if is_flag else (0, 2))}
    assert bench.report().lost == (0 if is_flag else 1)
    assert bench.holds_trace_of(finger(1)) == is_flag


def test_a_number_that_decays_into_another_finger_s_harms_neither_for_good():
    bench = Bench(3)
    bench.image[bench.offset(finger(0)) - 4] = 1
    bench.add(finger(0))
    bench.add(finger(3))
    bench.settle()
    bench.power_up()
    assert set(bench.fingers()) == {finger(i, slot=i) for i in range(4)} and not bench.deletions()


@pytest.mark.parametrize("fill", [0x00, 0xFF])
def test_a_wiped_page_costs_only_the_records_on_it(fill):
    bench = Bench(4)
    start = bench.offset(finger(2)) - HEAD
    bench.image[start : start + 256] = bytes([fill]) * 256
    bench.power_up()
    assert names(bench) == {finger(i).name for i in (0, 1, 3)} and bench.report().lost == 1


@pytest.mark.parametrize("byte", range(0, ffi.sizeof("rid_block_header"), 3))
def test_a_damaged_block_header_loses_nothing(byte):
    bench = Bench(3)
    bench.delete(finger(9).id)
    bench.set(1, b"key")
    state = bench.state()
    for start in range(3 * lib.RID_STORE_BLOB_BYTES, len(bench.image), BLOCK):
        bench.image[start + byte] ^= 4
    bench.power_up()
    bench.settle()
    assert bench.state() == state


@pytest.mark.parametrize("reopen", [False, True])
@pytest.mark.parametrize("offset", [100, BLOCK - 2000])
def test_a_damaged_segment_is_built_again(offset, reopen):
    bench = Bench(5)
    bench.image[bench.blocks(lib.RID_BLOCK_SEGMENT)[0] + offset] ^= 0x10
    assert bench.served_postings() != bench.expected_postings()
    bench.power_up() if reopen else bench.add(finger(5))
    bench.settle()
    assert bench.served_postings() == bench.expected_postings()


@pytest.mark.parametrize("part", ["pieces", "lacking"])
def test_a_damaged_stage_is_built_again(part):
    bench = Bench(2)
    bench.add(finger(2))
    bench.step()
    start = bench.blocks(lib.RID_BLOCK_STAGE)[0] + ffi.offsetof("rid_stage_block", part)
    bench.image[start : start + 1024] = b"\xff" * 1024
    assert bench.served_postings() != bench.expected_postings()
    bench.settle()
    assert bench.served_postings() == bench.expected_postings()


def test_a_damaged_setting_is_reported_and_never_goes_back_to_its_old_value():
    bench = Bench()
    for key, value in (1, b"old count"), (1, b"new count"), (2, b"other"):
        bench.set(key, value)
    offset = bench.image.index(b"new count")
    bench.image[offset] ^= 1
    assert bench.setting(1) == lib.RID_STORE_DAMAGED
    bench.image[offset - 3] ^= 1
    bench.power_up()
    assert (bench.setting(1), bench.setting(2)) == (lib.RID_STORE_NOT_FOUND, b"other")


def test_a_damaged_model_is_reported_and_can_be_sent_again():
    bench = Bench(3)
    bench.image[5000] ^= 1
    bench.power_up()
    assert bench.report().model_damaged and not lib.rid_store_model(bench.store)
    bench.put_blob(lib.RID_BLOB_MODEL, model().data)
    assert not bench.report().model_damaged
    assert bench.search(view(1))[:2] == (lib.RID_MATCH, finger(1).name)


@pytest.mark.parametrize("offset", [17, 22, 60, 3000])
@pytest.mark.parametrize("block", range(12, 20))
def test_a_block_with_stuck_cells_is_passed_over(block, offset):
    bench = Bench()
    flash, stuck = bench.nor.flash, block * BLOCK + offset
    sound = flash.program

    @ffi.callback(ffi.typeof(sound))
    def program(context, start, data, size):
        held = bench.image[stuck : stuck + 4]
        done = sound(context, start, data, size)
        bench.image[stuck : stuck + 4] = held
        return done

    flash.program = program
    for index in range(3):
        bench.add(finger(index))
    bench.delete(finger(0).id)
    assert bench.set(1, b"key") == lib.RID_STORE_OK
    bench.settle()
    bench.power_up()
    assert names(bench) == {finger(1).name, finger(2).name}
    assert (bench.deletions(), bench.setting(1)) == ([finger(0).id], b"key")
    assert (bench.report().waiting, bench.report().erasing) == (0, False)
