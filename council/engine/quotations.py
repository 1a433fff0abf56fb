"""Finds a quotation among numbered lines, however a model dressed it."""

import html
import re
from bisect import bisect_right
from itertools import accumulate

from council.model.evidence import Line

_IGNORED = re.compile("[\\s`'\"\u2018\u2019\u201c\u201d\u201e\u00ab\u00bb\u200b]")
_FENCE = re.compile(r"^[ \t]*(?:(?:```|~~~)[\w+#-]*[ \t]*$|@@ .*)", re.MULTILINE)
_GUTTER = re.compile(
    r"^[ \t`\"']*(?:(?:old |L)?\d+(?: ?[-+|:\u2192]|\t)[ \t]*[-+]?|[-+|>])", re.MULTILINE
)
_GAP = re.compile(r"\[?(?:\.{3}|\u2026)\]?|\n")
_SHORTEST = 3
_LONG_ENOUGH = 20
_KEYWORDS = re.compile(
    r"\b(?:return|pass|else|try|finally|break|continue|end|begin|do|done|then|fi|true|false|"
    r"none|null|nil|self|this|redacted)\b",
    re.IGNORECASE,
)


def bare(text: str) -> str:
    """Removes white space and quote marks, which models add, drop and exchange."""
    return _IGNORED.sub("", text)


def is_empty(quote: str) -> bool:
    return not _readings(quote)


def is_trivial(quote: str, line: str) -> bool:
    """Whether a quotation could be found almost anywhere: a scrap of its line, or a keyword."""
    undressed = _GAP.sub(" ", _GUTTER.sub("", _FENCE.sub("", quote)))
    if not re.search(r"[^\W\d]", _KEYWORDS.sub("", undressed)):
        return True
    return len(bare(undressed)) < min(_LONG_ENOUGH, len(bare(line)) / 2)


def locate(quote: str, lines: list[Line]) -> set[int]:
    """Where the quotation starts, reading the diff as shown, as the new file and as the old."""
    views = [_View(lines, hidden) for hidden in ("", "-", "+")]
    for pieces in _readings(quote):
        if found := {index for view in views for index in view.starts(pieces)}:
            return found
    return set()


def _readings(quote: str) -> list[tuple[str, ...]]:
    """The pieces that must be found in order, from the most literal reading to the loosest."""
    unfenced = _FENCE.sub("", quote)
    unescaped = html.unescape(unfenced.replace("\\n", "\n").replace('\\"', '"'))
    spellings = [quote, unfenced, _GUTTER.sub("", unfenced), unescaped, _GUTTER.sub("", unescaped)]
    whole = [(bare(each),) for each in spellings]
    with_gaps = [tuple(filter(None, map(bare, _GAP.split(each)))) for each in spellings]
    readings = dict.fromkeys([*whole, *with_gaps])
    return [pieces for pieces in readings if any(len(piece) >= _SHORTEST for piece in pieces)]


class _View:
    """The lines without those of one mark, as one string."""

    def __init__(self, lines: list[Line], hidden: str) -> None:
        self._indexes = [index for index, line in enumerate(lines) if line.mark != hidden]
        texts = [bare(lines[index].text) for index in self._indexes]
        self._offsets = [0, *accumulate(map(len, texts))]
        self._text = "".join(texts)

    def starts(self, pieces: tuple[str, ...]) -> list[int]:
        first, *rest = pieces
        end = len(self._text)
        for piece in reversed(rest):
            if (end := self._text.rfind(piece, 0, end)) < 0:
                return []
        matches = re.finditer(re.escape(first), self._text[:end])
        return [self._indexes[bisect_right(self._offsets, each.start()) - 1] for each in matches]
