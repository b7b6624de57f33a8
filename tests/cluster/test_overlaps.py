from pathlib import Path

import pytest

from ridgeid.cluster.overlaps import read_overlaps
from ridgeid.errors import RidgeidError

PROBES = [Path("s/probe/ann 2/00.png"), Path("s/probe/bo/00.png"), Path("s/probe/bo/08-017.png")]
THESIS = """\
\tAlignment (dx, dy, rotation) in HR\t\t\tArea overlap in %
01-000.png :\t0\t3495\t4060\t64256\t99\t4
01-001.png :\t0\t5219\t-35116\t64256\t5\t100
08-017.png\t0\t86
probe/ann 2/00.png\t50\t7
bo/00.png\t100\t12.5
"""


def read(tmp_path, text, encoding="utf-8"):
    (tmp_path / "overlaps.txt").write_bytes(text.encode(encoding))
    return read_overlaps(tmp_path / "overlaps.txt", PROBES, [2, 2, 2]).tolist()


@pytest.mark.parametrize(
    "text",
    [
        THESIS,
        "sep=;\nOverlaps of 2018, from prints.xlsx\n" + THESIS.replace("\t", ";") + "Mean;50;35\n",
        "\ufeff" + THESIS.replace("\n", "\r\n\r\n"),
        THESIS.replace("\t", "   "),
        THESIS.replace("\t", ","),
        THESIS.replace("\t", ";"),
        THESIS.replace("probe/ann 2/00.png", '"C:\\my prints\\probe\\ann 2\\00.png"'),
        THESIS.replace("\t", ";").replace("12.5", "12,5"),
        THESIS.replace("12.5", "12,5"),
        THESIS.replace("86", "86%"),
        THESIS.replace("86", '"8.6E+01"'),
    ],
)
def test_the_thesis_format_is_read_however_it_was_saved(tmp_path, text):
    assert read(tmp_path, text) == [0.5, 0.07, 1, 0.125, 0, 0.86]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("86", "186", "line 4: 186 is not a percentage"),
        ("86", "-1", "line 4: -1 is not a percentage"),
        ("86", "nan", "line 4: nan is not a percentage"),
        ("\t86", "", "line 4: 1 overlaps, but the finger has 2"),
        ("\t100\t12.5", ",100,12,5", "line 6: 3 overlaps"),
        ("08-017.png", "", "no row for 1 of the probes, first .*08-017"),
        ("08-017.png", "other.png", "line 4: other.png is not a probe"),
        ("bo/00.png", "00.png", "line 6: 00.png fits 2 probes"),
        ("bo/00.png", "08-017.png", "line 6: a second row"),
        ("08-017.png", "#", "no row for 1 of the probes"),
    ],
)
def test_a_malformed_file_names_the_line_and_the_fault(tmp_path, old, new, message):
    with pytest.raises(RidgeidError, match=message):
        read(tmp_path, THESIS.replace(old, new))


def test_another_encoding_is_named(tmp_path):
    with pytest.raises(RidgeidError, match="not UTF-8"):
        read(tmp_path, THESIS, "utf-16")
