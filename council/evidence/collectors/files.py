"""Files outside the change as evidence: those that bear on it, and what the project is."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import islice

from council.evidence.collectors.protocol import CollectorContext
from council.evidence.diff.items import top_folder
from council.evidence.related.excerpts import DECORATION, excerpt
from council.evidence.related.snippets import lines_item
from council.evidence.related.to_change import ChangeSearch
from council.evidence.related.to_question import QuestionSearch
from council.model.evidence import Evidence, file_lines
from council.model.text import count
from council.source.kinds import language, role

_FOCUSED = 8
_FOR_A_CHANGE = 2
_FOR_A_QUESTION = 3
_LONG_EXCERPT = 48  # lines
_SHORT_EXCERPT = 24
_SHORTEST_EXCERPT = 15
_README_SEARCHED = 100
_README_LINES = 6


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
    terms: Mapping[str, float] | None = None,
) -> list[Evidence]:
    """Excerpts the first of these files that can be read and are not shown some other way."""
    decisions = [item.path for item in context.collected.values() if item.kind == "decision"]
    shown = {*context.request.attachments.files, *decisions}
    paths = [path for path in reasons if context.corpus.length(path) and path not in shown]
    terms = terms or context.search.key_terms
    return [
        excerpt(context, path, terms, reasons[path], lines, context.navigator.file(path))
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
                if re.search(r"\w", line.text) and not DECORATION.match(line.text)
            )
            if lines := list(islice(prose, _README_LINES)):
                item = lines_item(context, path, lines, "says what the project is")
                yield item.model_copy(update={"kind": "readme"})
