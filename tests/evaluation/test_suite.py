import pytest

from ridgeid.errors import RidgeidError
from ridgeid.suite import SuiteTouch, read_suite


def make(folder, *images):
    for image in images:
        (folder / image).parent.mkdir(parents=True, exist_ok=True)
        (folder / image).touch()
    return folder


@pytest.fixture
def suite(tmp_path):
    return make(tmp_path, "enroll/a/0.png", "enroll/a/1.png", "enroll/b/0.png", "probe/a/0.png")


def test_strangers_and_the_table_are_optional(suite):
    read = read_suite(suite)
    assert {name: len(paths) for name, paths in read.enrolments.items()} == {"a": 2, "b": 1}
    assert read.probe == [SuiteTouch(suite / "probe/a/0.png", "a", "a", None)]
    assert read.stranger == []


@pytest.mark.parametrize(
    "table",
    [
        "image,person,degrees\nprobe/a/0.png,ann,-12.5\n",
        "image;person;degrees\nprobe/a/0.png;ann;-12,5\n",
        "image\tperson\tdegrees\nprobe/a/0.png\tann\t-12.5\n",
        "sep=|\nimage|person|degrees\nprobe/a/0.png|ann|\N{MINUS SIGN}12,5\n",
        "Our prints, by image;;\n;;\nimage;person;degrees\nprobe/a/0.png;ann;-12,5\n",
        'image,note,person,degrees\nprobe/a/0.png,"two\nlines",ann,-12.5\n',
        '\ufeffDegrees ,IMAGE,person\r\n\r\n-12.5,"probe\\a\\0.png", ann \r\n,,\r\n',
    ],
)
def test_the_table_gives_people_and_angles(suite, table):
    (suite / "touches.csv").write_bytes(table.encode())
    (touch,) = read_suite(suite).probe
    assert (touch.person, touch.degrees) == ("ann", -12.5)


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (b"file,person\nprobe/a/0.png,ann\n", "no column named image"),
        (b"image,degrees\nprobe/a/0.png,NaN\n", "line 2.*'NaN'"),
        (b"Title\nimage,degrees\nprobe/a/0.png,up\n", "line 3.*'up'"),
        ("image,person\n".encode("utf-16"), "UTF-8"),
    ],
)
def test_an_unreadable_table_is_named(suite, table, message):
    (suite / "touches.csv").write_bytes(table)
    with pytest.raises(RidgeidError, match=f"touches.csv.*{message}"):
        read_suite(suite)


@pytest.mark.parametrize(
    ("image", "message"),
    [("probe/c/0.png", "not in enroll"), ("stranger/b/0.png", "also in enroll")],
)
def test_a_finger_in_the_wrong_role_is_refused(suite, image, message):
    with pytest.raises(RidgeidError, match=message):
        read_suite(make(suite, image))


def test_a_folder_that_is_no_suite_is_refused(tmp_path):
    with pytest.raises(RidgeidError, match="has no folder enroll"):
        read_suite(tmp_path)


def test_rows_that_name_no_image_get_a_warning(suite, caplog):
    (suite / "touches.csv").write_text("image,person\nenroll/a/0.png,ann\n,\n0.png,ann\n")
    read_suite(suite)
    assert "ignored 1 row(s) for images that the suite lacks, such as '0.png'" in caplog.text


def test_a_row_finds_its_image_however_accents_are_encoded(suite):
    make(suite, "stranger/Zoe\u0308/0.png")
    (suite / "touches.csv").write_text("image,degrees\nstranger/Zo\u00eb/0.png,5", "utf-8")
    assert read_suite(suite).stranger[0].degrees == 5
