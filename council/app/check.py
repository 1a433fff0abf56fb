"""`council check`: what history and standing decisions say about a change, with no model."""

from dataclasses import dataclass, replace
from typing import Any

from council.app.evidence_request import evidence_request_for
from council.app.log.committed import read_log_with, with_records_of, with_trusted_base
from council.app.log.read import Log, read_log
from council.app.requests import SubjectRequest
from council.app.workspace import Workspace
from council.evidence.facts import history_facts
from council.model.entry import UnreadableEntry
from council.model.evidence import Fact
from council.model.globs import matches
from council.repo.diff import read_changes
from council.repo.gaps import HistoryGap, history_gap
from council.repo.subject import Subject, newest
from council.repo.trees import apply_edits
from council.staleness.governance import govern

_GRAVEST_FIRST = ("secret", "tripwire", "tried-before", "perhaps-forgotten", "decision")


@dataclass(frozen=True)
class Checked:
    facts: list[Fact]
    files: int
    label: str  # what the change was compared with
    history_gap: HistoryGap | None
    damage: list[UnreadableEntry]
    unchecked: list[str]  # each says which tripwires could not be checked, and why

    @property
    def history_known(self) -> bool:
        """Whether all of history could be read. If not, earlier attempts may have been missed."""
        return self.history_gap is None

    @property
    def failures(self) -> list[str]:
        """Why the gate fails: the tripwires that this change trips, or for all we know may."""
        return [*(fact.text for fact in self.facts if fact.kind == "tripwire"), *self.unchecked]

    @property
    def passed(self) -> bool:
        return not self.failures

    def as_json(self) -> dict[str, Any]:
        return {
            "findings": [fact.model_dump(exclude_none=True) for fact in self.facts],
            "files": self.files,
            "history_known": self.history_known,
            "unchecked": self.unchecked,
            "passed": self.passed,
        }


def check(workspace: Workspace, request: SubjectRequest) -> Checked:
    repo, gating = workspace.repo, with_trusted_base(workspace)
    evidence_request = evidence_request_for(gating, request)
    subject = _with_targets(gating, evidence_request.subject)
    bases = [*subject.targets, *([subject.base] if request.staged and subject.base else [])]
    # The change does not get to say which folder is left unchecked.
    trusted = with_records_of(workspace, bases[0]) if bases else workspace
    records = trusted.settings.records
    if not (changes := read_changes(repo, subject.base, subject.tree, records)):
        return Checked([], 0, subject.label, None, [], [])
    if workspace.read_at_commit:  # nothing that a pull request writes is trusted
        log = read_log(workspace)
    else:
        log = read_log_with(workspace, bases, subject.tree, staged=request.staged)
    moved = workspace.settings.records
    if moved != records:  # the records in that folder quote the text that wires look for
        code = {each.path for each in read_changes(repo, subject.base, subject.tree, moved)}
        changes = [each for each in changes if each.path in code]
        tree = apply_edits(repo, subject.base, subject.tree, [each.anchored for each in changes])
        subject = replace(subject, tree=tree)
    screen, at = workspace.screen, workspace.read_at_commit
    governed = govern(repo, records, screen, subject, changes, log.decisions, at)
    facts = [*governed.facts, *history_facts(repo, evidence_request, changes)]
    facts.sort(key=lambda fact: _GRAVEST_FIRST.index(fact.kind))
    folders = {moved, *(with_records_of(workspace, each).settings.records for each in bases)}
    unchecked = [*map(workspace.redact, _unreadable(log, folders)), *governed.unchecked]
    return Checked(facts, len(changes), subject.label, history_gap(repo), log.damage, unchecked)


def _with_targets(workspace: Workspace, subject: Subject) -> Subject:
    if workspace.read_at_commit:
        return replace(subject, targets=(workspace.read_at_commit,))
    targets = subject.targets or newest(workspace.repo, [*workspace.default_branches.values()])
    return replace(subject, targets=targets)


def _unreadable(log: Log, folders: set[str]) -> list[str]:
    """Damaged entries, and those damaged ADRs that have entries: no others have tripwires."""
    extended = {each.id for each in log.decisions if each.entries}
    return [
        f"{each.path} cannot be read, and may hold a tripwire: {each.problem}."
        for each in log.damage
        if each.path in extended or any(matches(folder, each.path) for folder in folders)
    ]
