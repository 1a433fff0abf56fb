"""The last line of an exported file: the decision it copies, and a digest that shows edits."""

import re
from dataclasses import dataclass
from urllib.parse import quote, unquote

from council.model.base import digest

_MARK = re.compile(r"^<!-- council export: (\S+) ([0-9a-f]{12}) -->[ \t\r]*$", re.MULTILINE)


@dataclass(frozen=True)
class Mark:
    decision: str
    fingerprint: str
    edited: bool


def with_mark(text: str, decision: str) -> str:
    name = quote(decision).replace("--", "-%2D")  # two dashes may not appear in a comment
    return f"{text}\n\n<!-- council export: {name} {_fingerprint(text)} -->\n"


def read_mark(text: str) -> Mark | None:
    if not (marks := list(_MARK.finditer(text))):
        return None
    last = marks[-1]
    rest = text[: last.start()] + text[last.end() :]
    return Mark(unquote(last[1]), last[2], edited=_fingerprint(rest) != last[2])


def _fingerprint(text: str) -> str:
    """Line endings and wrapping are not edits."""
    return digest(text.split())[:12]
