import random
import shutil
import sqlite3
import stat
import zlib
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest

from ridgeid import Gallery, Identifier, Model, RidgeidError, core
from ridgeid._native import ffi
from ridgeid.gallery import Finger


def tamper(path, statement):
    with closing(sqlite3.connect(path)) as db, db:
        db.execute(statement)


def test_only_the_owner_can_read_it(enrolled):
    assert stat.S_IMODE(enrolled.stat().st_mode) == 0o600
    assert list(enrolled.parent.iterdir()) == [enrolled]


def test_a_deletion_erases_the_template_and_wins_over_a_restore(gallery, path):
    ann = gallery.fingers()[0]
    assert ann.template[100:164] in path.read_bytes()
    gallery.delete("ann")
    assert ann.template[100:164] not in path.read_bytes()
    with Gallery(path) as again:
        assert again.add([ann]) == []
        assert (again.names(), again.deletions()) == (["bob", "cyd"], {ann.id})


def test_a_name_is_found_however_its_accents_are_encoded(gallery):
    gallery.add([Finger("Zoe\u0308", gallery.fingers()[0].template)])
    gallery.delete("Zo\u00eb")
    assert gallery.names() == ["ann", "bob", "cyd"]


def test_adding_the_same_id_updates_it(gallery):
    ann = replace(gallery.fingers()[0], slot=162)
    gallery.add([ann])
    assert len(gallery) == 3 and gallery.fingers()[0] == ann


def test_a_failed_transaction_changes_nothing(gallery):
    before = gallery.fingers()
    with pytest.raises(RidgeidError, match="too long"), gallery.transaction():
        gallery.delete("ann")
        gallery.add([Finger("é" * 65, before[0].template)])
    assert gallery.fingers() == before and not gallery.deletions()


def test_lost_or_damaged_postings_are_made_again(gallery, path):
    fingers = gallery.fingers()
    before = gallery.postings(fingers)
    tamper(path, "UPDATE postings SET data = zeroblob(length(data))")
    assert gallery.postings(fingers) == before


@pytest.mark.parametrize("change", ["template = zeroblob(64)", "slot = 7", "id = x'00'"])
def test_a_damaged_finger_is_named_and_can_be_deleted(gallery, path, change):
    tamper(path, f"UPDATE fingers SET {change} WHERE name = 'bob'")
    with pytest.raises(RidgeidError, match="'bob' is damaged"):
        gallery.fingers()
    gallery.delete("bob")
    assert [finger.name for finger in gallery.fingers()] == ["ann", "cyd"]


@pytest.mark.parametrize(
    ("statement", "cause"),
    [
        ("PRAGMA application_id = 0", "not a ridgeid gallery"),
        ("PRAGMA user_version = 99", "format 99"),
        ("UPDATE settings SET value = zeroblob(9) WHERE key = 'model'", "model fails its checksum"),
    ],
)
def test_a_foreign_or_altered_database_is_refused(path, statement, cause):
    tamper(path, statement)
    with pytest.raises(RidgeidError, match=cause), Gallery(path) as gallery:
        gallery.postings([])


@pytest.mark.parametrize("keep", [10, 100, 5000, 16384, -16384, -1])
def test_a_truncated_file_is_refused_and_left_alone(path, keep):
    content = path.read_bytes()[:keep]
    path.write_bytes(content)
    with pytest.raises(RidgeidError, match=r"truncated|not a ridgeid gallery"):
        Gallery.create(path)
    assert path.read_bytes() == content


def test_a_flipped_bit_is_harmless_or_an_error(gallery, path, tmp_path):
    content, expected = path.read_bytes(), gallery.fingers()
    page_edges = [at for at, byte in enumerate(content) if byte and (at + 900) % 16384 < 1020]
    rng, refused = random.Random(0), 0
    for at in rng.sample(page_edges, 150):
        damaged = bytearray(content)
        damaged[at] ^= 1 << rng.randrange(8)
        (tmp_path / "damaged").write_bytes(damaged)
        try:
            with Gallery(tmp_path / "damaged") as opened:
                assert opened.names() and opened.fingers() == expected
                Identifier(opened)
        except RidgeidError:
            refused += 1
    assert refused > 50


