"""Shares a number of tokens among snippets of code, and makes one item of each file's."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cache
from itertools import takewhile
from typing import NamedTuple

from council.evidence.context import EvidenceContext
from council.model.evidence import GAP, Evidence, Line, LineSpan, numbered, spans_of, split_lines
from council.model.text import CHARS_PER_TOKEN
from council.source.kinds import role
from council.source.navigator import Navigator
from council.source.syntax import Definition, SourceFile, Use

_KINDS = {"docs": "docs", "changelog": "docs", "test": "test"}
_WIDEST_LINE = 220
_GUTTER_CHARS = 8
_ITEM_CHARS = 120
_ESSENTIAL = 2  # snippets of this rank and better are needed at their shortest
_OPTIONAL_SHARE = 0.25  # of the tokens, for everything else
_RANKS_A_SIZE = 3  # growing by one size is worth as much as starting a snippet this much lower
_REASONS = 6
_SHORT = 5  # lines of a definition that is shown whole at once
_MEDIUM = 16
_LONG = 45
_COMMENT = 5
_IS_COMMENT = re.compile(r"\s*(?://|/?\*|#[ \[])")


class Snippet(NamedTuple):
    path: str
    why: str
    rank: int  # 0 is the most important
    sizes: list[list[LineSpan]]  # the ways to show it, from the shortest


def definition_snippet(navigator: Navigator, definition: Definition, rank: int) -> Snippet:
    """Shows a definition by its signature, or with its comment and more or less of its code."""
    first, last, code = definition.first, definition.last, definition.code
    owner = None if definition.scope else navigator.type_around(definition)
    heading = [(owner.line, owner.line)] if owner else []
    signature_end = min(definition.body, definition.line + _SHORT)
    sizes = [
        [*heading, (first, last) if last - first < _SHORT else (definition.line, signature_end)]
    ]
    if not definition.is_variable:
        above = _comment_start(navigator.file(definition.path), first)
        opening = [*heading, (above, min(last, definition.body + 1))]
        lengths = (_MEDIUM, _LONG) if definition.kind == "function" else (_MEDIUM,)
        if definition.kind != "type" or last - code < 2 * _MEDIUM:
            sizes += [[*opening, (code, min(last, code + length))] for length in lengths]
    return Snippet(definition.path, f"defines {definition.name}", rank, sizes)


def _comment_start(file: SourceFile | None, line: int) -> int:
    """Where a short comment above this line starts, since it may state what callers must do."""
    above = file.rows[max(0, line - 2 - _COMMENT) : line - 1] if file else []
    length = len(list(takewhile(_IS_COMMENT.match, reversed(above))))
    return line - length if length <= _COMMENT else line


def caller_snippet(navigator: Navigator, use: Use, rank: int) -> Snippet:
    """Shows a use under the name of its function, with more around it if there is room."""
    file = navigator.file(use.path)
    caller = file.enclosing(use.line) if file else None
    first, last = (caller.first, caller.last) if caller else (1, use.line + 4)
    heading = [(caller.line, caller.line)] if caller else []
    sizes = [
        [*heading, (max(first, use.line - above), min(last, use.line + below))]
        for above, below in ((0, 1), (4, 5))
    ]
    return Snippet(use.path, f"uses {use.name}", rank, sizes)


def snippet_items(
    context: EvidenceContext, snippets: list[Snippet], shown: Mapping[str, set[int]], tokens: int
) -> list[Evidence]:
    """Makes the items. The important snippets all get their shortest form first."""
    steps = [
        (snippet.rank + _RANKS_A_SIZE * size, snippet, spans)
        for snippet in snippets
        for size, spans in enumerate(snippet.sizes)
    ]
    rows_in = cache(lambda path: split_lines(context.text_of(path)))
    chosen: dict[str, set[int]] = {}
    reasons: dict[str, dict[str, None]] = defaultdict(dict)
    # Characters left, by whether a step is essential. Neither kind can crowd out the other.
    total = tokens * CHARS_PER_TOKEN
    room = {True: total * (1 - _OPTIONAL_SHARE), False: total * _OPTIONAL_SHARE}
    for rank, snippet, spans in sorted(steps, key=lambda step: step[0]):
        path, rows = snippet.path, rows_in(snippet.path)
        lines = {n for first, last in spans for n in range(first, min(last, len(rows)) + 1)}
        lines -= shown.get(path, set()) | chosen.get(path, set())
        cost = sum(min(len(rows[n - 1]), _WIDEST_LINE) + _GUTTER_CHARS for n in lines)
        cost += 0 if path in chosen else _ITEM_CHARS + len(path)
        cost += 0 if snippet.why in reasons[path] else len(snippet.why)
        if lines and cost <= room[rank <= _ESSENTIAL]:
            room[rank <= _ESSENTIAL] -= cost
            chosen.setdefault(path, set()).update(lines)
            reasons[path][snippet.why] = None
    return [lines_item(context, x, lines, _joined(reasons[x])) for x, lines in chosen.items()]


def lines_item(context: EvidenceContext, path: str, lines: Iterable[int], why: str) -> Evidence:
    """Shows some lines of a file. It is redacted whole, as half a secret is not recognised."""
    blob = context.files[path].blob
    rows = split_lines(context.redact(context.text(blob), path))
    spans = spans_of(number for number in lines if 1 <= number <= len(rows))
    blocks = [
        numbered(Line(n, "|", _narrow(rows[n - 1])) for n in range(first, last + 1))
        for first, last in spans
    ]
    whole = spans == [(1, len(rows))]
    note = "" if whole else f"\n[an excerpt: the file has {len(rows):,} lines]"
    return Evidence(
        kind=_KINDS.get(role(path), "code"),
        title=path,
        why=why,
        path=path,
        blob=blob,
        spans=[] if whole else spans,
        text=f"\n{GAP}\n".join(blocks) + note,
    )


def _joined(reasons: Iterable[str]) -> str:
    """`defines a` and `defines b` become `defines a, b`."""
    by_verb = defaultdict(list)
    for reason in reasons:
        verb, _, name = reason.partition(" ")
        by_verb[verb].append(name)
    return "; ".join(
        f"{verb} {', '.join(names[:_REASONS])}" + " and more" * (len(names) > _REASONS)
        for verb, names in by_verb.items()
    )


def _narrow(row: str) -> str:
    return row if len(row) <= _WIDEST_LINE else f"{row[:_WIDEST_LINE]} [cut by council]"
