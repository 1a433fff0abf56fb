"""`council due`: which decisions need another look, and why."""

from dataclasses import dataclass
from typing import Any

from council.app.log.committed import read_log_with, with_records_of
from council.app.log.read import Log, read_log
from council.app.log.removed import removed_decisions
from council.app.workspace import Workspace
from council.model.due import DueReason
from council.model.entry import UnreadableEntry
from council.model.events import Emit, ignore
from council.model.state import Decision
from council.repo.gaps import HistoryGap, history_gap
from council.repo.record_log import RecordLog
from council.repo.subject import Subject
from council.staleness.checker import StalenessChecker
from council.staleness.rules import RULES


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
    unchecked: list[str]  # each says which tripwire could not be checked, and why

    @property
    def history_known(self) -> bool:
        """Whether every commit could be read. If not, more decisions may be due."""
        return not (self.history_gap and self.history_gap.hides_commits)


def checker_for(
    workspace: Workspace, subject: Subject | None = None, emit: Emit = ignore
) -> StalenessChecker:
    """A checker of the subject: by default the checkout, with its uncommitted edits."""
    subject = subject or workspace.code_today()
    records, at = workspace.settings.records, workspace.read_at_commit
    return StalenessChecker(workspace.repo, subject, records, workspace.screen, at, emit)


def due(workspace: Workspace, emit: Emit = ignore) -> DueReport:
    """Finds the due decisions. In a sparse checkout, records and settings are read from HEAD."""
    head = workspace.repo.head() if workspace.repo.sparse else None
    if head:
        workspace = with_records_of(workspace, head)
    with checker_for(workspace, emit=emit) as checker:
        log = read_log_with(workspace, bases=[], own=head) if head else read_log(workspace)
        return due_among(workspace, checker, log, checker.record_log)


def due_among(
    workspace: Workspace,
    checker: StalenessChecker,
    log: Log,
    record_log: RecordLog | None = None,
) -> DueReport:
    """Checks the log's decisions and, given a `record_log`, those that a revert has deleted."""
    standing = [decision for decision in log.decisions if decision.stands]
    watched = [decision for decision in log.decisions if decision.can_be_due]
    reasons = checker.reasons(watched)
    removed = removed_decisions(workspace, log, record_log) if record_log else []
    found = [Due(each.decision, each.decision.due_reasons) for each in removed]
    found += [Due(each, reasons[each.id]) for each in watched if reasons[each.id]]
    found.sort(key=lambda each: min((RULES[x.kind].urgency, -x.strength) for x in each.reasons))
    contested = [decision for decision in standing if decision.status == "contested"]
    gap, unchecked = history_gap(workspace.repo), checker.unchecked(standing)
    return DueReport(found, len(standing), log.damage, gap, contested, unchecked)
