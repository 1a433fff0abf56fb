"""Finds the secrets in a table's column whose heading is a credential's name."""

import re
from collections.abc import Iterator

from council.privacy.secrets.names import Holds, what_it_holds
from council.privacy.secrets.spans import Span, rows_of
from council.privacy.secrets.values import stands_out

_SEPARATOR = re.compile(r"[|,;\t]")
_HEADINGS = re.compile(r"""[A-Za-z_ "*|,;\t-]{5,300}+""")
_MAY_BE_HEADINGS = re.compile(r"""\n[A-Za-z_ "*-]*+[|,;\t][A-Za-z_ "*|,;\t-]*+[^\S\n]*+\n""")
_PADDING = " \"'`*"


def table_secrets(text: str) -> Iterator[Span]:
    """A table, in Markdown or as CSV, ends at the first row with another number of cells."""
    if not _MAY_BE_HEADINGS.search(f"\n{text}"):
        return
    columns: list[Holds | None] = []
    separator = ""
    for start, row in rows_of(text):
        if columns and row.count(separator) == len(columns) - 1:
            yield from _secret_cells(start, row.split(separator), columns)
        elif _HEADINGS.fullmatch(row) and (found := _SEPARATOR.search(row)):
            separator = found[0]
            columns = [what_it_holds(heading) for heading in row.split(separator)]
        else:
            columns = []


def _secret_cells(start: int, cells: list[str], columns: list[Holds | None]) -> Iterator[Span]:
    for cell, holds in zip(cells, columns, strict=True):
        value = cell.strip(_PADDING)
        if holds in (Holds.PASSWORD, Holds.KEY) and stands_out(value, holds):
            first = start + cell.index(value)
            yield first, first + len(value), ""
        start += len(cell) + 1
