"""Files outside the change as evidence: those that bear on it, and what the project is."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from functools import partial
from itertools import islice

from council.evidence.collectors.protocol import CollectorContext
from council.evidence.diff.items import top_folder
from council.evidence.related.ranking import Scores
from council.evidence.related.snippets import lines_item
from council.evidence.related.to_change import ChangeSearch
from council.evidence.related.to_question import QuestionSearch
from council.model.evidence import Evidence, LineSpan, file_lines, split_lines
from council.model.text import count
from council.source.kinds import language, role
from council.source.syntax import SourceFile
from council.source.words import matching_rows, weight_of

_FOCUSED = 8
_FOR_A_CHANGE = 2
_FOR_A_QUESTION = 3
_LONG_EXCERPT = 48  # lines
_SHORT_EXCERPT = 24
_SHORTEST_EXCERPT = 15
_README_SEARCHED = 100
_README_LINES = 6
_NEARBY = 4
_MOST_MATCHES = 100
_DECORATION = re.compile(
    r"\s*(?:\[?!\[|</?(?:a|p|img|div|picture|source|h\d|br)\b|\.\. |:[\w-]+:\s|\[.+\]: )"
)
"""Matches a line of a document that holds a badge, a picture or a link's address."""


def focused_files(context: CollectorContext) -> list[Evidence]:
    """Excerpts the files that the use case knows to matter."""
    reasons = dict.fromkeys(context.focused, "known to bear on this")
    return _excerpts(context, reasons, _FOCUSED, _SHORT_EXCERPT)


def related_file_list(context: CollectorContext) -> Iterator[Evidence]:
    if context.search.reasons and not context.question:
        text = "\n".join(f"{path}: {why}" for path, why in context.search.reasons.items())
        title = "Related files that the change leaves as they are"
        yield Evidence(kind="related", title=title, why="from history and shared names", text=text)


def closest_files(context: CollectorContext) -> list[Evidence]:
    """Excerpts the files that best match a question, where no definition in them was shown."""
    closest = dict(islice(context.search.reasons.items(), _FOR_A_QUESTION))
    return _excerpts(context, closest, _FOR_A_QUESTION) if context.question else []


def files_sharing_names(context: CollectorContext) -> list[Evidence]:
    """Excerpts related files that hold a rare name from the change, such as a setting's key."""
    search = context.search
    if not isinstance(search, ChangeSearch):
        return []
    holders = {path for term in search.rare_names for path in context.corpus.files_with(term)}
    reasons = {
        path: why
        for path, why in context.search.reasons.items()
        if path in holders and role(path) != "changelog" and path not in context.collected
    }
    return _excerpts(context, reasons, _FOR_A_CHANGE, _SHORTEST_EXCERPT, search.rare_names)


def matching_documents(context: CollectorContext) -> Iterator[Evidence]:
    """Excerpts the documents and the manifest that match a question, which code often outranks."""
    if isinstance(context.search, QuestionSearch):
        yield from _excerpts(context, context.search.best_of("docs"), 2, _SHORT_EXCERPT)
        yield from _excerpts(context, context.search.best_of("manifest"), 1, _SHORT_EXCERPT)


def _excerpts(
    context: CollectorContext,
    reasons: Mapping[str, str],
    most: int,
    lines: int = _LONG_EXCERPT,
    terms: Scores | None = None,
) -> list[Evidence]:
    """Excerpts the first of these files that can be read and are not shown some other way."""
    decisions = [item.path for item in context.collected.values() if item.kind == "decision"]
    shown = {*context.request.attachments.files, *decisions}
    paths = [path for path in reasons if context.corpus.length(path) and path not in shown]
    terms = terms or context.search.key_terms
    return [
        _excerpt(context, path, terms, reasons[path], lines)
        for path in paths[:most]
        if path not in context.collected
    ]


