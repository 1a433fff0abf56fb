"""Collects the earlier decisions that bear most on the change or the question."""

from council.evidence.collectors.commits import branch_items
from council.evidence.collectors.protocol import CollectorContext
from council.model.evidence import Evidence, Omission
from council.model.state import Decision
from council.model.text import clip, count
from council.relevance.explain import relevant_passages, rule_sentence, why_matched
from council.relevance.focus import Focus
from council.relevance.ranking import LEADING, Ranked, rank
from council.relevance.ties import DecisionCode
from council.repo.source_tree import SourceTree

_MOST = 8
_PASSAGE_CHARS = 1_500  # for each of the leading decisions
_RULINGS = ("accept", "reject", "retire", "outcome")


def earlier_decisions(context: CollectorContext) -> list[Evidence | Omission]:
    known = [each for each in context.additions.decisions if _may_show(context, each)]
    if not known:
        return []
    subject, at = context.subject, context.additions.decisions_at
    tree = subject.base if context.changes and subject.base else subject.tree
    files = SourceTree(context.repo, tree, context.records)
    with DecisionCode(files, context.history, known, at) as code:
        ranked = rank(code, _focus(context), known)
    items = [_item(context, each, place < LEADING) for place, each in enumerate(ranked[:_MOST])]
    more = len(ranked) - _MOST
    what = f"{count(more, 'more decision')} on these paths"
    omitted = [Omission(what=what, reason="left out to keep the evidence short")] * (more > 0)
    return [*items, *omitted]


def _focus(context: CollectorContext) -> Focus:
    changes = context.visible_changes
    if context.question:
        paths = [*(each.path for each in changes), *list(context.search.reasons)[:3]]
        return Focus(words=context.question, paths=paths)
    messages = " ".join(item.title for item in branch_items(context))
    return Focus.of(changes, context.ignored, messages)


def _may_show(context: CollectorContext, decision: Decision) -> bool:
    # An unruled verdict on a change would steer the next review of that change.
    unruled = decision.status == "proposed" and not decision.adr
    if unruled and (not context.question or decision.entries[0].ballot == "change"):
        return False
    return context.may_send(decision)


def _item(context: CollectorContext, ranked: Ranked, leads: bool) -> Evidence:
    decision, redact = ranked.decision, context.redact
    title = clip(ranked.record.title, 160)
    status = decision.status + (f" ({decision.why_status})" if decision.why_status else "")
    force = "It stands." if decision.stands else "It is not in force."
    if decision.status == "unknown" and not decision.stands:
        force = "It states no status."
    rows = [title, f"Status: {status}{f', of {decision.date}' if decision.date else ''}. {force}"]
    if ranked.record.is_file and (rule := rule_sentence(ranked, redact)):
        rows.append(f"Its rule: {rule}")
    if decision.summary and (decision.verdicts or not ranked.record.is_file):
        rows.append(f"Decided: {clip(decision.summary, 700)}")
    if ranked.record.is_file and leads:
        passages = relevant_passages(ranked, redact, _PASSAGE_CHARS)
        rows += [f"From line {line}: {passages[line]}" for line in sorted(passages)]
    if (latest := decision.latest) and not latest.embedded:
        rows += [f"Assumed: {clip(each.text, 200)}" for each in latest.assumptions[:3]]
    rows += [
        f"{entry.kind.capitalize()}{f' ({entry.rating})' if entry.rating else ''}: "
        f"{clip(entry.text, 300)}"
        for entry in decision.entries[-3:]
        if entry.kind in _RULINGS and (entry.text or entry.rating)
    ]
    if decision.paths:
        rows.append(f"Paths: {clip(', '.join(decision.paths), 200)}")
    why = why_matched(ranked, redact).removeprefix("it ").removeprefix("is ")
    return Evidence(
        kind="decision",
        title=title,
        why=why,
        path=decision.path,
        text="\n".join(rows),
        in_force=decision.stands,
    )
