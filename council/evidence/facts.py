"""Findings that need no model: tried before, perhaps forgotten, a secret in the diff."""

from collections.abc import Iterator

from council.evidence.collectors.protocol import CollectorContext
from council.evidence.past.reverts import Revert
from council.evidence.request import EvidenceRequest
from council.history.messages import stated_reason
from council.model.evidence import Evidence, Fact, Omission
from council.model.text import clip, count
from council.repo.diff import FileChange
from council.repo.repository import Repository

_FACT_TITLES = {
    "tried-before": "tried before",
    "perhaps-forgotten": "perhaps forgotten",
    "secret": "a secret in the diff",
    "decision": "a decision that bears on it",
    "tripwire": "a tripped assumption",
}
_FACTS_SHOWN = 12
_SECRETS_A_FILE = 3
_COMPANIONS = 3


def history_facts(
    repo: Repository, request: EvidenceRequest, changes: list[FileChange]
) -> list[Fact]:
    """Returns the redacted facts, the gravest first. A shallow clone may hide some."""
    with CollectorContext(repo, request, changes) as context:
        return context.screen(facts_of(context))


def facts_of(context: CollectorContext) -> list[Fact]:
    """The use case's facts, less those on an ADR that seats may not see, then those from git."""
    given = context.additions
    named = {fact.decision for fact in given.facts}
    private = {x.id for x in given.decisions if x.adr and x.id in named and not context.may_send(x)}
    facts = [fact for fact in given.facts if fact.decision not in private]
    facts += [fact for change in context.changes for fact in _secrets(context, change)]
    facts += [_tried_before(context, revert) for revert in context.reverts]
    for each in [x for x in context.companions.values() if x.usual][:_COMPANIONS]:
        text = f"{each.path} is not in this change, but {each.reason}."
        facts.append(Fact(kind="perhaps-forgotten", text=text, path=each.path))
    return facts


def fact_items(
    context: CollectorContext, facts: list[Fact]
) -> tuple[list[Evidence], list[Omission]]:
    shown = [fact for fact in facts if not (fact.path and context.ignored(fact.path))]
    shown.sort(key=lambda fact: fact.kind == "secret")  # the diff shows these too, as masks
    items = [
        Evidence(
            kind="fact",
            title=f"Fact from git: {_FACT_TITLES[fact.kind]}",
            why="found without a model",
            commit=fact.commit,
            text=fact.text,
        )
        for fact in shown[:_FACTS_SHOWN]
    ]
    more = len(shown) - len(items)
    what = f"{count(more, 'more fact')} from git"
    return items, [Omission(what=what, reason="left out to keep the evidence short")] * (more > 0)


def _tried_before(context: CollectorContext, revert: Revert) -> Fact:
    commit, redact = revert.commit, context.redact
    reason = clip(redact(stated_reason(context.history.body(commit))), 300)
    text = (
        f"{'This change' if revert.same else 'A similar change'} was "
        f"{'reverted' if commit.is_revert else 'undone'} on {commit.date} by {commit.sha[:10]} "
        f"({clip(redact(commit.subject), 100)})" + (f": {reason}" if reason else ".")
    )
    return Fact(kind="tried-before", text=text, path=revert.path, commit=commit.sha)


def _secrets(context: CollectorContext, change: FileChange) -> Iterator[Fact]:
    """Added lines that hold a credential. The fact says where, and never what."""
    added = change.changed("+")
    found = context.redact.find("\n".join(line.text for line in added), change.path)
    moved = {line.text.strip() for line in change.changed("-")} if found else set()
    kinds: dict[str, list[int]] = {}
    for index, kind in found:
        if added[index].text.strip() not in moved:
            kinds.setdefault(kind, []).append(added[index].number)
    for kind, numbers in list(kinds.items())[:_SECRETS_A_FILE]:
        others = len(set(numbers)) - 1
        more = f", and on {count(others, 'more line')}" if others else ""
        text = f"{change.path} adds what looks like {kind} on line {numbers[0]}{more}."
        yield Fact(kind="secret", text=text, path=change.path, line=numbers[0])
