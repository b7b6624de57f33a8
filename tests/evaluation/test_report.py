import numpy as np
from browser import open_report

from ridgeid.report import Report

HOSTILE = """<img src=x onerror="document.title='run'"> & {{ 1 + 1 }} é"""


def test_every_block_shows_and_text_stays_text(tmp_path):
    report = Report(HOSTILE, "undecodable \udcff")
    report.heading(HOSTILE)
    report.text(HOSTILE)
    report.facts({HOSTILE: HOSTILE})
    report.table([HOSTILE, "n"], [[HOSTILE, 3]], HOSTILE)
    with report.plot(HOSTILE) as axes:
        axes.semilogx([1, 100], [1, 2], label="a line")
    report.picture(np.zeros((8, 8, 3), np.uint8), "a picture")
    report.save(tmp_path / "report.html")

    page = open_report(tmp_path / "report.html")
    assert page.title == HOSTILE
    assert page.text.count(HOSTILE) == 9
    assert r"undecodable \udcff" in page.text
    assert page.facts == {HOSTILE: HOSTILE}
    assert page.tables == [[[HOSTILE, "n"], [HOSTILE, "3"]]]
    assert page.images == [HOSTILE, "a picture"]
