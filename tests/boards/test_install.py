"""The C that installs and chooses images, on the host's NOR emulation."""

import pytest
from boards.images import altered, made_up

from ridgeid._native import ffi, lib
from ridgeid.device import wire
from ridgeid.update import Image

KEY = bytes(range(32))
PIECE = 1000
OK = lib.RID_UPDATE_OK


class Board:
    """With version 1 in slot 0. Its flash ends where the store's would start."""

    def __init__(self):
        self.cells = bytearray(b"\xff") * lib.LAYOUT_STORE
        self.buffer, self.nor = ffi.from_buffer("uint8_t[]", self.cells), ffi.new("rid_nor *")
        self.flash = ffi.addressof(self.nor, "flash")
        self.power_up()
        image = made_up(0, 1).data
        lib.rid_flash_write(self.flash, lib.LAYOUT_SLOTS, image, len(image))
        lib.rid_slot_seal(self.flash, 0)
        self.boot()

    def power_up(self, cut_at=0, seed=0):
        assert not self.nor.violations
        lib.rid_nor_init(self.nor, self.buffer, len(self.cells))
        self.nor.cut_at, self.nor.seed = cut_at, seed

    def boot(self, starts=True):
        """Gives the version that runs."""
        self.slot = lib.rid_slot_choose(self.flash)
        assert self.slot >= 0
        if starts:
            lib.rid_slot_confirm(self.flash, self.slot)
        return lib.rid_slot_header(self.flash, self.slot).version

    def next_image(self, version):
        return made_up(1 - self.slot, version)

    def install(self, image, offer=None):
        state = ffi.new("rid_install *")
        offer = wire.unpack("rid_update_offer", offer or image.offer(KEY))[0]
        status = lib.rid_install_begin(state, self.flash, self.slot, ffi.addressof(offer))
        for at in range(0, len(image.data), PIECE):
            piece = image.data[at : at + PIECE]
            status = status or lib.rid_install_write(state, at, piece, len(piece))
        return status or lib.rid_install_finish(state, KEY)


@pytest.fixture
def board():
    return Board()


def test_updates_alternate_between_the_slots(board):
    for version, slot in [(2, 1), (2, 0), (5, 1)]:
        assert board.install(board.next_image(version)) == OK
        assert (board.boot(), board.slot) == (version, slot)


@pytest.mark.parametrize(
    ("fields", "status"),
    [
        ({"version": 0}, lib.RID_UPDATE_DOWNGRADE),
        ({"board": b"other"}, lib.RID_UPDATE_WRONG_BOARD),
        ({"sensor": b"sensor2"}, lib.RID_UPDATE_WRONG_SENSOR),
        ({"slot": 0}, lib.RID_UPDATE_MALFORMED),
        ({"format": 2}, lib.RID_UPDATE_MALFORMED),
        ({"size": lib.LAYOUT_SLOT_BYTES + 1}, lib.RID_UPDATE_MALFORMED),
    ],
)
def test_a_refused_offer_changes_nothing(board, fields, status):
    before = bytes(board.cells)
    assert board.install(altered(board.next_image(2), **fields)) == status
    assert board.cells == before


def test_only_what_the_owner_vouched_for_ever_starts(board):
    image = board.next_image(2)
    other = Image(altered(board.next_image(3), version=2).data)
    assert board.install(image, image.offer(bytes(32))) == lib.RID_UPDATE_NOT_VOUCHED
    assert board.install(other, image.offer(KEY)) == lib.RID_UPDATE_NOT_VOUCHED
    assert board.boot() == 1


def test_an_old_image_cannot_hide_behind_a_new_header(board):
    old = board.next_image(0)
    header_size = ffi.sizeof("rid_image_header")
    offer = board.next_image(2).data[:header_size] + old.offer(KEY)[header_size:]
    assert board.install(old, offer) == lib.RID_UPDATE_MALFORMED
    assert board.boot() == 1


def test_a_short_or_long_transfer_is_refused(board):
    image = board.next_image(2)
    for data in image.data[:-1], image.data + b"x":
        assert board.install(Image(data), image.offer(KEY)) == lib.RID_UPDATE_OUT_OF_ORDER
    assert board.boot() == 1


def test_an_image_that_never_confirms_is_given_up_for_good(board):
    board.install(board.next_image(2))
    assert [board.boot(starts=False) for _ in range(lib.RID_SLOT_TRIES)] == [2] * lib.RID_SLOT_TRIES
    assert [board.boot(), board.boot()] == [1, 1]
    assert board.install(board.next_image(3)) == OK
    assert board.boot() == 3


def test_an_image_that_decays_gives_way_to_the_other(board):
    board.install(board.next_image(2))
    board.boot()
    board.cells[lib.rid_slot_offset(1) + 5000] ^= 1
    assert board.boot() == 1


def test_a_bad_block_fails_the_update_but_not_the_device(board):
    erase = board.flash.erase

    @ffi.callback("bool(void *, uint32_t)")
    def leave_a_bit(context, offset):
        erase(context, offset)
        board.cells[lib.rid_slot_offset(1) + 5000] = 0xFE
        return True

    board.flash.erase = leave_a_bit
    assert board.install(board.next_image(2)) == lib.RID_UPDATE_FLASH_FAULT
    assert board.boot() == 1


@pytest.mark.parametrize("earlier", [(), (2,), (2, 3)], ids=["factory", "second", "third"])
def test_a_cut_in_any_operation_leaves_the_old_or_the_new(board, earlier, record_property):
    for version in earlier:
        board.install(board.next_image(version))
        board.boot()
    old, slot, image, before = board.boot(), board.slot, board.next_image(9), bytes(board.cells)

    def update(cut_at, seed):
        board.cells[:], board.slot = before, slot
        board.power_up(cut_at, seed)
        acknowledged = board.install(image) == OK
        board.boot()
        return acknowledged

    update(0, 0)
    operations, seeds = board.nor.operations, range(10)
    for cut_at in range(1, operations + 1):
        for seed in seeds:
            acknowledged = update(cut_at, seed)
            board.power_up()
            version = board.boot()
            assert version == 9 or (version == old and not acknowledged)
            assert board.boot() == version
            assert board.install(board.next_image(10)) == OK
            assert board.boot() == 10
    record_property("power cuts", operations * len(seeds))
