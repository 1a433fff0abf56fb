"""Says in words why a decision was named, and what its rule is."""

from collections.abc import Callable, Mapping
from heapq import nlargest

from council.adrs.markup import plain
from council.model.evidence import Fact
from council.model.globs import matches
from council.model.text import clip
from council.relevance.passages import RULE_WORDS, passages_of, statements
from council.relevance.ranking import Hit, Ranked
from council.source.words import names, terms, terms_of, weight_of

_WORTH_SAYING = 0.25
_REASONS = 2
_WORDS = 3
_LONGEST_RULE = 280
_SHORTEST_RULE = 20
_LONGEST_PASSAGE = 700
_PART_WEIGHTS = {"decision": 1.0, "other": 0.6, "context": 0.4, "alternative": 0.1}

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
    """The sentence that states the rule: from the decision section, and nearest to the focus."""
    if not ranked.record.is_file:
        return clip(ranked.decision.summary, _LONGEST_RULE) or None
    # Redacted before it is cut, since half a secret is not recognised.
    found = list(statements(passages_of(ranked.decision.path, redact(ranked.record.text))))
    for part in ("decision", "other", "context"):
        if sentences := [text for passage, text in found if passage.part == part]:
            break
    else:
        return None
    sentences = [each for each in sentences if len(each) >= _SHORTEST_RULE] or sentences
    likeness = [_match(each, ranked.shared) for each in sentences]
    best = max(likeness) or 1

    def worth(number: int) -> float:
        is_rule = bool(RULE_WORDS.search(sentences[number]))
        return is_rule + 0.75 * (number == 0) + likeness[number] / best

    return clip(sentences[max(range(len(sentences)), key=worth)], _LONGEST_RULE)


def relevant_passages(ranked: Ranked, redact: Redact, room: int) -> dict[int, str]:
    """By line, the passages of an ADR that are nearest to the focus and fit `room` characters."""
    scored = [
        (_match(each.text[:_LONGEST_PASSAGE], ranked.shared) * _PART_WEIGHTS[each.part], each)
        for each in passages_of(ranked.decision.path, redact(ranked.record.text))
        if not each.is_heading
    ]
    chosen = {}
    for score, passage in sorted(scored, key=lambda pair: -pair[0]):
        text = passage.text[:_LONGEST_PASSAGE] + " […]" * (len(passage.text) > _LONGEST_PASSAGE)
        rejected = ", an option that was not chosen" * (passage.part == "alternative")
        text = f"({clip(plain(passage.heading), 60)}{rejected}) {text}" if passage.heading else text
        if not score or len(text) > room:
            break
        chosen[passage.line] = text
        room -= len(text)
    return chosen


def _match(text: str, wanted: Mapping[str, float]) -> float:
    """Long texts hold more terms by chance, so the sum is damped by the length."""
    held = set(terms(text))
    return float(weight_of(held, wanted) / (len(held) + 20) ** 0.5)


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
