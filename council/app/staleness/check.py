"""`council check`: what history and standing decisions say about a change, with no model."""

from dataclasses import dataclass
from typing import Any

from council.app.inquiry import open_inquiry
from council.app.log.read import read_log
from council.app.requests import SubjectRequest
from council.app.staleness.governance import governance_facts
from council.app.workspace import Workspace
from council.evidence.facts import history_facts
from council.model.entry import Damage
from council.model.evidence import Fact
from council.repo.diff import read_changes

_GRAVEST_FIRST = ("secret", "tripwire", "tried-before", "perhaps-forgotten", "decision")


@dataclass(frozen=True)
class Checked:
    facts: list[Fact]
    files: int
    label: str  # what the change was compared with
    history_known: bool  # False in a shallow clone, where silence proves nothing
    damage: list[Damage]

    @property
    def passed(self) -> bool:
        """The gate: only a tripwire that this change trips fails it."""
        return all(fact.kind != "tripwire" for fact in self.facts)

    def as_json(self) -> dict[str, Any]:
        return {
            "findings": [fact.model_dump(exclude_none=True) for fact in self.facts],
            "files": self.files,
            "history_known": self.history_known,
            "passed": self.passed,
        }


def check(workspace: Workspace, request: SubjectRequest) -> Checked:
    repo, inquiry = workspace.repo, open_inquiry(workspace, request)
    subject = inquiry.subject
    if not (changes := read_changes(repo, subject.base, subject.tree, inquiry.records)):
        return Checked([], 0, subject.label, True, [])
    log = read_log(workspace)
    files = [change.anchored for change in changes]
    facts = governance_facts(workspace, subject, files, log.decisions)
    facts += history_facts(repo, inquiry, changes)
    facts.sort(key=lambda fact: _GRAVEST_FIRST.index(fact.kind))
    return Checked(facts, len(changes), subject.label, not repo.shallow, log.damage)
