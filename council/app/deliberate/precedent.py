"""Which recorded decision a `decide` continues, and which recorded verdict may stand in for it."""

from contextlib import suppress
from pathlib import Path

from council.app.log.read import Log
from council.app.workspace import Workspace
from council.model.base import digest
from council.model.entry import Entry
from council.model.state import Decision, Header
from council.repo.repository import literal
from council.repo.subject import Subject

MERGE_QUESTION = "Should this change merge?"


def extended_decision(
    workspace: Workspace, subject: Subject, question: str, log: Log
) -> Decision | None:
    """The decision on the same question whose record was added on this branch."""
    asked = [each for each in log.decisions if _asks(each, question)]
    at_base = _at_base(workspace, subject, asked)
    for decision in asked if subject.base else ():
        if decision.path not in at_base and not _of_another_branch(workspace, subject, decision):
            return decision
    return None


def _of_another_branch(workspace: Workspace, subject: Subject, decision: Decision) -> bool:
    """Stacking brings other branches' records. A branch that is gone is this one, renamed."""
    branch = (decision.change or decision.entries[0]).anchor.branch
    if not subject.branch or branch in (None, subject.branch):
        return False
    return any(workspace.repo.resolve(f"refs/{at}/{branch}") for at in ("heads", "remotes/origin"))


def other_decisions(log: Log, own: Decision | None, question: str | None) -> list[Decision]:
    """An earlier answer to this very question would anchor the seats, so it is not evidence."""
    asked = question if question and question != MERGE_QUESTION else None
    return [each for each in log.decisions if each is not own and not _asks(each, asked)]


def same_input(
    workspace: Workspace, subject: Subject, log: Log, key: str
) -> list[tuple[Decision, Header]]:
    """Verdicts on this very input, oldest first.

    A change that was merged before the base and is proposed again must have been undone in
    between, which its old verdict knows nothing of.
    """
    found = [(d, entry) for d in log.decisions for entry in d.entries if entry.input_key == key]
    spent = _at_base(workspace, subject, [decision for decision, _ in found if decision.merged])
    return sorted((pair for pair in found if pair[0].path not in spent), key=lambda p: p[1].time)


def last_word(decision: Decision, verdict: Header) -> Header:
    """The verdict, or the latest revisit or nudge that has reconsidered that very code since."""
    for later in decision.verdicts[decision.verdicts.index(verdict) + 1 :]:
        same = (later.ballot, later.anchor.patch) == (verdict.ballot, verdict.anchor.patch)
        if later.kind != "decide" and same:
            verdict = later
    return verdict


def note_own(workspace: Workspace, entry: Entry) -> None:
    """Remember that a passed gate came from a deliberation in this clone."""
    if entry.synthesis and entry.synthesis.gate and entry.synthesis.gate.passed:
        with suppress(OSError):
            (mark := _mark(workspace, entry)).parent.mkdir(parents=True, exist_ok=True)
            mark.touch()


def may_open_gate(workspace: Workspace, entry: Entry) -> bool:
    """Anyone who can commit can write a record, so a pass counts only if it was earned here."""
    gate = entry.verdict.gate
    if not gate:
        return False
    return not gate.passed or entry in workspace.vouched or _mark(workspace, entry).exists()


def _mark(workspace: Workspace, entry: Entry) -> Path:
    return workspace.repo.cache_dir / "passed" / digest(entry.meta.id, entry.meta.input_key)


def _asks(decision: Decision, question: str | None) -> bool:
    return any(entry.question == question for entry in decision.entries[:1])


def _at_base(workspace: Workspace, subject: Subject, decisions: list[Decision]) -> set[str]:
    """Folders in the base commit, among them those of the decisions that it has."""
    if not (decisions and subject.base):
        return set()
    folders = {f"{literal(each.path.rpartition('/')[0])}/" for each in decisions}
    return set(workspace.repo.names("ls-tree", "-z", "--name-only", subject.base, "--", *folders))
