"""A table of results, in Markdown."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from ridgeid.errors import RidgeidError


@dataclass(frozen=True)
class Table:
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[object]]
    note: str = ""

    def __str__(self) -> str:
        rule = ["---", *["---:"] * (len(self.columns) - 1)]
        lines = [f"| {' | '.join(map(_cell, row))} |\n" for row in [self.columns, rule, *self.rows]]
        note = f"\n*{self.note}*\n" if self.note else ""
        return f"### {self.title}\n\n{''.join(lines)}{note}"

    def put_into(self, page: str) -> str:
        """The page, with this in place of the table and note that follow its heading."""
        old = rf"^### {re.escape(self.title)}\n(\n(\|.*\n)+)?(\n\*[^*\n]+\*\n)?"
        page, found = re.subn(old, lambda _: str(self), page, flags=re.MULTILINE)
        if found != 1:
            raise RidgeidError(f"the page needs one heading '### {self.title}', and has {found}")
        return page


def _cell(value: object) -> str:
    return f"{value:,}" if isinstance(value, int) else str(value)
