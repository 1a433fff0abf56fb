"""Splits a record into paragraphs, list items and code blocks, and its prose into sentences."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile
from typing import Literal

from council.adrs.headings import DECISION, heading_key
from council.adrs.markup import plain
from council.model.text import word_overlap

Part = Literal["decision", "context", "alternative", "other"]

_LONGEST_LINE = 2_000
_HEADING = re.compile(r" {0,3}(#{1,6}|={1,6}) +(\S.*)")
_UNDERLINE = re.compile(r"([=\-~^*#+])\1{2,}$")
_FENCE = re.compile(r"[ \t>]*(?:[-*+] +)?(`{3,}(?!.*`)|~{3,})")
_ASCIIDOC_FENCE = re.compile(r"(-{4,}|\.{4,})$")
_BOLD_LINE = re.compile(r"(?:\*\*|__)([^*_]{3,80})(?:\*\*|__):?$")
_BOLD_LEVEL = 9
_ITEM = re.compile(r"\s*(?:[-*+] |\d{1,3}[.)] |\|)")
_ALTERNATIVES = re.compile(
    r"alternati|\bconsidered\b|\breject|\bdiscarded|pros (?:and|&) cons|prior art|not chosen"
    r"|^(?:\w+ )?options$|^(?:option|approach) \w{1,2}\b|^op[cçzt]\w+ (?:consid|envis)|optionen"
    r"|候補|备选|選択肢"
)
_CONTEXT = re.compile(
    r"^(?:[ck]onte[xs]t|background|problem|motivation|history|change ?log|issue|hintergrund|背景)"
    r"|^(?:the )?(?:current|existing|previous|old|before)\b|status quo"
)
_MARKED_CHOSEN = re.compile(r"(?<!not )\b(?:chosen|selected|preferred|recommended|adopted)\b")
_CHOICE = re.compile(r"(?i)(?:chosen|selected|preferred) (?:option|approach)\W+(.{1,200})")
_OUTCOME = re.compile(r"(?i)\n[#=]+ decision(?: outcome)? *\n")
_LEADING_NUMBER = re.compile(r"\W*(\d{1,2}|[a-f])(?:[.):]| [-\u2013\u2014]|\W*$)")
_OPTION_NUMBER = re.compile(r"(?i)\b(?:option|approach|alternative) #?(\d{1,2}|[a-f])\b")
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)\s+(?=[^a-z])|(?<=。)")
_LIST_MARKER = re.compile(r"^[\s>]*(?:[-*+] +|\d{1,3}[.)] +)?")
RULE_WORDS = re.compile(
    r"(?i)\b(?:must|shall|never|always|only|do not|don't|may not|should|chosen option"
    r"|we(?: will|'ll| have)? (?:decided?|choose|chose|adopt|use|propose)|we will"
    r"|doit|devons|muss|debe|deve)\b"
)
_NOT_A_RULE = re.compile(
    r"(?i)\||\[[^\]]*\]:|!\[|<|(?:good|bad|neutral), because|[\w -]{1,20}: \S*$"
)
_SHORT_INTRODUCTION = 40  # characters


@dataclass
class Passage:
    line: int
    heading: str
    part: Part
    is_code: bool
    rows: list[str]

    @property
    def text(self) -> str:
        return "\n".join(self.rows)

    @property
    def is_heading(self) -> bool:
        return self.rows == [self.heading]


def passages_of(path: str, text: str) -> list[Passage]:
    rows = [row[:_LONGEST_LINE].rstrip() for row in text.split("\n")]
    choice = _choice(text)
    passages: list[Passage] = []
    sections: list[tuple[int, str, Part]] = [(0, "", "other")]
    current: Passage | None = None
    for number, row, level, is_code in _marked_rows(rows, path.endswith((".adoc", ".asciidoc"))):
        if level:
            sections = [each for each in sections if each[0] < level]
            is_title = len(sections) == 1 and level == 1 and len(row.split()) > 3
            part = "other" if is_title else _part(row, sections[-1][2], choice)
            sections.append((level, row, part))
        if not (row or is_code):
            current = None
            continue
        starts_item = not is_code and _ITEM.match(row)
        if level or starts_item or not current or current.is_code != is_code:
            current = Passage(number, *sections[-1][1:], is_code, [])
            passages.append(current)
        current.rows.append(row)
        if level:
            current = None
    return passages


def _marked_rows(rows: list[str], asciidoc: bool) -> Iterator[tuple[int, str, int, bool]]:
    """Each row's number, its text, its level if it is a heading, and whether it is code."""
    fence = ""
    underlines: list[str] = []  # in the order first seen, which gives their levels
    for number, (row, below) in enumerate(zip(rows, [*rows[1:], ""], strict=True), 1):
        if fence:
            closes = row.strip(" \t>").startswith(fence)
            fence = "" if closes else fence
            yield number, "" if closes else row, 0, not closes
        elif opened := _FENCE.match(row) or (asciidoc and _ASCIIDOC_FENCE.match(row)):
            is_underline = row[0] == "~" and number > 1 and 0 < len(rows[number - 2]) <= len(row)
            fence = "" if is_underline else opened[1]
            yield number, "", 0, False
        elif heading := _HEADING.match(row):
            yield number, heading[2], len(heading[1]), False
        elif not asciidoc and row[:1].isalnum() and ": " not in row and _UNDERLINE.match(below):
            underlines += [below[0]] * (below[0] not in underlines)
            yield number, row, underlines.index(below[0]) + 1, False
        elif bold := _BOLD_LINE.match(row):
            yield number, bold[1], _BOLD_LEVEL, False
        else:
            yield number, "" if _UNDERLINE.match(row) else row, 0, False


