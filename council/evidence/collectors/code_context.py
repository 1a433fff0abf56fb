"""The code that a change depends on, and the code that it may break."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import zip_longest

from council.evidence.collectors.protocol import CollectorContext
from council.evidence.parsed_change import ParsedChange
from council.evidence.related.snippets import (
    Snippet,
    caller_snippet,
    definition_snippet,
    snippet_items,
)
from council.model.evidence import Evidence
from council.source.kinds import role
from council.source.navigator import Navigator
from council.source.syntax import Definition, SourceFile, Use

_CHANGE_TOKENS = 3_800
_USES = 250
_EDITED = 50
_MOST_PARSED = 1_500_000  # characters
_SHARE_FOR_CALLERS = 0.7
_CALLERS = 3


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
