"""Gathers the signs that history holds against one decision."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from council.model.due import DueReason
from council.model.globs import is_glob
from council.model.state import Decision
from council.model.synthesis import Assumption, Tripwire
from council.repo.gaps import skipping_unreadable_history
from council.repo.repository import Repository
from council.staleness.history_reader import DecisionHistory, HistoryReader
from council.staleness.rules import ChangeFate, changed_lines, deletion, turnover
from council.staleness.tripwires import SourceTree, well_formed, wire_reason


@dataclass(frozen=True)
class Aftermath:
    paths: list[str]  # the decision's paths, with files under their present names
    reasons: list[DueReason]


def present_name(past: HistoryReader, pattern: str) -> str:
    return pattern if is_glob(pattern) else past.history.fate(pattern).path or pattern


def survey(
    repo: Repository, past: HistoryReader, code: SourceTree, decision: Decision
) -> Aftermath:
    """A sign that depends on an unreadable file is left out."""
    paths = list(
        dict.fromkeys(path for each in decision.paths for path in _present(past, code, each))
    )
    remaining = len({path for pattern in paths for path in code.paths.matching(pattern)})
    reasons: list[DueReason] = []
    if change := decision.change:
        files = [file for file in change.anchor.files if file.path in change.paths]
        span = past.of(
            decision, patterns=[*change.paths, *(f.old_path for f in files if f.old_path)]
        )
        if span.since:
            fate = ChangeFate(span, files, repo)
            undone = [*filter(None, [fate.revert()])] or [*deletion(span, remaining)]
            reasons += undone or _readable(repo, fate.fixes(), fate.rewrite())
    elif decision.paths:
        looked = [e for e in decision.entries if e.ruling or (e.kind == "accept" and e.text)]
        span = past.of(decision, looked[-1] if looked else None)
        if span.since:
            reasons += [*deletion(span, remaining)] or _readable(repo, turnover(span, remaining))
    churned = (_churn(past, decision, assumption, wire) for assumption, wire in decision.wires)
    return Aftermath(paths, reasons + _readable(repo, *churned))


def _readable(repo: Repository, *signs: Iterator[DueReason]) -> list[DueReason]:
    reasons: list[DueReason] = []
    for sign in signs:
        with skipping_unreadable_history(repo):
            reasons += sign
    return reasons


def _present(past: HistoryReader, code: SourceTree, pattern: str) -> list[str]:
    """A folder that has moved is found by where its files went."""
    if code.paths.matching(pattern):
        return [pattern]
    moved = (past.history.fate(path).path for path in past.history.paths_matching(pattern))
    return [*filter(None, moved)] or [pattern]


def churn_span(past: HistoryReader, decision: Decision, wire: Tripwire) -> DecisionHistory:
    """The commits whose lines count towards a churn wire."""
    start = None if decision.operative is decision.change else decision.operative
    return past.of(decision, start, [wire.glob])


def _churn(
    past: HistoryReader, decision: Decision, assumption: Assumption, wire: Tripwire
) -> Iterator[DueReason]:
    if wire.kind == "churn" and well_formed(wire):
        span = churn_span(past, decision, wire)
        if (lines := changed_lines(span)) > int(wire.value):
            last = span.since[0]
            reason = wire_reason(assumption, wire, f"{lines:,} so far, last by {past.named(last)}")
            yield replace(reason, commit=last.sha)
