"""Text without its markup, for lists and the search."""

import re
from html import unescape
from textwrap import wrap

import nh3

from council.adrs.markup import plain
from council.model.text import clip, one_line

_LINE_MARKS = re.compile(r"^\s*(?:(?:#{1,6}|>|[-*+]|\[[ xX]\]) +)*(?:(?:```|~~~)\w*$)?")
_WORDS = re.compile(r"""[A-Za-z0-9][A-Za-z0-9 .,;:?!'"()%/-]*+(?<! )""")  # has no Markdown
_LONGEST_PIECE = 2_000  # all that `plain` reads
_SNIPPET_CHARS = 220


def markdown_text(text: str) -> str:
    """The words of some Markdown, on one line."""
    lines = [line if _WORDS.fullmatch(line) else _unmarked(line) for line in text.split("\n")]
    return " ".join(filter(None, lines))


def _unmarked(line: str) -> str:
    bare = _LINE_MARKS.sub("", line, count=1)
    pieces = wrap(bare, _LONGEST_PIECE) if len(bare) > _LONGEST_PIECE else [bare]
    return " ".join(filter(None, map(plain, pieces)))


def html_text(html: str) -> str:
    """The words of some HTML, on one line."""
    return one_line(unescape(nh3.clean(html.replace("<br>", " "), tags=set())))


def snippet(text: str) -> str:
    """The start of a text. It ends with a whole word, unless its script has no spaces."""
    if len(line := one_line(text)) <= _SNIPPET_CHARS:
        return line
    words = line[:_SNIPPET_CHARS].rpartition(" ")[0].rstrip(" ,;:.-")
    return f"{words}…" if len(words) > _SNIPPET_CHARS // 4 else clip(line, _SNIPPET_CHARS)
