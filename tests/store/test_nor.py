import pytest

from ridgeid._native import ffi, lib

PAGE, SECTOR = lib.RID_FLASH_PAGE, lib.RID_FLASH_SECTOR


class Chip:
    def __init__(self, fill=0xFF, cut_at=0, seed=0):
        self.cells = bytearray([fill]) * 2 * SECTOR
        self.nor = ffi.new("rid_nor *")
        lib.rid_nor_init(self.nor, ffi.from_buffer("uint8_t[]", self.cells), len(self.cells))
        self.nor.cut_at, self.nor.seed = cut_at, seed
        self.flash = ffi.addressof(self.nor, "flash")

    def program(self, offset, data):
        return self.flash.program(self.nor, offset, data, len(data))

    def erase(self, offset):
        return self.flash.erase(self.nor, offset)


def test_programming_only_clears_bits_and_erasing_sets_one_sector():
    chip = Chip()
    for offset in (5, SECTOR):
        assert chip.program(offset, b"\x3c") and chip.program(offset, b"\x0f")
    assert chip.cells[5] == 0x0C
    assert chip.erase(0)
    assert (chip.cells[5], chip.cells[SECTOR]) == (0xFF, 0x0C)


@pytest.mark.parametrize("offset, size", [(PAGE - 1, 2), (0, PAGE + 1), (0, 0), (2 * SECTOR, 1)])
def test_a_program_outside_one_page_is_refused(offset, size):
    chip = Chip()
    assert not chip.program(offset, bytes(size))
    assert chip.nor.violations == 1 and set(chip.cells) == {0xFF}


def test_an_unaligned_erase_and_a_program_from_the_flash_are_refused():
    chip = Chip(fill=0)
    assert not chip.erase(PAGE)
    assert not chip.flash.program(chip.nor, 0, chip.nor.cells + PAGE, 4)
    assert chip.nor.violations == 2


def test_a_write_spans_pages_and_is_read_back():
    chip, data = Chip(), bytes(range(200)) * 3
    assert lib.rid_flash_write(chip.flash, 250, data, len(data))
    assert chip.cells[250:850] == data and chip.nor.operations == 4
    assert not lib.rid_flash_write(chip.flash, 250, b"\x01", 1)


@pytest.mark.parametrize("erasing", [False, True])
def test_a_cut_leaves_cells_half_done_and_stops_everything(erasing):
    old, new = (0x0F, 0xFF) if erasing else (0xFF, 0x0F)
    outcomes = []
    for seed in range(40):
        chip = Chip(fill=old, cut_at=1, seed=seed)
        assert not (chip.erase(0) if erasing else chip.program(0, bytes([new]) * PAGE))
        assert not chip.program(SECTOR, b"\0") and not chip.erase(SECTOR)
        assert set(chip.cells[SECTOR:]) == {old}
        assert all(cell & 0x0F == 0x0F for cell in chip.cells[:PAGE])
        outcomes.append(set(chip.cells[:PAGE]))
    assert {old} in outcomes and {new} in outcomes
    assert any(len(values) > 8 for values in outcomes)