def test_fingers_outlive_their_model(run, path, touches, tmp_path):
    """Under the same model with its descriptor's values reversed, every old posting is wrong."""
    data = bytearray(Model.bundled().data)
    model = ffi.from_buffer("rid_model *", data)
    for field in ("output_weights", "output_biases", "output_scales"):
        array = getattr(model.projection, field)
        rows = np.frombuffer(ffi.buffer(array), np.uint8).reshape(len(array), -1)
        rows[:] = rows[::-1].copy()
    model.checksum = zlib.crc32(data[ffi.offsetof("rid_model", "projection") :])
    other = Model(data)
    other.save(tmp_path / "other.model")

    with Gallery(path) as gallery:
        fingers, before = gallery.fingers(), gallery.postings(gallery.fingers())
        run("reindex", "--gallery", path, "--model", tmp_path / "other.model")
        assert (gallery.model.id, gallery.fingers()) == (other.id, fingers)
        fresh = [core.postings(finger.template, other) for finger in fingers]
        assert gallery.postings(fingers) == fresh != before
        assert Identifier(gallery).identify(touches["bob"]).finger == "bob"


def test_only_an_empty_gallery_changes_its_sensor(path, tmp_path):
    with pytest.raises(RidgeidError, match="is for fpc1020, not fpc1011"):
        Gallery.create(path, "fpc1011")
    Gallery.create(tmp_path / "new").close()
    with Gallery.create(tmp_path / "new", "fpc1010") as empty:
        assert empty.sensor.name == "fpc1011"


def test_fingers_outlive_a_model_that_no_longer_opens(path):
    with Gallery(path) as gallery:
        gallery._put_setting("model", Model.bundled().data[:-4])
        fingers = gallery.fingers()
        with pytest.raises(RidgeidError, match="truncated"):
            Identifier(gallery)
    with Gallery.create(path, model=Model.bundled()) as gallery:
        assert (gallery.fingers(), gallery.model.id) == (fingers, Model.bundled().id)


def test_a_leaver_is_known_without_keeping_the_name(gallery, path):
    name = "Zoe\u0308 Unmistakable"
    gallery.add([Finger(name, gallery.fingers()[0].template)])
    gallery.delete(name)
    assert b"Unmistakable" not in path.read_bytes()
    assert gallery.leavers(["ann", "dan", "Zo\u00eb Unmistakable"]) == {"Zo\u00eb Unmistakable"}


def test_a_damaged_index_cannot_make_a_deletion_miss(gallery, path):
    ann, content = gallery.fingers()[0], bytearray(path.read_bytes())
    with closing(sqlite3.connect(path)) as db:
        where = "type = 'index' AND tbl_name = 'fingers'"
        (page,) = db.execute(f"SELECT rootpage FROM sqlite_schema WHERE {where}").fetchone()
    content[content.index(ann.id, (page - 1) * 16384) + 15] ^= 1
    path.write_bytes(content)
    with pytest.raises(RidgeidError, match="damaged"):
        Gallery(path)


def test_a_new_gallery_ignores_the_journal_of_a_removed_one(path, tmp_path):
    with closing(sqlite3.connect(path, isolation_level=None)) as db:
        db.executescript("PRAGMA synchronous = OFF; BEGIN; DELETE FROM fingers")
        shutil.copy(f"{path}-journal", tmp_path / "new.db-journal")  # as a crash leaves it
    with Gallery.create(tmp_path / "new.db") as new:
        assert new.fingers() == []


def test_those_who_make_a_gallery_at_once_share_it(gallery, tmp_path):
    template, names = gallery.fingers()[0].template, list("abcdef")

    def join(name):
        with Gallery.create(tmp_path / "new.db") as new:
            new.add([Finger(name, template)])

    with ThreadPoolExecutor(len(names)) as pool:
        list(pool.map(join, names))
    with Gallery(tmp_path / "new.db") as new:
        assert new.names() == names


@pytest.mark.parametrize("name", [":memory:", "file:door.db", "door?mode=ro"])
def test_any_file_name_is_a_file_name(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    (tmp_path / name).touch(0o644)
    Gallery.create(name, "96x96").close()
    with Gallery(name) as gallery:
        assert gallery.sensor.name == "96x96"
    assert [stat.S_IMODE(file.stat().st_mode) for file in tmp_path.iterdir()] == [0o600]
