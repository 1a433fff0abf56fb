"""Code as evidence: what a change depends on and may break, and what a question is about."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import zip_longest
from math import log1p

from council.evidence.collectors.protocol import CollectorContext
from council.evidence.parsed_change import ParsedChange
from council.evidence.related.snippets import (
    Snippet,
    caller_snippet,
    definition_snippet,
    snippet_items,
)
from council.evidence.related.to_question import QuestionSearch
from council.model.evidence import Evidence, Span
from council.source.kinds import role
from council.source.navigator import Navigator
from council.source.syntax import Definition, SourceFile, Use
from council.source.words import matching_rows, terms, weight_of

# For a change:
_CHANGE_TOKENS = 3_800
_USES = 250
_EDITED = 50
_MOST_PARSED = 1_500_000  # characters
_SHARE_FOR_CALLERS = 0.7
_CALLERS = 3
# For a question:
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


def definitions_and_callers(context: CollectorContext) -> list[Evidence]:
    """Shows the code around a change that is not in its diff, in one item a file."""
    if context.question:
        return []
    navigator, shown = context.navigator, context.lines_in_diff
    files = [each for each in context.parsed_changes if each.change.path in shown]
    snippets = [*_callers(navigator, files, shown), *_dependencies(navigator, files)]
    return snippet_items(context, snippets, shown, min(_CHANGE_TOKENS, context.tokens_left()))


def _dependencies(navigator: Navigator, files: list[ParsedChange]) -> Iterator[Snippet]:
    """The definitions of what the added lines use, then of what only the removed lines used."""
    uses: dict[tuple[str, str, str | None, int | None], tuple[SourceFile, Use, str]] = {}
    for mark in "+-":
        for each in files:
            if not (file := each.new if mark == "+" else each.old):
                continue
            for use in file.uses_on(each.lines(mark)):
                uses.setdefault(
                    (use.path, use.name, use.qualifier, use.arguments), (file, use, mark)
                )
    ordered = sorted(uses.values(), key=lambda each: _importance(*each[1:]))
    seen: set[Definition] = set()
    for file, use, mark in ordered[:_USES]:
        if navigator.parsed > _MOST_PARSED:
            return
        for definition in navigator.resolve(file, use):
            if mark == "-" and definition.path == file.path:  # its lines are those of the old file
                continue
            is_recursion = definition.kind != "type" and definition.holds(use.path, use.line)
            if definition not in seen and not is_recursion:
                seen.add(definition)
                yield definition_snippet(navigator, definition, _rank(definition, use, mark))


def _importance(use: Use, mark: str) -> tuple[bool, bool, bool, bool]:
    is_field = use.qualifier is not None and use.arguments is None and use.name[0].islower()
    return mark == "-", is_field, role(use.path) == "test", use.arguments is None


def _rank(definition: Definition, use: Use, mark: str) -> int:
    return 1 + (role(use.path) == "test") + 2 * definition.is_variable + 3 * (mark == "-")


def _callers(
    navigator: Navigator, files: list[ParsedChange], shown: Mapping[str, set[int]]
) -> Iterator[Snippet]:
    """A first caller of each edited function comes before a second caller of any."""
    edited = [found for each in files for found in (*each.removed, *each.edited)]
    edited.sort(key=lambda x: (role(x.path) == "test", x.kind != "function"))
    for definition in edited[:_EDITED]:
        spent = navigator.parsed / _MOST_PARSED
        if spent > _SHARE_FOR_CALLERS:
            return
        uses = navigator.callers_of(definition, _CALLERS if spent < _SHARE_FOR_CALLERS / 2 else 1)
        unseen = [use for use in uses if use.line not in shown.get(use.path, ())]
        for place, use in enumerate(_spread(unseen)[:_CALLERS]):
            # A use of what was removed is a likely bug; others matter less if the diff has one.
            is_minor = len(unseen) < len(uses) or definition.kind != "function"
            is_minor &= bool(definition.line)
            rank = 3 * place + 2 * is_minor + 2 * (role(definition.path) == "test")
            yield caller_snippet(navigator, use, rank)


def _spread(uses: list[Use]) -> list[Use]:
    """One from each file before a second from any."""
    by_file = defaultdict(list)
    for use in uses:
        by_file[use.path].append(use)
    return [use for turn in zip_longest(*by_file.values()) for use in turn if use]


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
) -> list[Span]:
    first, last = definition.first, definition.last
    if last - first < _WHOLE:
        return [(first, last)]
    spans: list[Span] = []
    for line in sorted(hits, key=lambda line: -weight_of(hits[line], wanted)):
        if not any(start <= line <= end for start, end in spans):
            spans.append((max(first, line - 3), min(last, line + 7)))
    return spans[:_WINDOWS]
