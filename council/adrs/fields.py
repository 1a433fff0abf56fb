"""A record's labelled values, whether in front matter, a list, a table or a section."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

from council.adrs.headings import CONTEXT, DECISION, heading_key
from council.adrs.markup import plain
from council.adrs.outline import Outline, Section
from council.adrs.status import opens_with_status
from council.adrs.vocabulary import LABELS

_HEADER_SECTIONS = 4
_HEADER_LINES = 80
_LONGEST_LABEL = 40
_SEPARATOR = re.compile(r"::?|\uff1a|=|\t| [-\u2013\u2014] |(?<=\w)(?:\*\*|__)(?= |$)")
_NEXT_FIELD = re.compile(r"(?:<br ?/?>| [|·•] | (?=\*\*[\w ]{2,20}(?::\*\*|\*\*:)))")
# A line of front matter, and then its comment.
_SETTING = re.compile(r"""^((?:"[^"]*"|[^#"]|(?<=\S)#|#(?=\d))*+)#.*""")
# HTML tables and reStructuredText list tables are rewritten as rows of pipes.
_LIST_TABLE = re.compile(r"<tr\b|list-table::")
_ROW_START = re.compile(r"<tr\b[^<>]*>\s*<t[dh]\b[^<>]*>|\n\* - ")
_CELL_START = re.compile(r"</t[dh]>\s*<t[dh]\b[^<>]*>|\n- ")
_TABLE_RULE = re.compile(r"[\s|:=+-]+")
_UNFINISHED = re.compile(r"(?:\S+ ){4}\S*[\w,`)]$|\b(?:is|are|was|were|be|been|partly|partially)$")
_CONTINUES = re.compile(r"[ >]*(?![\w -]{1,24}:)[a-zà-ÿа-я]")
_BADGE = re.compile(r"shields\.io/badge/status-([a-z_%0-9]{1,40})-", re.IGNORECASE)

Fields = dict[str, list[str]]
"""The lines of each label's value, markup and all."""


def fields_of(record: Outline) -> Fields:
    """Finds the first value of each label. A "Status:" line below the header does not count."""
    found: Fields = defaultdict(list)
    for label, lines in _labelled(record):
        if label and not found[label]:
            found[label] = [line for line in lines if plain(line).strip("\"'|:- ")]
    if not found["status"] and any(opens_with_status(plain(x), True) for x in found["stage"][:1]):
        found["status"] = found["stage"]
    return found


@lru_cache(maxsize=512)
def label_of(text: str) -> str | None:
    if len(text := text.strip()) > _LONGEST_LABEL:
        return None
    key = heading_key(text)
    names = (key, *(part.strip(" )") for part in re.split("[(/]", key)[:2]))
    return next((label for label, form in LABELS.items() if any(map(form.fullmatch, names))), None)


def _labelled(record: Outline) -> Iterator[tuple[str | None, list[str]]]:
    yield from _inline([_SETTING.sub(r"\1", line) for line in record.front_matter])
    top = min((section.level for section in record.sections[2:]), default=0)
    argument = _start_of_argument(record)
    header = record.sections[: min(argument, _HEADER_SECTIONS)]
    for section in header[:2]:
        yield from _in_section(section)
    for number, section in enumerate(record.sections):
        if section.level <= top or number < min(argument, 2 * _HEADER_SECTIONS):
            yield label_of(section.heading), _unwrapped(section.lines[:_HEADER_LINES])
            yield from _inline([section.heading])
    for section in header[2:]:
        yield from _in_section(section)
    for section in record.sections:  # MADR 2 keeps these under "Links"
        if heading_key(section.heading) == "links":
            for line in section.lines:
                yield label_of(line.partition("[")[0]), [line]


def _start_of_argument(record: Outline) -> int:
    """Returns the index of the first context or decision section after the title."""
    for number, section in enumerate(record.sections[1:], start=1):
        name = heading_key(section.heading)
        is_title = number == 1 and section.level == 1
        if not is_title and (CONTEXT.fullmatch(name) or DECISION.fullmatch(name)):
            return number
    return len(record.sections)


def _in_section(section: Section) -> Iterator[tuple[str | None, list[str]]]:
    lines = section.lines[:_HEADER_LINES]
    yield from _tabled(lines)
    yield from _inline(_unwrapped(lines))
    for line in _unwrapped(lines):  # a banner: "> Superseded by ADR-9"
        if LABELS["successor"].match(heading_key(line)) and not re.search(r"[:|]\W", line):
            yield "successor", [line]
    for badge in _BADGE.findall("\n".join(lines)):
        yield "status", [badge.replace("%20", " ").replace("_", " ")]


def _unwrapped(lines: list[str]) -> list[str]:
    """Joins a sentence that runs over several lines, so that no line starts in the middle of it."""
    joined: list[str] = []
    for line in lines:
        if joined and _CONTINUES.match(line) and _UNFINISHED.search(joined[-1]):
            joined[-1] += f" {line.lstrip(' >')}"
        else:
            joined.append(line)
    return joined


def _inline(lines: list[str]) -> Iterator[tuple[str | None, list[str]]]:
    for number, line in enumerate(lines):
        for part in _NEXT_FIELD.split(line) if not line.startswith("|") else ():
            label, *rest = _SEPARATOR.split(part.lstrip(" \t:"), maxsplit=1)
            if not (key := label_of(label)):
                continue
            value = rest[0].lstrip(":*_ \t") if rest else ""
            if value:
                yield key, [value]
            elif rest or label.startswith(("*", "_", ".")):
                below = [each for each in lines[number + 1 : number + 3] if each][:1]
                yield key, [each for each in below if not re.search(r":[\s*]|:$", each)]


def _tabled(lines: list[str]) -> Iterator[tuple[str | None, list[str]]]:
    if _LIST_TABLE.search(text := "\n".join(map(str.strip, lines))):
        lines = _CELL_START.sub("|", _ROW_START.sub("\n|", text)).split("\n")
    rows = [
        [cell.strip() for cell in re.split(r"(?<!\\)\|", re.sub(r"^\s*[ahs]?\|", "", line))]
        for line in lines
        if "|" in line and not _TABLE_RULE.fullmatch(line)
    ]
    for row, below in pairwise([*rows, []]):
        labels = [label_of(cell) for cell in row]
        if any(label in ("status", "date", "title") for label in labels[1:]):
            yield from ((label, [cell]) for label, cell in zip(labels, below, strict=False))
        else:  # AsciiDoc may give each cell a line
            yield labels[0], row[1:2] or below[:1]
