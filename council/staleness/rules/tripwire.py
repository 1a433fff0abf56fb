"""A decision is due when one of its tripwires has tripped."""

from collections.abc import Iterator
from dataclasses import replace

from council.history import PastCommit
from council.model.due import DueReason
from council.model.globs import matches
from council.model.synthesis import Assumption, Tripwire
from council.repo.changes_over_time import changing_text
from council.repo.gaps import skipping_unreadable_history
from council.repo.repository import literal
from council.staleness.context import RuleContext
from council.staleness.tripwires import well_formed, wire_reason

_MOST_SEARCHED = 200  # commits and files searched for the commit that removed a text


def find(context: RuleContext) -> Iterator[DueReason]:
    for assumption, wire in context.decision.wires:
        if wire.kind == "churn" and well_formed(wire):
            with skipping_unreadable_history(context.code.repo):
                yield from _churned(context, assumption, wire)
        elif wire in context.trips:
            yield _tripped(context, assumption, wire)


def _churned(context: RuleContext, assumption: Assumption, wire: Tripwire) -> Iterator[DueReason]:
    span = context.past.churn_span(context.decision, wire.glob)
    if (lines := span.changed_lines()) > int(wire.value):
        last = span.since[0]
        where = f"{lines:,} so far, last by {context.past.named(last)}"
        yield replace(wire_reason(assumption, wire, where), commit=last.sha)


def _tripped(context: RuleContext, assumption: Assumption, wire: Tripwire) -> DueReason:
    trip, past = context.trips[wire], context.past
    if trip.path:
        reason = wire_reason(assumption, wire, f"at {trip.place}")
        return replace(reason, path=trip.path, line=trip.line)
    if wire.kind == "date":
        return wire_reason(assumption, wire)
    if commit := _removed_by(context, wire):
        return replace(wire_reason(assumption, wire, f"by {past.named(commit)}"), commit=commit.sha)
    where = "in edits that are not committed" if past.history.complete else ""
    return wire_reason(assumption, wire, where)


def _removed_by(context: RuleContext, wire: Tripwire) -> PastCommit | None:
    """The commit that removed the wire's text, or else the last one to touch its files."""
    decision, repo = context.decision, context.code.repo
    since = context.past.of(decision, decision.operative, [wire.glob or "."]).since
    commits = {commit.sha: commit for commit in since[:_MOST_SEARCHED]}
    if wire.kind == "text_vanishes" and len(commits) > 1:
        files = {x for commit in commits.values() for x in commit.paths if matches(wire.glob, x)}
        with skipping_unreadable_history(repo):
            searched = [literal(path) for path in sorted(files)[:_MOST_SEARCHED]]
            if changing := changing_text(repo, list(commits), searched, wire.value):
                return commits[changing[0]]
    return since[0] if since else None
