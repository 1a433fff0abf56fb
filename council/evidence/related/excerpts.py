"""The lines of a file that best match some terms."""

from collections.abc import Mapping

from council.evidence.context import EvidenceContext
from council.model.evidence import GAP, Evidence, Line, numbered
from council.source.kinds import role
from council.source.symbols import defined_on, enclosing
from council.source.words import matching_rows

_KINDS = {"docs": "docs", "changelog": "docs", "test": "test"}
_NEARBY = 4
_WIDEST_LINE = 220
_MOST_MATCHES = 400


def excerpt(
    context: EvidenceContext,
    path: str,
    terms: Mapping[str, float],
    why: str,
    lines: int,
    kind: str = "",
) -> Evidence:
    """About `lines` lines, in one or two stretches; the file's start if nothing matches."""
    lines = max(14, min(lines, context.budget.window // 120))  # a small window needs short ones
    blob = context.files[path].blob
    text = context.redact(context.text(blob), path)
    rows = text.removesuffix("\n").split("\n")
    whole = len(rows) <= lines
    spans = (
        [(0, len(rows) - 1)]
        if whole
        else _best_spans(rows, matching_rows(text, terms), terms, lines)
    )
    blocks = [
        numbered(Line(index + 1, "|", _narrow(rows[index])) for index in range(first, last + 1))
        for first, last in spans
    ]
    note = "" if whole else f"\n[an excerpt: the file has {len(rows):,} lines]"
    return Evidence(
        kind=kind or _KINDS.get(role(path), "code"),
        title=path,
        why=why,
        path=path,
        blob=blob,
        spans=[] if whole else [(first + 1, last + 1) for first, last in spans],
        text=f"\n{GAP}\n".join(blocks) + note,
    )


def _best_spans(
    rows: list[str], hits: dict[int, set[str]], terms: Mapping[str, float], lines: int
) -> list[tuple[int, int]]:
    def weight(found: set[str]) -> float:
        return sum(terms[term] for term in sorted(found))

    def worth(index: int) -> float:
        around = (hits.get(i, ()) for i in range(index - _NEARBY, index + _NEARBY + 1))
        row = rows[index][:400]
        emphasis = 1.6 if defined_on(row) else 0.3 if "import " in row else 1
        return emphasis * (weight(hits[index]) + weight(set().union(*around)) / 2)

    strongest = sorted(hits, key=lambda index: -weight(hits[index]))[:_MOST_MATCHES]
    ranked = sorted(((worth(index), index) for index in strongest), key=lambda x: (-x[0], x[1]))
    spans: list[tuple[int, int]] = []
    for value, index in ranked:
        if len(spans) == 2 or lines < 2 * _NEARBY or value < ranked[0][0] / 2:
            break
        first, last = _around(rows, index, lines if spans else lines * 2 // 3)
        if all(last + 1 < start or end + 1 < first for start, end in spans):
            spans.append((first, last))
            lines -= last - first + 1
    return sorted(spans) or [(0, lines - 1)]


def _around(rows: list[str], index: int, lines: int) -> tuple[int, int]:
    """The enclosing function if it fits; otherwise a stretch that starts a little above."""
    first, last = enclosing(rows, index) or (0, len(rows) - 1)
    if last - first < 2 or last < index:
        first, last = 0, len(rows) - 1
    if last - first >= lines:
        first = max(first, index - lines // 3)
    return first, min(last, first + lines - 1)


def _narrow(row: str) -> str:
    return row if len(row) <= _WIDEST_LINE else f"{row[:_WIDEST_LINE]} [cut by council]"
