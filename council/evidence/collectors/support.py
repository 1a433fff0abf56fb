"""The evidence that council finds by itself, the most useful first."""

from dataclasses import dataclass, field

from council.evidence.collectors import past
from council.evidence.collectors.decisions import decision_items
from council.evidence.collectors.dependencies import dependency_changes
from council.evidence.collectors.excerpts import excerpt
from council.evidence.collectors.profile import profile, readme
from council.evidence.collectors.provenance import origins
from council.evidence.collectors.reverts import Revert
from council.evidence.context import CollectorContext
from council.evidence.related.corpus import Corpus
from council.evidence.related.reasons import explain
from council.evidence.related.to_change import ChangeSearch
from council.evidence.related.to_question import QuestionSearch
from council.model.evidence import Evidence, Omission
from council.model.globs import matches
from council.source.words import names, terms_of

_RELATED = 15
_EXCERPTS_FOR_A_CHANGE = 4
_EXCERPTS_FOR_A_QUESTION = 5
_FOCUSED = 8


@dataclass
class FoundEvidence:
    items: list[Evidence] = field(default_factory=list)
    omitted: list[Omission] = field(default_factory=list)
    related: list[str] = field(default_factory=list)


def for_change(context: CollectorContext, reverts: list[Revert]) -> FoundEvidence:
    corpus, written = Corpus(context), origins(context)
    search = ChangeSearch(context, corpus, written)
    ranked = search.ranked() if context.visible_changes else []
    commits, omitted = past.branch_commits(context)
    paths = [
        path for each in context.visible_changes for path in (each.path, each.old_path) if path
    ]
    decisions, more = decision_items(context, paths, " ".join(item.title for item in commits))
    reasons = explain(context, corpus, search, ranked)
    shown = [
        path
        for path in reasons
        if corpus.length(path) and path not in context.request.attachments.files
    ]
    lines = _lines(context, 30)
    items = [
        *(past.revert_item(context, revert) for revert in reverts[:1]),
        *decisions,
        *commits[-3:],
        *(past.revert_item(context, revert) for revert in reverts[1:]),
        *dependency_changes(context),
        *_focused(context, corpus, search.telling_terms),
        *past.origin_items(context, written),
        *_listing(reasons),
        *past.fix_record(context),
        *(
            excerpt(context, path, search.telling_terms, reasons[path], lines)
            for path in shown[:_EXCERPTS_FOR_A_CHANGE]
        ),
        *commits[:-3],
    ]
    return FoundEvidence(
        _distinct(items), omitted + more, [each.path for each in ranked[:_RELATED]]
    )


def for_question(context: CollectorContext, question: str, reverts: list[Revert]) -> FoundEvidence:
    corpus = Corpus(context)
    search = QuestionSearch(context, corpus, question)
    ranked, wanted = search.ranked(), search.telling_terms
    matching = [
        each.path for each in ranked if each.signals.get("words") or each.signals.get("named")
    ]
    paths = [*(change.path for change in context.visible_changes), *matching[:3]]
    decisions, omitted = decision_items(context, paths, question)
    commits, more = past.branch_commits(context) if context.changes else ([], [])
    taken = {*context.request.attachments.files, *(item.path for item in decisions)}

    def excerpts(paths: list[str], most: int) -> list[Evidence]:
        chosen = [path for path in paths if path not in taken and corpus.length(path)][:most]
        return [
            excerpt(context, path, wanted, _matched(corpus, path, question), _lines(context, 48))
            for path in chosen
        ]

    code = excerpts(matching, _EXCERPTS_FOR_A_QUESTION)
    items = [
        *_focused(context, corpus, wanted),
        *decisions,
        *(past.revert_item(context, revert) for revert in reverts),
        *code[:1],
        *profile(corpus),
        *past.precedent_items(context, search.precedents),
        *code[1:3],
        *readme(context, corpus, _lines(context, 30)),
        *excerpts(search.best_of("docs"), 2),
        *code[3:],
        *excerpts(search.best_of("manifest"), 1),
        *commits,
    ]
    return FoundEvidence(
        _distinct(items), omitted + more, [each.path for each in ranked[:_RELATED]]
    )


def _listing(reasons: dict[str, str]) -> list[Evidence]:
    text = "\n".join(f"{path}: {reason}" for path, reason in reasons.items())
    title, why = "Related files that the change leaves as they are", "from history and shared names"
    return [Evidence(kind="related", title=title, why=why, text=text)] * bool(text)


def _focused(context: CollectorContext, corpus: Corpus, wanted: dict[str, float]) -> list[Evidence]:
    if not (focus := context.additions.focus):
        return []
    scores = corpus.bm25(dict.fromkeys(wanted, 1))
    paths = [x for x in corpus.paths if corpus.length(x) and any(matches(p, x) for p in focus)]
    paths.sort(key=lambda path: (path not in focus, -scores.get(path, 0)))
    return [
        excerpt(context, path, wanted, "known to bear on this", _lines(context, 48))
        for path in paths[:_FOCUSED]
        if path not in context.request.attachments.files
    ]


def _matched(corpus: Corpus, path: str, question: str) -> str:
    words = {terms_of(name)[0]: name for name in names(question)[:200] if terms_of(name)}
    held = [term for term in words if path in corpus.holding(term)]
    rarest = sorted(held, key=corpus.rarity, reverse=True)[:4]
    quoted = ", ".join(words[term].decode(errors="replace") for term in rarest)
    return f"mentions {quoted}" if quoted else "is named like the question"


def _lines(context: CollectorContext, most: int) -> int:
    """An excerpt's length: a small window does better with several short ones."""
    return max(14, min(most, context.budget.window // 120))


def _distinct(items: list[Evidence]) -> list[Evidence]:
    first: dict[str, Evidence] = {}
    for item in items:
        first.setdefault(item.commit or item.path or item.title, item)
    return list(first.values())
