"""What commands print. Users' text never reaches a terminal as control codes."""

import json
import unicodedata
from collections.abc import Mapping

import click

UNPRINTABLE = {"Cc", "Cs", "Zl", "Zp"}  # controls, undecodable bytes, line breaks


def printable(text: str) -> str:
    """One line, with anything that a terminal would obey written as an escape."""
    if text.isprintable():
        return text
    return "".join(ascii(c)[1:-1] if unicodedata.category(c) in UNPRINTABLE else c for c in text)


def emit(record: Mapping[str, object], text: str, as_json: bool) -> None:
    """One result on standard output: the record for --json, else the line of text."""
    click.echo(json.dumps(record) if as_json else printable(text))


def warn(text: str) -> None:
    """One line on standard error."""
    click.echo(printable(text), err=True)
