"""Prints results, with control characters removed from every piece of text."""

import json
import os
import sys
from collections.abc import Iterable, Mapping, Sequence
from itertools import zip_longest

from rich.cells import cell_len
from rich.console import Console
from rich.segment import Segment, Segments
from rich.style import Style
from rich.text import Text

from council.model.entry import UnreadableEntry
from council.model.text import one_line
from council.render.escape import plain
from council.repo.gaps import HistoryGap

_WIDEST = 100
_NARROWEST = 30
_STYLES = {
    "bold": Style(bold=True),
    "dim": Style(dim=True),
    "good": Style(color="green", bold=True),
    "warn": Style(color="yellow", bold=True),
    "bad": Style(color="red", bold=True),
    "added": Style(color="green"),
    "removed": Style(color="red"),
    "id": Style(color="cyan"),
}
_TONES = {
    "good": "approve keep accepted upheld held good fixed",
    "warn": "revise amend amended proposed major mixed inconclusive contested",
    "bad": "reject undo rejected reversed broken blocker bad",
    "dim": "minor retired superseded unknown",
}
_TONE_OF = {word: tone for tone, words in _TONES.items() for word in words.split()}

Piece = str | tuple[str, str]
"""Text, or text and the name of a style."""


def toned(word: str) -> tuple[str, str]:
    """Pairs a verdict, status or severity with the name of its style."""
    return word, _TONE_OF.get(word, "bold")


def line(*pieces: Piece, indent: int = 0, err: bool = False) -> None:
    """Prints one line. It is never wrapped, so that a path or command in it can be copied."""
    _print([[Segment(" " * indent), *map(_segment, pieces)]], err)


def paragraph(text: str, style: str = "", indent: int = 0, lead: Piece = "") -> None:
    """Prints prose, wrapped on a terminal. Following lines hang under the end of `lead`."""
    flow([(text, style)], indent, lead)


def flow(pieces: Iterable[tuple[str, str]], indent: int = 0, lead: Piece = "") -> None:
    """Prints a paragraph whose style changes from piece to piece."""
    runs = (_segment((one_line(text), style)) for text, style in pieces)
    prose = Text(" ").join(Text(run.text, run.style or "") for run in runs if run.text)
    console, start = _console(), _segment(lead)
    margin = indent + start.cell_length
    width = max(_NARROWEST, min(_WIDEST, console.width) - margin - 1)
    first, *rest = prose.wrap(console, width) if sys.stdout.isatty() else [prose]
    _print(
        [
            [Segment(" " * indent), start, *first.render(console)],
            *([Segment(" " * margin), *row.render(console)] for row in rest),
        ]
    )


def side_by_side(texts: Mapping[str, str], indent: int = 0) -> None:
    """Prints prose in columns under its labels; in a pipe or a narrow terminal, in turn."""
    console = _console()
    width = (min(_WIDEST, console.width) - indent) // len(texts) - 2
    if not sys.stdout.isatty() or width < _NARROWEST:
        for label, text in texts.items():
            paragraph(text, indent=indent, lead=(label.ljust(max(map(len, texts)) + 2), "dim"))
        return
    wrapped = (Text(plain(text)).wrap(console, width) for text in texts.values())
    columns = [[row.plain.rstrip() for row in column] for column in wrapped]
    table([[(label, "dim") for label in texts], *zip_longest(*columns, fillvalue="")], indent)


def heading(text: str) -> None:
    line()
    line((text, "bold"))


def table(rows: Sequence[Sequence[Piece]], indent: int = 0) -> None:
    """Prints aligned columns, without wrapping or cutting any cell.

    Rich's `Table` is not used, because it fits cells to the screen and is slow for long lists.
    """
    cells = [[_segment(cell) for cell in row] for row in rows]
    widths = [max(cell_len(cell.text) for cell in column) for column in zip(*cells, strict=True)]
    _print([_aligned(row, widths, indent) for row in cells])


def as_json(value: object) -> None:
    print(json.dumps(value, indent=2, default=str))


def warn(text: str) -> None:
    line(("council: ", "warn"), text, err=True)


def warn_of_damage(
    damage: Iterable[UnreadableEntry], gap: HistoryGap | None = None, more: Iterable[str] = ()
) -> None:
    """Names the entries, any part of history, and whatever else could not be read."""
    notices = [each.notice for each in damage] + ([gap.notice] if gap else [])
    for text in [*notices, *more]:
        warn(text)


def _aligned(row: list[Segment], widths: list[int], indent: int) -> list[Segment]:
    """Pads the cells to their columns. An empty column takes no room, and no spaces trail."""
    segments, padding = [], indent
    for cell, width in zip(row, widths, strict=True):
        if cell.text:
            segments += [Segment(" " * padding), cell]
            padding = 0
        if width:
            padding += width - cell.cell_length + 2
    return segments


def _segment(piece: Piece) -> Segment:
    """Makes the text harmless. Rich never looks for markup in a segment."""
    text, style = (piece, "") if isinstance(piece, str) else piece
    return Segment(plain(text.replace("\n", " ")), _STYLES.get(style))


def _print(rows: Iterable[list[Segment]], err: bool = False) -> None:
    segments = [segment for row in rows for segment in (*row, Segment.line())]
    _console(err).print(Segments(segments), crop=False)


def _console(err: bool = False) -> Console:
    stream = sys.stderr if err else sys.stdout
    coloured = stream.isatty() and not os.environ.get("NO_COLOR")
    return Console(file=stream, color_system="auto" if coloured else None)
