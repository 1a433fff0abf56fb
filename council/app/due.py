"""`council due`: which decisions need another look, and why."""

from concurrent.futures import Future
from dataclasses import dataclass, replace
from typing import Any

from council.app.log.committed import read_log_with, with_records_of
from council.app.log.read import Log, read_log
from council.app.log.removed import Removed, removed_decisions
from council.app.staleness.watch import StalenessChecker, next_command
from council.app.workspace import Workspace
from council.model.due import DueReason
from council.model.entry import UnreadableEntry
from council.model.state import Decision
from council.model.text import clip
from council.repo.gaps import HistoryGap, history_gap
from council.repo.record_log import RecordLog

_URGENCY = ("reverted", "tripwire", "deleted", "fixes", "churn", "review-date", "no-outcome")


@dataclass(frozen=True)
class Due:
    decision: Decision
    reasons: list[DueReason]

    def as_json(self) -> dict[str, Any]:
        return self.decision.as_json() | {"reasons": [each.as_json() for each in self.reasons]}


@dataclass(frozen=True)
class DueReport:
    due: list[Due]  # most urgent first
    standing: int
    damage: list[UnreadableEntry]
    history_gap: HistoryGap | None
    contested: list[Decision]  # they need a person's ruling rather than another look

    @property
    def history_known(self) -> bool:
        """If False, silence proves nothing."""
        return not (self.history_gap and self.history_gap.hides_commits)


def due(workspace: Workspace) -> DueReport:
    """A sparse checkout may lack records and settings, so those of HEAD are read from git."""
    head = workspace.repo.head() if workspace.repo.sparse else None
    if head:
        workspace = with_records_of(workspace, head)
    with StalenessChecker(workspace) as checker:
        record_log = checker.record_log
        log = read_log_with(workspace, bases=[], own=head) if head else read_log(workspace)
        return due_among(workspace, checker, log, record_log)


def due_among(
    workspace: Workspace,
    checker: StalenessChecker,
    log: Log,
    record_log: Future[RecordLog] | None = None,
) -> DueReport:
    """With a `record_log`, also the decisions whose records a revert has deleted."""
    standing = [decision for decision in log.decisions if decision.stands]
    reasons = checker.reasons(standing) if standing else {}
    removed = removed_decisions(workspace, log, record_log.result()) if record_log else []
    found = [_removed(workspace, each) for each in removed]
    found += [Due(each, reasons[each.id]) for each in standing if reasons[each.id]]
    found.sort(key=lambda each: min(_URGENCY.index(reason.kind) for reason in each.reasons))
    contested = [decision for decision in standing if decision.status == "contested"]
    return DueReport(found, len(standing), log.damage, history_gap(workspace.repo), contested)


def _removed(workspace: Workspace, removed: Removed) -> Due:
    commit = removed.commit
    subject = clip(workspace.redact(commit.subject), 72)
    text = (
        f'Its change was reverted by {commit.sha[:10]} ({commit.date}, "{subject}"), which also '
        "deleted its record. An outcome or a revisit restores it."
    )
    reason = DueReason("reverted", f"reverted:{commit.sha}", text, commit.sha)
    return Due(removed.decision, [replace(reason, command=next_command(removed.decision, reason))])
