"""The parts of tools/benchmark that need no real prints."""

import re
import sys
from pathlib import Path

import pytest

from ridgeid import Gallery, enroll
from ridgeid.errors import RidgeidError
from ridgeid.model import Model
from ridgeid.synth import Finger

ROOT = Path(__file__).parents[2]
sys.path.append(str(ROOT / "tools/benchmark"))

import emulated  # noqa: E402
from table import Table  # noqa: E402
from workspace import Workspace  # noqa: E402


def test_a_table_replaces_its_own_figures_and_no_prose():
    page = "### A\n\nHow.\n\n### B\n\n| kept |\n"
    once = Table("A", ["x", "y"], [["old", 1]], "Old note.").put_into(page)
    twice = Table("A", ["x", "y"], [["new", 1234]]).put_into(once)
    assert (
        twice
        == "### A\n\n| x | y |\n| --- | ---: |\n| new | 1,234 |\n\nHow.\n\n### B\n\n| kept |\n"
    )
    with pytest.raises(RidgeidError, match="### C"):
        Table("C", [], []).put_into(page)


def test_the_page_has_a_heading_for_every_table():
    source = "".join(path.read_text() for path in ROOT.glob("tools/benchmark/*.py"))
    headings = re.findall(r"^### (.*)", (ROOT / "docs/benchmarks.md").read_text(), re.MULTILINE)
    assert sorted(re.findall(r'Table\(\s*"(.*?)"', source)) == sorted(headings)


def test_the_trace_accounts_for_a_search_on_the_emulator(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    with Gallery.create(tmp_path / "gallery") as gallery:
        enroll(gallery, {"ann": Finger(0).enrolment()})
        template = gallery.fingers()[0].template
    touch = Finger(0).touch()
    workspace = Workspace(tmp_path, tmp_path, tmp_path, Model.bundled(), trial=True)
    frames = {"touch": [touch], "blank": [touch * 0]}
    search, blank = emulated.trace(workspace, tmp_path / "gallery", frames).values()

    assert search.instructions.total() == pytest.approx(search.counted, rel=0.001)
    assert {piece.source for piece in +search.instructions} > {"extract", "search"}
    assert "search" not in {piece.source for piece in +blank.instructions}
    record_bytes, _, model_bytes, _ = search.reads
    assert record_bytes > len(template) / 2
    assert len(workspace.model.data) / 4 < model_bytes <= len(workspace.model.data) + 64
    assert blank.reads == [0, 0, 0, 0]
    assert 100 < blank.stack_bytes <= search.stack_bytes < 8192
