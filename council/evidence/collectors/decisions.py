"""Earlier decisions as evidence: those that govern the paths, and those on the same topic."""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from math import log

from council.evidence.collectors.commits import branch_items
from council.evidence.collectors.protocol import CollectorContext
from council.model.evidence import Evidence, Omission
from council.model.globs import is_glob, matches, normal, stem
from council.model.state import Decision
from council.model.text import clip, count
from council.source.words import terms

_GOVERNING = 6
_RELATED = 3
_ON_TOPIC = 0.25
_RULINGS = ("accept", "reject", "retire", "outcome")


def earlier_decisions(context: CollectorContext) -> list[Evidence | Omission]:
    """Decisions come newest first, and keep that order among equals."""
    changes = context.visible_changes
    if topic := context.question:
        paths = [*(each.path for each in changes), *list(context.related_reasons)[:3]]
    else:
        paths = [path for each in changes for path in (each.path, each.old_path) if path]
        topic = " ".join(item.title for item in branch_items(context))
    known = [each for each in context.additions.decisions if _may_show(context, each)]
    covered = _covered_paths(known, paths)
    likeness = _likeness(known, topic)
    governing = [x for x in known if x.stands and x.id in covered]
    governing.sort(key=lambda each: (-round(likeness.get(each.id, 0), 1), -covered[each.id][1]))
    related = [
        each
        for each in known
        if (each.id in covered and not each.stands)
        or (each.id not in covered and likeness.get(each.id, 0) >= _ON_TOPIC)
    ]
    related.sort(key=lambda each: -likeness.get(each.id, 0) - _ON_TOPIC * (each.id in covered))
    items = [_item(x, f"governs {covered[x.id][0]}") for x in governing[:_GOVERNING]]
    items += [
        _item(x, f"concerned {covered[x.id][0]}" if x.id in covered else "on the same topic")
        for x in related[:_RELATED]
    ]
    more = len(governing) - _GOVERNING
    what = f"{count(more, 'more standing decision')} on these paths"
    omitted = [Omission(what=what, reason="left out to keep the evidence short")] * (more > 0)
    return [*items, *omitted]


def _may_show(context: CollectorContext, decision: Decision) -> bool:
    # An unruled verdict on a change would steer the next review of that change.
    unruled = decision.status == "proposed" and not decision.adr
    if unruled and (not context.question or decision.entries[0].ballot == "change"):
        return False
    return context.may_send(decision)


def _covered_paths(decisions: list[Decision], paths: Sequence[str]) -> dict[str, tuple[str, int]]:
    """For each decision on these paths, one of them and how narrowly the decision names it.

    This is `Decision.governs` for thousands of decisions and paths at once.
    """
    inside = {"": paths[0]} if paths else {}
    for path in reversed(paths):
        parts = path.split("/")
        inside |= {"/".join(parts[:depth]): path for depth in range(1, len(parts) + 1)}

    @cache
    def first_match(pattern: str) -> str | None:
        plain = normal(pattern)
        if not is_glob(plain):
            return inside.get(plain)
        start = stem(plain)
        return next((x for x in paths if x.startswith(start) and matches(pattern, x)), None)

    return {
        decision.id: (found, len(pattern))
        for decision in decisions
        for pattern in sorted(decision.paths, key=len)
        if (found := first_match(pattern))
    }


def _likeness(decisions: list[Decision], topic: str) -> dict[str, float]:
    """The share of the topic's weight that each decision's words hold. Its title counts most."""
    if not (asked := set(terms(topic))):
        return {}
    held = {
        each.id: (asked.intersection(terms(_title(each))), asked.intersection(terms(_gist(each))))
        for each in decisions
    }
    counts = Counter(term for title, gist in held.values() for term in title | gist)
    weight = {x: log(1 + (len(decisions) + 1) / n) for x, n in counts.items()}
    # Words that no decision uses say little against a match, or a long question would have none.
    total = sum(sorted(weight.values())) + min(3, len(asked) - len(weight)) * 0.7
    return {
        key: sum(weight[x] * (1 if x in title else 0.6) for x in sorted(title | gist)) / total
        for key, (title, gist) in held.items()
        if title or gist
    }


def _title(decision: Decision) -> str:
    """An embedded panel's title is its prose, which later panels are not given."""
    first = decision.entries[0] if decision.entries and not decision.adr else None
    return first.question if first and first.embedded else decision.title


def _gist(decision: Decision) -> str:
    question = decision.entries[0].question if decision.entries else ""
    return f"{question[:200]} {decision.summary[:400]}"


def _item(decision: Decision, why: str) -> Evidence:
    title = clip(_title(decision), 160)
    status = decision.status + (f" ({decision.why_status})" if decision.why_status else "")
    force = "It stands." if decision.stands else "It is not in force."
    if decision.status == "unknown":
        force = "It states no status."
    rows = [title, f"Status: {status}{f', of {decision.date}' if decision.date else ''}. {force}"]
    if decision.summary:
        rows.append(f"Decided: {clip(decision.summary, 700)}")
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
    return Evidence(kind="decision", title=title, why=why, path=decision.path, text="\n".join(rows))