def _part(heading: str, parent: Part, choice: str) -> Part:
    key = heading_key(heading)
    is_option = parent == "alternative" or _OPTION_NUMBER.match(key)
    if is_option and _is_chosen(heading, choice):
        return "other"
    if parent == "alternative" or _ALTERNATIVES.search(key):
        return "alternative"
    if DECISION.fullmatch(key):
        return "decision"
    return "context" if _CONTEXT.search(key) else parent


def _choice(text: str) -> str:
    """The words that name the chosen option; failing those, the first that the decision names."""
    if stated := _CHOICE.search(text):
        return stated[1].partition("because")[0]
    outcome = _OUTCOME.search(text)
    named = outcome and _OPTION_NUMBER.search(text, outcome.end(), outcome.end() + 200)
    return named[0] if named else ""


def _is_chosen(heading: str, choice: str) -> bool:
    if _MARKED_CHOSEN.search(heading.lower()):
        return True
    texts = (heading.lower(), choice.lower())
    numbers = [_OPTION_NUMBER.search(each) or _LEADING_NUMBER.match(each) for each in texts]
    if numbers[0] and numbers[1]:
        return numbers[0][1] == numbers[1][1]
    return len(heading.split()) > 1 and word_overlap(heading, choice) > 0.8


def sentences_of(text: str) -> list[str]:
    return _SENTENCE_END.split(" ".join(text.split()))


def statements(passages: list[Passage]) -> Iterator[tuple[Passage, str]]:
    """Each sentence of the prose. One that ends in a colon takes the list that follows it."""
    for number, passage in enumerate(passages):
        for sentence in sentences_of(_words(passage)) if _is_prose(passage) else ():
            if sentence.endswith(":"):
                listed = _introduced(passages[number + 1 : number + 5])
                if not listed and len(sentence) < _SHORT_INTRODUCTION:
                    continue  # it only introduces an example
                sentence = f"{sentence} {listed or '…'}"
            yield passage, sentence


def _is_prose(passage: Passage) -> bool:
    opening = _LIST_MARKER.sub("", passage.rows[0])
    return not (passage.is_code or passage.is_heading or _NOT_A_RULE.match(opening))


def _introduced(following: list[Passage]) -> str:
    def is_item(passage: Passage) -> bool:
        return not passage.is_code and _LIST_MARKER.sub("", passage.text) != passage.text

    return "; ".join(_words(each).rstrip(".;:") for each in takewhile(is_item, following))


def _words(passage: Passage) -> str:
    return plain(_LIST_MARKER.sub("", passage.text))
