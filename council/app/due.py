"""`council due`: which decisions need another look, and why."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from council.app.log.committed import read_log_with, with_records_of
from council.app.log.read import Log, read_log
from council.app.log.removed import removed_decisions
from council.app.owners import DecisionOwners
from council.app.workspace import Workspace
from council.model.due import DueReason
from council.model.entry import UnreadableEntry
from council.model.errors import CouncilError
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
    owners: Sequence[str] = ()  # from CODEOWNERS, the main one first

    @property
    def strongest(self) -> DueReason:
        return min(self.reasons, key=_rank)

    @property
    def main_owner(self) -> str:
        return next(iter(self.owners), "")

    def as_json(self) -> dict[str, Any]:
        reasons = [each.as_json() for each in self.reasons]
        return self.decision.as_json() | {"reasons": reasons, "owners": [*self.owners]}


@dataclass(frozen=True)
class DueReport:
    due: list[Due]  # most urgent first
    standing: int
    damage: list[UnreadableEntry]
    history_gap: HistoryGap | None
    contested: list[Decision]  # they need a person's ruling rather than another look
    unchecked: list[str]  # each says which tripwire could not be checked, and why
    owner: str | None = None  # set if only this owner's decisions are listed

    @property
    def history_known(self) -> bool:
        """Whether every commit could be read. If not, more decisions may be due."""
        return not (self.history_gap and self.history_gap.hides_commits)

    def by_owner(self, most: int) -> dict[str, list[Due]]:
        """At most so many due decisions, by main owner. The owners take turns to give one."""
        owned: dict[str, list[Due]] = defaultdict(list)
        turns = []
        for each in self.due:
            turns.append((len(owned[each.main_owner]), each))
            owned[each.main_owner].append(each)
        shown: dict[str, list[Due]] = defaultdict(list)
        for _, each in sorted(turns, key=lambda turn: turn[0])[:most]:
            shown[each.main_owner].append(each)
        return dict(shown)


def checker_for(
    workspace: Workspace, subject: Subject | None = None, emit: Emit = ignore
) -> StalenessChecker:
    """A checker of the subject: by default the checkout, with its uncommitted edits."""
    subject = subject or workspace.code_today()
    records, at = workspace.settings.records, workspace.read_at_commit
    return StalenessChecker(workspace.repo, subject, records, workspace.screen, at, emit)


def due(workspace: Workspace, emit: Emit = ignore, owner: str | None = None) -> DueReport:
    """Finds the due decisions. In a sparse checkout, records and settings are read from HEAD."""
    head = workspace.repo.head() if workspace.repo.sparse and not workspace.pinned else None
    if head:
        workspace = with_records_of(workspace, head)
    with checker_for(workspace, emit=emit) as checker:
        log = read_log_with(workspace, bases=[], own=head) if head else read_log(workspace)
        owners = DecisionOwners(checker)
        owner = None if owner is None else owners.named(owner)
        report = due_among(workspace, checker, log, checker.record_log)
        found = [replace(x, owners=owners.of(x.decision, x.reasons)) for x in report.due]
        contested = report.contested
        if owner:
            found = [each for each in found if owner in each.owners]
            contested = [each for each in contested if owner in owners.of(each, [])]
    return replace(report, due=found, contested=contested, owner=owner)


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
    found.sort(key=lambda each: (_rank(each.strongest), -sum(map(_size, each.reasons))))
    contested = [decision for decision in standing if decision.status == "contested"]
    gap, unchecked = history_gap(workspace.repo), checker.unchecked(standing)
    return DueReport(found, len(standing), log.damage, gap, contested, unchecked)


def _rank(reason: DueReason) -> tuple[int, float]:
    return RULES[reason.kind].urgency, -reason.strength


def _size(reason: DueReason) -> int:
    return len(reason.names) or 1


def check_for_alerts(workspace: Workspace, decisions: Sequence[Decision]) -> list[str]:
    """Completes each decision's `alerts`, and returns warnings.

    If git fails on the work tree, a warning says so, since the decisions can still be shown.
    """
    watched = [each for each in decisions if each.can_be_due and not each.due_reasons]
    if not watched:
        return []
    try:
        with checker_for(workspace) as checker:
            checker.reasons(watched)
    except CouncilError as error:
        return [workspace.redact(f"Today's code was not checked. {error}")]
    return []
