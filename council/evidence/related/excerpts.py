"""The lines of a file that best match some terms."""

import re
from collections.abc import Mapping

from council.evidence.context import EvidenceContext
from council.evidence.related.snippets import lines_item
from council.model.evidence import Evidence
from council.source.syntax import SourceFile
from council.source.words import matching_rows

_NEARBY = 4
_MOST_MATCHES = 100
DECORATION = re.compile(
    r"\s*(?:\[?!\[|</?(?:a|p|img|div|picture|source|h\d|br)\b|\.\. |:[\w-]+:\s|\[.+\]: )"
)
"""Matches a line of a document that holds a badge, a picture or a link's address."""


def excerpt(
    context: EvidenceContext,
    path: str,
    terms: Mapping[str, float],
    why: str,
    lines: int,
    parsed: SourceFile | None,
) -> Evidence:
    """About `lines` lines, in one or two stretches; the file's start if nothing matches."""
    lines = max(14, min(lines, context.budget.window // 120))  # a small window needs short ones
    text = context.text_of(path)
    rows = text.removesuffix("\n").split("\n")
    hits = {
        x: found for x, found in matching_rows(text, terms).items() if not DECORATION.match(rows[x])
    }
    whole = len(rows) <= lines
    spans = [(0, len(rows) - 1)] if whole else _best_spans(rows, hits, terms, lines, parsed)
    numbers = (index + 1 for first, last in spans for index in range(first, last + 1))
    return lines_item(context, path, numbers, why)


def _best_spans(
    rows: list[str],
    hits: dict[int, set[str]],
    terms: Mapping[str, float],
    lines: int,
    parsed: SourceFile | None,
) -> list[tuple[int, int]]:
    def weight(found: set[str]) -> float:
        return sum(terms[term] for term in sorted(found))

    def worth(index: int) -> float:
        around = (hits.get(i, ()) for i in range(index - _NEARBY, index + _NEARBY + 1))
        defines = parsed and any(not x.scope for x in parsed.definitions_on([index + 1]))
        emphasis = 1.6 if defines else 0.3 if "import " in rows[index] else 1
        return emphasis * (weight(hits[index]) + weight(set().union(*around)) / 2)

    strongest = sorted(hits, key=lambda index: -weight(hits[index]))[:_MOST_MATCHES]
    ranked = sorted(((worth(index), index) for index in strongest), key=lambda x: (-x[0], x[1]))
    spans: list[tuple[int, int]] = []
    for value, index in ranked:
        if len(spans) == 2 or lines < 2 * _NEARBY or value < ranked[0][0] / 2:
            break
        first, last = _around(rows, index, lines if spans else lines * 2 // 3, parsed)
        if all(last + 1 < start or end + 1 < first for start, end in spans):
            spans.append((first, last))
            lines -= last - first + 1
    return sorted(spans) or [(0, lines - 1)]


def _around(rows: list[str], index: int, lines: int, parsed: SourceFile | None) -> tuple[int, int]:
    """The enclosing function if it fits; otherwise a stretch that starts a little above."""
    function = parsed.enclosing(index + 1) if parsed else None
    first, last = (function.first - 1, function.last - 1) if function else (0, 0)
    if last - first < 2:
        first, last = 0, len(rows) - 1
    if last - first >= lines:
        first = max(first, index - lines // 3)
    return first, min(last, first + lines - 1)
