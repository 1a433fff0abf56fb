"""The functions, types and constants that a question is about."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from math import log1p

from council.evidence.collectors.protocol import CollectorContext
from council.evidence.related.snippets import (
    Snippet,
    caller_snippet,
    definition_snippet,
    snippet_items,
)
from council.evidence.related.to_question import QuestionSearch
from council.model.evidence import Evidence, LineSpan
from council.source.kinds import role
from council.source.navigator import Navigator
from council.source.syntax import Definition, SourceFile
from council.source.words import matching_rows, terms, weight_of

_QUESTION_TOKENS = 5_000
_FOCUSED_TOKENS = 3_500
_FILES = 8
_NAMES = 6
_NAMESAKES = 2
_MATCHING_LINES = 150  # in one file
_CHOSEN = 12
_ESSENTIAL = 5
_WHOLE = 60  # lines of a definition that is shown whole
_WINDOWS = 4
_GOOD_ENOUGH = 0.35  # of the best score
_NEXT_FILE = 0.88  # what a file counts for, against the one ranked above it


def focused_code(context: CollectorContext) -> list[Evidence]:
    """Shows the best-matching definitions in the files that the use case knows to matter."""
    return _items(context, [], context.focused, _FOCUSED_TOKENS)


def question_code(context: CollectorContext) -> list[Evidence]:
    """Shows what the question names, then the best-matching definitions in the closest files."""
    if not isinstance(context.search, QuestionSearch):
        return []
    named = list(_named(context.navigator, context.search.code_names))
    return _items(context, named, list(context.search.reasons), _QUESTION_TOKENS)


def _items(
    context: CollectorContext, named: list[Snippet], paths: list[str], most: int
) -> list[Evidence]:
    if not isinstance(context.search, QuestionSearch):
        return []
    taken = {*context.request.attachments.files, *context.collected}
    readable = [path for path in paths if context.corpus.length(path) and path not in taken]
    snippets = [each for each in named if each.path not in taken]
    snippets += _matching(context.navigator, readable[:_FILES], context.search.worth)
    return snippet_items(context, snippets, {}, min(most, context.tokens_left() * 2 // 3))


def _named(navigator: Navigator, names: list[str]) -> Iterator[Snippet]:
    for name in names[:_NAMES]:
        for definition in navigator.definitions_of(name)[:_NAMESAKES]:
            snippet = definition_snippet(navigator, definition, 0)
            yield snippet
            yield snippet._replace(sizes=snippet.sizes[-1:])  # the longest form is essential too
            for use in navigator.callers_of(definition)[:_NAMESAKES]:
                yield caller_snippet(navigator, use, 2)


def _matching(
    navigator: Navigator, paths: list[str], wanted: Mapping[str, float]
) -> Iterator[Snippet]:
    scored = []
    for place, file in enumerate(filter(None, map(navigator.file, paths))):
        for definition, hits in _hits_by_definition(file, wanted).items():
            is_test = role(file.path) == "test" or definition.name.startswith("test")
            weight = _NEXT_FILE**place / (2 if is_test and "test" not in wanted else 1)
            scored.append((weight * _score(definition, hits, wanted), definition, hits))
    scored.sort(key=lambda each: -each[0])
    for place, (score, definition, hits) in enumerate(scored[:_CHOSEN]):
        if score >= _GOOD_ENOUGH * scored[0][0]:
            rank = 1 if place < _ESSENTIAL else 3
            opening = definition_snippet(navigator, definition, rank).sizes[0]
            spans = [*opening, *_best_lines(definition, hits, wanted)]
            yield Snippet(definition.path, f"defines {definition.name}", rank, [spans])


def _hits_by_definition(
    file: SourceFile, wanted: Mapping[str, float]
) -> dict[Definition, dict[int, set[str]]]:
    """The terms on each line of each definition. Imports and licence headers belong to none."""
    rows = matching_rows(file.text, wanted)
    strongest = sorted(rows, key=lambda index: -weight_of(rows[index], wanted))[:_MATCHING_LINES]
    found: dict[Definition, dict[int, set[str]]] = defaultdict(dict)
    for index in strongest:
        if definition := file.enclosing(index + 1):
            found[definition][index + 1] = rows[index]
    return found


def _score(definition: Definition, hits: dict[int, set[str]], wanted: Mapping[str, float]) -> float:
    """A long definition holds more of the terms by chance, so only its best lines count."""
    spans = _best_lines(definition, hits, wanted)
    shown = [found for n, found in hits.items() if any(first <= n <= last for first, last in spans)]
    in_name = wanted.keys() & terms(f"{definition.owner} {definition.name}")
    held = weight_of(set().union(*shown), wanted) + weight_of(in_name, wanted)
    return held * (1 + log1p(len(shown)) / 3) + max(weight_of(x, wanted) for x in hits.values())


def _best_lines(
    definition: Definition, hits: dict[int, set[str]], wanted: Mapping[str, float]
) -> list[LineSpan]:
    first, last = definition.first, definition.last
    if last - first < _WHOLE:
        return [(first, last)]
    spans: list[LineSpan] = []
    for line in sorted(hits, key=lambda line: -weight_of(hits[line], wanted)):
        if not any(start <= line <= end for start, end in spans):
            spans.append((max(first, line - 3), min(last, line + 7)))
    return spans[:_WINDOWS]
