"""Finds the recorded decision that a `decide` continues."""

from council.app.log.read import Log
from council.app.workspace import Workspace
from council.model.state import Decision
from council.repo.listing import children_of
from council.repo.subject import Subject

MERGE_QUESTION = "Should this change merge?"


def extended_decision(
    workspace: Workspace, subject: Subject, question: str, log: Log
) -> Decision | None:
    """The decision on the same question whose record was added on this branch."""
    asked = [each for each in log.decisions if _asks(each, question)]
    at_base = _at_base(workspace, subject, asked)
    for decision in asked if subject.base else ():
        if decision.path not in at_base and not of_another_branch(workspace, subject, decision):
            return decision
    return None


def of_another_branch(workspace: Workspace, subject: Subject, decision: Decision) -> bool:
    """Whether the decision was made on another branch that still exists.

    Stacking brings other branches' records. A branch that is gone is this one, renamed.
    """
    branch = (decision.change or decision.entries[0]).anchor.branch
    if not subject.branch or branch in (None, subject.branch):
        return False
    return any(workspace.repo.resolve(f"refs/{at}/{branch}") for at in ("heads", "remotes/origin"))


def other_decisions(log: Log, own: Decision | None, question: str | None) -> list[Decision]:
    """The decisions to show as evidence: all but those that answer this very question."""
    asked = question if question and question != MERGE_QUESTION else None
    return [each for each in log.decisions if each is not own and not _asks(each, asked)]


def without_merged(
    workspace: Workspace, subject: Subject, decisions: list[Decision]
) -> list[Decision]:
    """Leaves out the decisions whose change was merged before the base.

    Such a change, proposed again, was undone in between, which its old verdict knows nothing of.
    """
    at_base = _at_base(workspace, subject, [each for each in decisions if each.merged])
    return [each for each in decisions if not (each.merged and each.path in at_base)]


def _asks(decision: Decision, question: str | None) -> bool:
    return any(entry.question == question for entry in decision.entries[:1])


def _at_base(workspace: Workspace, subject: Subject, decisions: list[Decision]) -> set[str]:
    """Folders in the base commit, among them those of the decisions that it has."""
    if not (decisions and subject.base):
        return set()
    folders = {each.path.rpartition("/")[0] for each in decisions}
    return children_of(workspace.repo, subject.base, folders)
