"""Finds decisions whose records were deleted with their change, as reverting a squash does."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date

from council.app.log.read import Log, UnknownDecision, read_log
from council.app.workspace import Workspace
from council.model.due import DueReason
from council.model.state import Decision, replay
from council.model.text import clip
from council.repo.changes_over_time import paths_changed_by
from council.repo.gaps import skipping_unreadable_history
from council.repo.objects import Commit, read_commits
from council.repo.record_log import RecordLog, read_record_log
from council.staleness.rules import with_command
from council.store.entries import write_folder
from council.store.history import files_at, summaries_at


@dataclass(frozen=True)
class Removed:
    decision: Decision
    commit: Commit  # the one that deleted it
    last_seen: str  # a commit that still has it


def removed_decisions(workspace: Workspace, log: Log, history: RecordLog) -> list[Removed]:
    """Lists the decisions deleted with their code. One deleted on its own was meant to go."""
    repo = workspace.repo
    present = {decision.id for decision in log.decisions}
    found: dict[str, Removed] = {}
    for sha, folders in reversed(history.deletions.items()):
        for folder in folders:
            if folder in log.index.stamps or folder.rpartition("/")[0] in folders:
                continue
            with skipping_unreadable_history(repo):
                for removed in _removed_with_its_code(workspace, sha, folder):
                    if removed.decision.id not in present:
                        found.setdefault(removed.decision.id, removed)
    return list(found.values())


def _removed_with_its_code(workspace: Workspace, sha: str, folder: str) -> Iterator[Removed]:
    repo = workspace.repo
    summaries, _ = summaries_at(repo, f"{sha}^", folder, workspace.screen.summaries)
    merged = {summary.decision for summary in summaries}
    for decision in replay(summaries, [], merged):
        touched = paths_changed_by(repo, sha)
        if decision.stands and any(decision.governs(path) for path in touched):
            commit = read_commits(repo, "-1", sha)[0]
            decision.due_reasons = [with_command(decision, _revert_reason(workspace, commit))]
            yield Removed(decision, commit, f"{sha}^")


def _revert_reason(workspace: Workspace, commit: Commit) -> DueReason:
    subject = clip(workspace.redact(commit.subject), 72)
    text = (
        f'Its change was reverted by {commit.sha[:10]} ({commit.date}, "{subject}"), which also '
        "deleted its record. An outcome or a revisit restores it."
    )
    return DueReason("reverted", f"reverted:{commit.sha}", text, commit.sha)


def read_log_with_removed(workspace: Workspace) -> Log:
    """Reads the log, and adds the decisions that a revert deleted."""
    log = read_log(workspace)
    history = read_record_log(workspace.repo, workspace.repo.head(), workspace.settings.records)
    removed = [each.decision for each in removed_decisions(workspace, log, history)]
    decisions = [*log.decisions, *removed]
    decisions.sort(key=lambda each: each.date or date.min, reverse=True)
    return replace(log, decisions=decisions)


def find_removed(
    workspace: Workspace, log: Log, reference: str, otherwise: UnknownDecision
) -> Removed:
    history = read_record_log(workspace.repo, workspace.repo.head(), workspace.settings.records)
    removed = {each.decision.id: each for each in removed_decisions(workspace, log, history)}
    try:
        return removed[
            Log([each.decision for each in removed.values()], [], log.index).find(reference).id
        ]
    except UnknownDecision:
        raise otherwise from None


def find_or_restore(workspace: Workspace, reference: str) -> tuple[Log, Decision]:
    """Like `Log.find`, but a decision that a revert deleted is first put back in the work tree."""
    log = read_log(workspace)
    try:
        return log, log.find(reference)
    except UnknownDecision as unknown:
        gone = find_removed(workspace, log, reference, unknown)
    repo, folder = workspace.repo, gone.decision.path
    write_folder(repo.root, folder, files_at(repo, gone.last_seen, folder), repo.worktree_cache)
    log = read_log(workspace)
    restored = log.find(gone.decision.id)
    restored.merged = True  # its record is no longer on the default branch to show that it was
    return log, restored