def project_profile(context: CollectorContext) -> list[Evidence]:
    if not context.question:
        return []
    paths = context.corpus.paths
    languages = Counter(filter(None, map(language, paths)))
    folders = Counter(top_folder(path) for path in paths if "/" in path)
    manifests = sorted((x for x in paths if role(x) == "manifest"), key=lambda x: x.count("/"))
    facts = {
        "Languages": [f"{name} ({count(n, 'file')})" for name, n in languages.most_common(5)],
        "Manifests": manifests[:6],
        "Folders": [f"{name} ({count(n, 'file')})" for name, n in folders.most_common(10)],
    }
    text = "\n".join(f"{name}: {', '.join(values)}" for name, values in facts.items() if values)
    why = "says what the project is made of"
    return [Evidence(kind="profile", title="Project profile", why=why, text=text)] * bool(text)


def readme(context: CollectorContext) -> Iterator[Evidence]:
    """Shows the README's first lines of prose, without its badges and pictures."""
    paths = context.corpus.paths if context.question else []
    found = [x for x in paths if x.lower().partition(".")[0] == "readme" and "/" not in x]
    for path in sorted(found, key=len)[:1]:
        if context.corpus.length(path) and path not in context.request.attachments.files:
            prose = (
                line.number
                for line in file_lines(context.text_of(path))[:_README_SEARCHED]
                if re.search(r"\w", line.text) and not _DECORATION.match(line.text)
            )
            if lines := list(islice(prose, _README_LINES)):
                item = lines_item(context, path, lines, "says what the project is")
                yield item.model_copy(update={"kind": "readme"})


def _excerpt(context: CollectorContext, path: str, terms: Scores, why: str, lines: int) -> Evidence:
    """About `lines` lines, in one or two stretches; the file's start if nothing matches."""
    lines = max(14, min(lines, context.budget.window // 120))  # a small window needs short ones
    text, parsed = context.text_of(path), context.navigator.file(path)
    rows, matching = split_lines(text), matching_rows(text, terms)
    hits = {x: found for x, found in matching.items() if not _DECORATION.match(rows[x])}
    whole = len(rows) <= lines
    spans = [(0, len(rows) - 1)] if whole else _best_spans(rows, hits, terms, lines, parsed)
    numbers = (index + 1 for first, last in spans for index in range(first, last + 1))
    return lines_item(context, path, numbers, why)


def _best_spans(
    rows: list[str], hits: dict[int, set[str]], terms: Scores, lines: int, parsed: SourceFile | None
) -> list[LineSpan]:
    weight = partial(weight_of, weights=terms)

    def worth(index: int) -> float:
        around = (hits.get(i, ()) for i in range(index - _NEARBY, index + _NEARBY + 1))
        defines = parsed and any(not x.scope for x in parsed.definitions_on([index + 1]))
        emphasis = 1.6 if defines else 0.3 if "import " in rows[index] else 1
        return emphasis * (weight(hits[index]) + weight(set().union(*around)) / 2)

    strongest = sorted(hits, key=lambda index: -weight(hits[index]))[:_MOST_MATCHES]
    ranked = sorted(((worth(index), index) for index in strongest), key=lambda x: (-x[0], x[1]))
    spans: list[LineSpan] = []
    for value, index in ranked:
        if len(spans) == 2 or lines < 2 * _NEARBY or value < ranked[0][0] / 2:
            break
        first, last = _around(rows, index, lines if spans else lines * 2 // 3, parsed)
        if all(last + 1 < start or end + 1 < first for start, end in spans):
            spans.append((first, last))
            lines -= last - first + 1
    return sorted(spans) or [(0, lines - 1)]


def _around(rows: list[str], index: int, lines: int, parsed: SourceFile | None) -> LineSpan:
    """The enclosing function if it fits; otherwise a stretch that starts a little above."""
    function = parsed.enclosing(index + 1) if parsed else None
    first, last = (function.first - 1, function.last - 1) if function else (0, 0)
    if last - first < 2:
        first, last = 0, len(rows) - 1
    if last - first >= lines:
        first = max(first, index - lines // 3)
    return first, min(last, first + lines - 1)
