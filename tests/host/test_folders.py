import pytest

from ridgeid.errors import RidgeidError
from ridgeid.folders import find_fingers, find_images

STRAYS = ["Thumbs.db", "notes.txt", ".hidden.png", "._1.png", "firmware.bin", ".git/1.png"]


def make(folder, names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()


def found(folder):
    return {name: [path.name for path in paths] for name, paths in find_fingers(folder).items()}


def test_a_folder_for_each_finger(tmp_path, caplog):
    make(tmp_path, ["Zoë left/2.PNG", "Zoë left/1.bmp", "王_1/monday/a.tif", "logo.png", *STRAYS])
    make(tmp_path, [f"Zoë left/{name}" for name in STRAYS] + ["__MACOSX/Zoë left/._1.bmp"])
    assert found(tmp_path) == {"Zoë left": ["1.bmp", "2.PNG"], "王_1": ["a.tif"]}
    assert "logo.png" in caplog.text


def test_flat_names_split_at_their_last_underscore(tmp_path):
    make(tmp_path, ["101_1.tif", "101_2.tif", "ann_left_1.png", *STRAYS])
    assert found(tmp_path) == {"101": ["101_1.tif", "101_2.tif"], "ann_left": ["ann_left_1.png"]}


def test_one_fingers_touches_are_not_taken_for_many_fingers(tmp_path):
    make(tmp_path, ["1.png", "2.png"])
    with pytest.raises(RidgeidError, match="no fingers"):
        find_fingers(tmp_path)


def test_a_bin_file_counts_if_it_has_a_frames_size(tmp_path):
    make(tmp_path, STRAYS)
    (tmp_path / "dump.bin").write_bytes(bytes(192 * 192))
    assert find_images([tmp_path]) == [tmp_path / "dump.bin"]


def test_a_link_back_to_a_parent_is_followed_once(tmp_path):
    make(tmp_path, ["a/1.png"])
    (tmp_path / "a/loop").symlink_to(tmp_path)
    assert find_images([tmp_path]) == [tmp_path / "a/1.png"]


def test_an_empty_folder_is_an_error(tmp_path):
    make(tmp_path, STRAYS)
    with pytest.raises(RidgeidError, match="no images"):
        find_images([tmp_path])


def test_a_whole_suite_is_not_taken_for_two_fingers(tmp_path):
    make(tmp_path, ["enroll/a/1.png", "enroll/b/1.png", "probe/a/1.png"])
    with pytest.raises(RidgeidError, match=r"whole suite.*enroll"):
        find_fingers(tmp_path)


def test_subfolders_that_become_one_finger_get_a_warning(tmp_path, caplog):
    make(tmp_path, ["cyd/monday/1.png", "cyd/monday/2.png"])
    find_fingers(tmp_path)
    assert not caplog.text
    make(tmp_path, ["sales/ann/1.png", "sales/bob/1.png"])
    assert found(tmp_path)["sales"] == ["1.png", "1.png"]
    assert "1 folder(s), such as 'sales'" in caplog.text


def test_a_person_without_images_is_not_dropped_in_silence(tmp_path, caplog):
    make(tmp_path, ["ann/1.png", "bob/1.wsq"])
    assert found(tmp_path) == {"ann": ["1.png"]}
    assert "no images, such as 'bob'" in caplog.text


def test_data_sets_that_become_one_finger_each_get_a_warning(tmp_path, caplog):
    make(tmp_path, ["ann/IMG_1.png", "ann/IMG_2.png", "ann/left_1.png", "ann/3.png", "ann/4.png"])
    find_fingers(tmp_path)
    assert not caplog.text
    make(tmp_path, [f"db1/{finger}_{n}.tif" for finger in (101, 102) for n in (1, 2)])
    find_fingers(tmp_path)
    assert "1 folder(s), such as 'db1'" in caplog.text
