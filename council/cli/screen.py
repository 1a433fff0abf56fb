"""Prints results. Every piece of text is made harmless on the way."""

import json
import os
import shutil
import sys
import textwrap
from collections.abc import Iterable, Sequence
from typing import Any

import typer

from council.model.entry import UnreadableEntry
from council.model.text import one_line
from council.render.escape import plain

_WIDEST = 100
_STYLES: dict[str, dict[str, Any]] = {
    "bold": {"bold": True},
    "dim": {"dim": True},
    "good": {"fg": "green", "bold": True},
    "warn": {"fg": "yellow", "bold": True},
    "bad": {"fg": "red", "bold": True},
    "added": {"fg": "green"},
    "removed": {"fg": "red"},
    "id": {"fg": "cyan"},
}
_CODES = {name: typer.style("", reset=False, **style) for name, style in _STYLES.items()}
_RESET = typer.style("")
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
    """A verdict, status or severity in its colour."""
    return word, _TONE_OF.get(word, "bold")


def line(*pieces: Piece, indent: int = 0, err: bool = False) -> None:
    """One line, never wrapped, so that a path or command in it can be copied."""
    typer.echo(
        " " * indent + "".join(_paint(_text(each), _style(each)) for each in pieces),
        err=err,
        color=_colour(),
    )


def paragraph(text: str, style: str = "", indent: int = 0, lead: Piece = "") -> None:
    """Prose, wrapped on a terminal. Following lines hang under the end of `lead`."""
    hang = len(_text(lead))
    rows = [one_line(text)]
    if sys.stdout.isatty():
        width = _width(indent + hang)
        rows = textwrap.wrap(rows[0], width, break_on_hyphens=False, break_long_words=False) or [""]
    for number, row in enumerate(rows):
        line(" " * hang if number else lead, (row, style), indent=indent)


def flow(pieces: Iterable[tuple[str, str]], indent: int = 0) -> None:
    """Like `paragraph`, for prose whose style changes from word to word."""
    row: list[Piece] = []
    used = 0
    for text, style in pieces:
        for word in text.split():
            if row and sys.stdout.isatty() and used + len(word) >= _width(indent):
                line(*row[1:], indent=indent)
                row, used = [], 0
            row += [" ", (word, style)]
            used += len(word) + 1
    line(*row[1:], indent=indent)


def heading(text: str) -> None:
    line()
    line((text, "bold"))


def table(rows: Sequence[Sequence[Piece]], indent: int = 0) -> None:
    """Aligned columns. The last is not padded, so it may be long."""
    cells = [[(_text(cell), _style(cell)) for cell in row] for row in rows]
    widths = [max(len(text) for text, _ in column) for column in zip(*cells, strict=True)]
    printed = [
        " " * indent
        + "  ".join(
            _paint(text, style) + " " * (width - len(text))
            for (text, style), width in zip(row, widths, strict=True)
            if width
        ).rstrip()
        for row in cells
    ]
    if printed:
        typer.echo("\n".join(printed), color=_colour())


def as_json(value: object) -> None:
    print(json.dumps(value, indent=2, default=str))


def warn(text: str) -> None:
    line(("council: ", "warn"), text, err=True)


def warn_of_damage(damage: Iterable[UnreadableEntry]) -> None:
    for each in damage:
        warn(each.notice)


def _width(indent: int) -> int:
    return max(30, min(_WIDEST, shutil.get_terminal_size().columns) - indent - 1)


def _text(piece: Piece) -> str:
    return plain((piece if isinstance(piece, str) else piece[0]).replace("\n", " "))


def _style(piece: Piece) -> str:
    return "" if isinstance(piece, str) else piece[1]


def _paint(text: str, style: str) -> str:
    return f"{_CODES[style]}{text}{_RESET}" if text and style in _CODES else text


def _colour() -> bool | None:
    """None leaves it to whether the stream is a terminal."""
    return False if os.environ.get("NO_COLOR") else None
