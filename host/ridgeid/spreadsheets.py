"""Tables as spreadsheets save them and people type them."""

import csv
from collections.abc import Iterator
from pathlib import Path

from ridgeid.errors import RidgeidError

DELIMITERS = ",;\t|"
HEADER_WITHIN = 20  # lines, under titles or Excel's `sep=`
SAVE_AS = "save it as CSV UTF-8"


def read_lines(path: Path) -> list[str]:
    try:
        with path.open(encoding="utf-8-sig") as file:
            return file.readlines()
    except UnicodeDecodeError:
        raise RidgeidError(f"{path} is not UTF-8 text", SAVE_AS) from None


def read_records(path: Path, column: str) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row's line number and cells, under the first row that names `column`.

    Columns are named in lower case, and no cell has spaces around it.
    """
    lines = read_lines(path)
    for start, line in enumerate(lines[:HEADER_WITHIN]):
        delimiter = max(DELIMITERS, key=line.count)
        reader = csv.reader(lines[start:], delimiter=delimiter, skipinitialspace=True)
        rows = ([cell.strip() for cell in row] for row in reader)
        try:
            header = [name.lower() for name in next(rows)]
            if column in header:
                for row in rows:
                    yield start + reader.line_num, dict(zip(header, row, strict=False))
                return
        except csv.Error as error:
            raise RidgeidError(f"{path}, line {start + reader.line_num}: {error}") from None
    raise RidgeidError(f"{path} has no column named {column}", f"{SAVE_AS}, with a header")
