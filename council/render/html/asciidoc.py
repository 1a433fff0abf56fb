"""Rewrites the AsciiDoc that decision records use as Markdown. The rest stays as it is written."""

import re
from collections.abc import Iterator
from itertools import takewhile

_VERBATIM = re.compile(r"-{4,}|\.{4,}|\+{4,}")
_COMMENT_BLOCK = re.compile(r"/{4,}")
_UNSHOWN = re.compile(r"//.*|\[[^\[\]]*\]|\[\[.*\]\]|(?:ifn?def|endif)::.*|\+|--|[=*_]{4,}|<<<")
_ATTRIBUTE = re.compile(r":(!?[\w-]+!?):(?: +(.*))?")
_SHOWN_ATTRIBUTES = ("status", "date", "revdate", "author", "authors", "deciders")
_HEADING = re.compile(r"(={1,6}) +(\S.*)")
_ITEM = re.compile(r" *(\*{1,5}|\.{1,5}|-|\d+\.) +(\S.*)")
_CAPTION = re.compile(r"\.([^\s.].*)")
_TERM = re.compile(r"([^\s:][^:]*)::(?: +(.*))?")
_ADMONITION = re.compile(r"(NOTE|TIP|IMPORTANT|WARNING|CAUTION): +(.*)")
_COLUMNS = re.compile(r'cols="?(?:(\d{1,2})\*|([^"\]]*,[^"\]]*))')
_CODE_SPAN = re.compile(r"(`[^`]+`)")
_INLINE = (
    (re.compile(r"\bimage::?([^\s\[\]]{1,300})\[([^\[\],]*)[^\[\]]*\]"), r"![\2](\1)"),
    (re.compile(r"\b(?:link:|xref:|(?=https?://))([^\s\[\]]{1,300})\[\]"), r"[\1](\1)"),
    (re.compile(r"\b(?:link:|xref:|(?=https?://))([^\s\[\]]{1,300})\[([^\[\]]+)\]"), r"[\2](\1)"),
    (re.compile(r"(?<!\S)(https?://[^\s\[\]<>]*[\w/])"), r"<\1>"),
    (re.compile(r"<<(?:[^<>,]*, *)?([^<>,]+)>>"), r"\1"),
    (re.compile(r"(?<![\w*])\*([^\s*](?:[^*]*[^\s*])?)\*(?![\w*])"), r"**\1**"),
    (re.compile(r"<(?!https?://)"), "&lt;"),
    (re.compile(r" \+$"), "<br>"),
)


def as_markdown(text: str) -> str:
    return "\n".join(_converted(line.rstrip() for line in text.split("\n")))


def _converted(lines: Iterator[str]) -> Iterator[str]:
    markers: list[str] = []  # of the lists that are open, the outermost first
    previous = ""
    for line in lines:
        if fence := _VERBATIM.fullmatch(line) or re.match("```", line):
            indent = "    " * len(markers) if previous else ""  # it continues an item
            code = ["~" * 12, *takewhile(fence[0].__ne__, lines), "~" * 12]
            yield from (indent + each for each in code)
        elif _COMMENT_BLOCK.fullmatch(line):
            list(takewhile(line.__ne__, lines))
        elif line.startswith("|==="):
            yield from _table(list(takewhile(line.__ne__, lines)), previous)
        elif item := _ITEM.fullmatch(line):
            marker = "." if item[1][0].isdigit() else item[1]
            markers = [*takewhile(marker.__ne__, markers), marker]
            bullet = "1.  " if marker[0] == "." else "-   "
            yield "    " * (len(markers) - 1) + bullet + _inline(item[2].replace("[*]", "[x]"))
        else:
            markers = markers if previous or not line else []
            yield _line(line)
        previous = line


def _line(line: str) -> str:
    if _UNSHOWN.fullmatch(line):
        return ""
    if found := _ATTRIBUTE.fullmatch(line):
        shown = found[1].lower() in _SHOWN_ATTRIBUTES
        return f"\n**{found[1].capitalize()}:** {_inline(found[2] or '')}\n" if shown else ""
    if found := _HEADING.fullmatch(line):
        return f"{'#' * len(found[1])} {_inline(found[2])}"
    if found := _CAPTION.fullmatch(line):
        return f"\n**{_inline(found[1])}**\n"
    if found := _ADMONITION.fullmatch(line):
        return f"> **{found[1].capitalize()}:** {_inline(found[2])}"
    if found := _TERM.fullmatch(line):
        return f"\n**{_inline(found[1])}:** {_inline(found[2] or '')}"
    return "\n***\n" if line == "'''" else _inline(line)


def _table(lines: list[str], attributes: str) -> list[str]:
    """The first row is the head. Without `cols`, its line says how many columns there are."""
    columns = next((line.count("|") for line in lines if "|" in line), 1)
    if declared := _COLUMNS.search(attributes):
        columns = max(1, int(declared[1])) if declared[1] else declared[2].count(",") + 1
    cells = [_inline(each.strip()) for each in re.split(r"(?<!\\)\|", " ".join(lines))[1:]]
    rows = [cells[start : start + columns] for start in range(0, len(cells), columns)]
    rows.insert(1, ["---"] * columns)
    return ["", *(f"| {' | '.join(row)} |" for row in rows), ""] if cells else []


def _inline(text: str) -> str:
    pieces = _CODE_SPAN.split(text)
    for pattern, replacement in _INLINE:
        pieces[::2] = [pattern.sub(replacement, each) for each in pieces[::2]]
    pieces[1::2] = [re.sub(r"^`\+(.+)\+`$", r"`\1`", each) for each in pieces[1::2]]
    return "".join(pieces)
