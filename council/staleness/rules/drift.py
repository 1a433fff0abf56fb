"""A record is due when code that it relies on has gone, and a proposal when its code has come."""

from collections import defaultdict
from collections.abc import Iterator

from council.history import PastCommit
from council.model.base import digest
from council.model.due import DueName, DueReason
from council.model.text import count
from council.relevance.mentions import Mention
from council.source.kinds import is_source
from council.staleness.context import RuleContext
from council.staleness.named_code import WEIGHTS, NameEvent

# The share of its named code that must have gone.
_ENOUGH = 0.2
_ENOUGH_IF_DECIDED = 0.1  # when the decision section itself names some of it
_ENOUGH_IF_PROPOSED = 0.5
_COMMITS_SHOWN = 3
_NAMES_SHOWN = 3  # for each commit


def drift(context: RuleContext) -> Iterator[DueReason]:
    decision, named = context.decision, context.named_code
    if not (gone := named.gone(decision)) or context.is_undone:
        return
    present = named.present(decision)
    lost = _weight([each.mention for each in gone])
    share = lost / (lost + _weight(present))
    enough = _ENOUGH_IF_DECIDED if gone[0].mention.use == "decision" else _ENOUGH
    if share < (enough if decision.stands else _ENOUGH_IF_PROPOSED) or (present and lost < 1):
        return
    lead = "Code that it names is gone."
    if present:
        verb = "is" if len(gone) == 1 else "are"
        lead = (
            f"{len(gone)} of the {len(gone) + len(present)} names in it {verb} gone from the code."
        )
    yield _reason(context, "drift", lead, gone, share)


def shipped(context: RuleContext) -> Iterator[DueReason]:
    """At least a third of the new code that the proposal names must be there."""
    decision, named = context.decision, context.named_code
    if not (decision.adr and decision.status == "proposed"):
        return
    arrived = named.arrived(decision)
    awaited = [
        each
        for each in named.absent(decision)
        if each.use in ("decision", "prose") and (not each.is_path or is_source(each.name))
    ]
    built = _weight([each.mention for each in arrived])
    if built >= 1 and 2 * built >= len(awaited):
        lead = "It is still proposed, but its code has shipped."
        yield _reason(context, "shipped", lead, arrived, built / (built + len(awaited)))


def _weight(mentions: list[Mention]) -> float:
    return sum(WEIGHTS[each.use] for each in mentions)


def _reason(
    context: RuleContext, kind: str, lead: str, events: list[NameEvent], share: float
) -> DueReason:
    decision = context.decision
    record = context.named_code.code.records[decision.id]
    by_commit: dict[PastCommit, list[DueName]] = defaultdict(list)
    names = []
    for event in events:
        line = event.mention.line if record.is_file else None
        names.append(DueName(event.mention.name, line, event.commit.sha, event.path))
        by_commit[event.commit].append(names[-1])
    shown = list(by_commit.items())[:_COMMITS_SHOWN]
    sentences = [_sentence(context, kind, commit, found) for commit, found in shown]
    if rest := len(names) - sum(len(found) for _, found in shown):
        sentences.append(f"Other commits account for {rest} more.")
    key = f"{kind}:{digest(sorted(each.name for each in names))[:12]}"
    text, first = " ".join([lead, *sentences]), names[0]
    return DueReason(
        kind, key, text, first.commit, decision.path, first.line, names=(*names,), strength=share
    )


def _sentence(context: RuleContext, kind: str, commit: PastCommit, names: list[DueName]) -> str:
    listed = [f"`{x.name}`" + (f" (line {x.line})" if x.line else "") for x in names[:_NAMES_SHOWN]]
    if len(names) > _NAMES_SHOWN:
        listed.append(count(len(names) - _NAMES_SHOWN, "other"))
    subject = " and ".join(filter(None, [", ".join(listed[:-1]), listed[-1]]))
    verb = "added" if kind == "shipped" else "removed or renamed"
    return (
        f"{subject} {'was' if len(names) == 1 else 'were'} {verb} by {context.past.named(commit)}."
    )
