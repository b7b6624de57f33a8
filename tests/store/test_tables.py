from types import SimpleNamespace

import pytest
from store.bench import finger
from store.samples import model

from ridgeid._native import lib
from ridgeid.errors import RidgeidError
from ridgeid.gallery import Gallery
from ridgeid.tables import (
    CAPACITY,
    FLASH_BYTES,
    Tables,
    check_fit,
    compile_tables,
    open_tables,
    preload,
)


def test_a_full_gallery_fits_in_six_kilobytes_a_finger():
    fingers = [finger(index) for index in range(CAPACITY)]
    image = compile_tables(model(), fingers)
    assert image.count(0xFF, 0, lib.LAYOUT_STORE) == lib.LAYOUT_STORE
    report = Tables(image).report()
    assert report.fingers == report.capacity == CAPACITY >= 2000
    assert report.waiting == 0 and not report.erasing
    assert report.used_bytes <= 6144 * CAPACITY


def test_what_does_not_fit_is_refused():
    with pytest.raises(RidgeidError, match=r"2,049 fingers do not fit.*at most 2,048"):
        compile_tables(model(), [finger(index) for index in range(CAPACITY + 1)])
    with pytest.raises(RidgeidError, match="model of 300,000 bytes"):
        check_fit(SimpleNamespace(data=bytes(300_000)), 1)


def test_preloading_keeps_what_is_there_and_deletions_win(tmp_path):
    flash = tmp_path / "flash"
    flash.write_bytes(compile_tables(model(), [finger(0), finger(1)], [finger(2).id]))
    with Gallery.create(tmp_path / "gallery") as gallery:
        gallery.add([finger(2), finger(3), finger(4, slot=0), finger(5, slot=1)])
        gallery.mark_deleted([finger(1).id])
        preload(flash, gallery)
    with open_tables(flash) as tables:
        assert set(tables.fingers()) == {finger(0, 0), finger(5, 1), finger(3, 2), finger(4, 3)}
        assert tables.deletions() == [finger(2).id, finger(1).id]


def test_truncated_and_foreign_tables_are_refused(tmp_path):
    flash = tmp_path / "flash"
    image = compile_tables(model(), [finger(0)])
    flash.write_bytes(image[:-1])
    with pytest.raises(RidgeidError, match="not the image of a 16 MB flash"), open_tables(flash):
        pass
    foreign = image[: FLASH_BYTES // 2] + b"\xff" * (FLASH_BYTES // 2)
    Tables(small := bytearray(b"\xff") * (4 << 20)).add(finger(0))
    foreign[: len(small)] = small
    flash.write_bytes(foreign)
    with pytest.raises(RidgeidError, match="another version"), open_tables(flash):
        pass
    assert flash.read_bytes() == foreign
