"""Files outside the change as evidence: those that it bears on, or that a question is about."""

from collections.abc import Iterator, Mapping

from council.evidence.collectors.protocol import CollectorContext
from council.evidence.related.excerpts import excerpt
from council.evidence.related.to_question import QuestionSearch
from council.model.evidence import Evidence
from council.model.globs import matches

_FOCUSED = 8
_FOR_A_CHANGE = 4
_FOR_A_QUESTION = 3
_FOR_A_QUESTION_WITH_ROOM = 5
_LONG_EXCERPT = 48  # lines
_SHORT_EXCERPT = 30


def focused_files(context: CollectorContext) -> list[Evidence]:
    """Excerpts the files that the use case knows to matter, those named exactly first."""
    if not (focus := context.additions.focus):
        return []
    scores = context.corpus.bm25(dict.fromkeys(context.search.key_terms, 1))
    paths = [path for path in context.corpus.paths if any(matches(each, path) for each in focus)]
    paths.sort(key=lambda path: (path not in focus, -scores.get(path, 0)))
    return _excerpts(context, dict.fromkeys(paths, "known to bear on this"), _FOCUSED)


def related_file_list(context: CollectorContext) -> Iterator[Evidence]:
    if context.related_reasons and not context.question:
        text = "\n".join(f"{path}: {why}" for path, why in context.related_reasons.items())
        title = "Related files that the change leaves as they are"
        yield Evidence(kind="related", title=title, why="from history and shared names", text=text)


def closest_file(context: CollectorContext) -> list[Evidence]:
    """Even a small window should hold the file that best matches a question."""
    return _excerpts(context, context.related_reasons, 1) if context.question else []


def related_files(context: CollectorContext) -> list[Evidence]:
    if context.question:
        return _excerpts(context, context.related_reasons, _FOR_A_QUESTION)
    return _excerpts(context, context.related_reasons, _FOR_A_CHANGE, _SHORT_EXCERPT)


def matching_documents(context: CollectorContext) -> Iterator[Evidence]:
    """Excerpts the documents and the manifest that match a question, which code often outranks."""
    if isinstance(context.search, QuestionSearch):
        yield from _excerpts(context, context.search.best_of("docs"), 2)
        yield from _excerpts(context, context.search.best_of("manifest"), 1)


def more_related_files(context: CollectorContext) -> list[Evidence]:
    most = _FOR_A_QUESTION_WITH_ROOM if context.question else 0
    return _excerpts(context, context.related_reasons, most)


def _excerpts(
    context: CollectorContext, reasons: Mapping[str, str], most: int, lines: int = _LONG_EXCERPT
) -> list[Evidence]:
    """Excerpts the first of these files that can be read and are not shown some other way."""
    decisions = [item.path for item in context.collected.values() if item.kind == "decision"]
    shown = {*context.request.attachments.files, *decisions}
    paths = [path for path in reasons if context.corpus.length(path) and path not in shown]
    terms = context.search.key_terms
    return [excerpt(context, path, terms, reasons[path], lines) for path in paths[:most]]
