"""`council due`: which decisions need another look, and why."""

from contextlib import nullcontext
from dataclasses import dataclass, replace
from typing import Any

from council.app.log.read import Log, read_log
from council.app.log.removed import Removed, removed_decisions
from council.app.staleness.watch import Watch, next_command
from council.app.workspace import Workspace
from council.model.due import Reason
from council.model.entry import Damage
from council.model.state import Decision
from council.model.text import clip

_URGENCY = ("reverted", "tripwire", "deleted", "fixes", "churn", "review-date", "no-outcome")


@dataclass(frozen=True)
class Due:
    decision: Decision
    reasons: list[Reason]

    def as_json(self) -> dict[str, Any]:
        return self.decision.as_json() | {"reasons": [each.as_json() for each in self.reasons]}


@dataclass(frozen=True)
class DueReport:
    due: list[Due]  # most urgent first
    standing: int
    damage: list[Damage]
    history_known: bool  # False in a shallow clone, where silence proves nothing
    contested: list[Decision]  # they need a person's ruling rather than another look


def due(workspace: Workspace, log: Log | None = None, watch: Watch | None = None) -> DueReport:
    log = log or read_log(workspace)
    standing = [decision for decision in log.decisions if decision.stands]
    found = [_removed(workspace, each) for each in removed_decisions(workspace, log)]
    if standing:
        with nullcontext(watch) if watch else Watch(workspace) as watching:
            reasons = watching.reasons(standing)
        found += [Due(each, reasons[each.id]) for each in standing if reasons[each.id]]
    found.sort(key=lambda each: min(_URGENCY.index(reason.kind) for reason in each.reasons))
    contested = [decision for decision in standing if decision.status == "contested"]
    return DueReport(found, len(standing), log.damage, not workspace.repo.shallow, contested)


def _removed(workspace: Workspace, removed: Removed) -> Due:
    commit = removed.commit
    subject = clip(workspace.redact(commit.subject), 72)
    text = (
        f'Its change was reverted by {commit.sha[:10]} ({commit.date}, "{subject}"), which also '
        "deleted its record. An outcome or a revisit restores it."
    )
    reason = Reason("reverted", f"reverted:{commit.sha}", text, commit.sha)
    return Due(removed.decision, [replace(reason, command=next_command(removed.decision, reason))])
