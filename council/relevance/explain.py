"""Says in words why a decision was named, and what its rule is."""

from collections.abc import Callable
from heapq import nlargest

from council.model.evidence import Fact
from council.model.globs import matches
from council.model.text import clip
from council.relevance.excerpts import RecordExcerpt, passages_about, rule_of
from council.relevance.passages import passages_of
from council.relevance.ranking import Hit, Ranked
from council.source.words import names, terms_of

_WORTH_SAYING = 0.25
_REASONS = 2
_WORDS = 3

Redact = Callable[[str], str]


def decision_fact(ranked: Ranked, redact: Redact, with_rule: bool) -> Fact:
    decision = ranked.decision
    status = "no status" if decision.status == "unknown" else decision.status
    state = f", {status}" * (decision.status == "contested" or not decision.stands)
    rule = rule_sentence(ranked, redact) if with_rule else None
    why = why_matched(ranked, redact)
    text = f'"{clip(ranked.record.title, 100)}" ({decision.id}{state}): {why}.'
    return Fact(
        kind="decision",
        text=f"{text} It says: {rule}" if rule else text,
        path=next((hit.path for hit in ranked.hits if hit.path), None),
        decision=decision.id,
        rule=rule,
        why=why,
    )


def why_matched(ranked: Ranked, redact: Redact) -> str:
    """A clause or two about the decision, such as "it names `OrderCache`"."""
    by_kind: dict[str, list[Hit]] = {}
    for hit in ranked.hits:
        if hit.strength >= _WORTH_SAYING:
            by_kind.setdefault(hit.tie.kind, []).append(hit)
    reasons = [_reason(ranked, hits) for hits in by_kind.values()][:_REASONS]
    if not ranked.is_tied:
        reasons = [_shared_words(ranked, redact), *reasons[:1]]
    return redact("; ".join(reasons))


def rule_sentence(ranked: Ranked, redact: Redact) -> str | None:
    record = ranked.record
    if not record.is_file:
        return clip(ranked.decision.summary, 280) or None
    # Redacted before it is cut, since half a secret is not recognised.
    rule = rule_of(passages_of(ranked.decision.path, redact(record.text)), ranked.shared)
    return rule.text if rule else None


def relevant_passages(ranked: Ranked, redact: Redact, room: int) -> list[RecordExcerpt]:
    """The parts of an ADR that are closest to the change or question."""
    if not ranked.record.is_file:
        return []
    passages = passages_of(ranked.decision.path, redact(ranked.record.text))
    return passages_about(passages, ranked.shared, room)


def _reason(ranked: Ranked, hits: list[Hit]) -> str:
    tie, path = hits[0].tie, hits[0].path
    match tie.kind:
        case "scope":
            if ranked.decision.change:
                return f"its change touched {_as_now(tie.name, path)}"
            verb = "governs" if ranked.decision.stands else "concerned"
            return f"it {verb} {path if matches(tie.name, path or '') else _as_now(tie.name, path)}"
        case "path":
            return f"it names {_as_now(tie.name, path)}"
        case "identifier":
            return "it names " + ", ".join(f"`{hit.tie.name}`" for hit in hits[:_WORDS])
        case "comment":
            return f"{path} cites it" if path else "it is cited"
        case "commit":
            return f"commit {tie.name[:10]} cites it and changed {path}"
        case "origin":
            return f"commit {tie.name[:10]} added it and changed {path}"
        case "record":
            return "its record is kept here"


def _as_now(named: str, path: str | None) -> str:
    is_same = not path or matches(named, path) or named.strip("./") in path
    return named if is_same else f"{named}, since renamed to {path}"


def _shared_words(ranked: Ranked, redact: Redact) -> str:
    """The record's own spelling of the terms that count most."""
    spellings: dict[str, bytes] = {}
    for name in dict.fromkeys(names(redact(ranked.record.text))):
        for term in terms_of(name)[:1]:
            spellings.setdefault(term, name)
    spelled = [term for term in ranked.shared if term in spellings and not term.isdigit()]
    best = nlargest(_WORDS, spelled, key=ranked.shared.__getitem__)
    words = ", ".join(spellings[term].decode(errors="replace") for term in best)
    return f"it is on the same topic ({words})" if words else "it is on the same topic"
