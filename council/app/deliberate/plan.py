"""What `decide` works out before it calls a model, which `council context` shows."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

from council.app.deliberate.open_findings import open_findings
from council.app.deliberate.recorded_evidence import user_evidence_so_far
from council.app.deliberate.reuse import input_key, material_key
from council.app.deliberate.same_decision import (
    MERGE_QUESTION,
    extended_decision,
    other_decisions,
    without_merged,
)
from council.app.evidence_request import evidence_request_for, user_text
from council.app.log.read import Log, load_timeline, read_log
from council.app.panel.cost import Estimate, estimate, with_lookups_capped
from council.app.panel.session import PanelSession
from council.app.requests import DecideRequest, Observer
from council.app.workspace import Workspace
from council.engine.schemas import enum_value
from council.evidence.collect import changes_of, collect, unread_paths
from council.evidence.request import Additions
from council.model.base import ABSTAIN, INCONCLUSIVE, QuestionKind
from council.model.deliberation import DeliberationInput, OpenFindings
from council.model.entry import Entry
from council.model.errors import CouncilError, NoSeats
from council.model.evidence import Evidence, EvidencePack, Fact
from council.model.limits import MAX_OPTIONS
from council.model.seat import SeatInfo
from council.model.state import Decision, EntrySummary
from council.model.text import estimate_tokens, one_line
from council.repo.changes_over_time import last_commit_outside
from council.repo.patch import Patch
from council.repo.repository import Repository
from council.staleness.governance import govern

_MOST_FACTS = 8


class DecisionPlan:
    """Each part is worked out when first needed, so a reused verdict collects no evidence."""

    def __init__(
        self,
        session: PanelSession,
        options: Sequence[str] = (),
        given: Sequence[Evidence] = (),
        remembered: OpenFindings | None = None,
        runner_checkout: Repository | None = None,
    ) -> None:
        """`given` items are sent to the panel, but are no part of the input key.

        `remembered` holds the open findings of a verdict whose record is lost. With a
        `runner_checkout`, a very large tree is searched only in part.
        """
        self.session = session
        self._workspace = workspace = session.workspace
        self._request = request = session.evidence_request
        self._given = given
        self._remembered = remembered
        self._runner_checkout = runner_checkout
        self._question = request.question or MERGE_QUESTION
        self._options = _options(workspace, request.question, options)
        self.patch = Patch(
            workspace.repo, request.subject.base, changes_of(workspace.repo, request)
        )

    @cached_property
    def key(self) -> str:
        """The input key. With no patch to compare, the evidence must be the same."""
        if self.patch.changes:
            unread = unread_paths(self._workspace.repo, self._request, self.patch.changes)
            return self._key_for((self.patch.edits, unread))
        for entry in (each for decision in self.log.decisions for each in decision.verdicts):
            if entry.input_key and entry.sources_key and entry.sources_key == self.sources_key:
                return entry.input_key  # the same sources give the same evidence
        items = [each for each in self._pack.items if each.kind != "correction"]
        return self._key_for([(each.kind, each.text) for each in items])

    @cached_property
    def sources_key(self) -> str | None:
        """With no patch: a fingerprint of the inputs, the files, the history and the log.

        A context command may answer differently each time, so with one there is none.
        """
        if self.patch.changes or self._request.attachments.context_command:
            return None
        repo, records = self._workspace.repo, self._workspace.settings.records
        subject = self._request.subject
        files = self.session.code.fingerprint(".")
        history = subject.head and last_commit_outside(repo, subject.head, records), repo.shallow
        log = [(each.id, each.status, each.heads) for each in self._others]
        return self._key_for((files, history, log))

    def _key_for(self, code: object) -> str:
        material = material_key(self._workspace, self._request, code)
        return input_key(self.session, (self._question, self._options), material)

    @cached_property
    def log(self) -> Log:
        return read_log(self._workspace)

    @cached_property
    def decision(self) -> Decision | None:
        """The decision that a new verdict joins: the one on this very subject, or the branch's."""
        if self._on_branch and self.verdicts_on_subject(self._on_branch):
            return self._on_branch
        same = [each for each in self.log.decisions if self._has_same_subject(each)]
        same = without_merged(self._workspace, self._request.subject, same)
        return same[0] if same else self._on_branch

    @cached_property
    def timeline(self) -> list[Entry]:
        if self.decision and self.decision is not self._on_branch:
            return load_timeline(self._workspace, self.decision)[0]
        return self._branch_timeline

    def open_findings(self, resumed: Entry | None = None) -> OpenFindings:
        """The findings that the panel must rule on. `resumed` is a verdict that lacked a seat."""
        return self._remembered or open_findings(self.decision, self.timeline, resumed)

    def verdicts_on_subject(self, decision: Decision) -> list[EntrySummary]:
        """The decision's verdicts on this question and this very patch, by any panel."""
        asked = [entry for entry in decision.verdicts if entry.question == self._question]
        if not self.patch.changes:
            return [entry for entry in asked if not entry.anchor.patch]
        return [entry for entry in asked if self.patch.was_reviewed_in(entry.anchor)]

    @property
    def shows_another_patch(self) -> bool:
        """Whether the decision's last review was of a patch other than this one."""
        own = self.decision
        return own is not None and own.change not in (None, *self.verdicts_on_subject(own))

    @cached_property
    def decision_facts(self) -> list[Fact]:
        """The decisions that bear on the change, and the tripwires that it trips."""
        workspace, subject = self._workspace, self._request.subject
        repo, records = workspace.repo, workspace.settings.records
        changes, at = self.patch.changes, workspace.read_at_commit
        governed = govern(repo, records, workspace.screen, subject, changes, self._others, at)
        return governed.facts[:_MOST_FACTS]

    @cached_property
    def inputs(self) -> DeliberationInput:
        asks = self._request.question is not None
        ballot: QuestionKind = "options" if self._options else "open" if asks else "change"
        return DeliberationInput(
            self._question,
            ballot,
            self._pack,
            self.key,
            self._options,
            self.session.mode,
            self.session.request.research,
            open_findings=self.open_findings(),
        )

    @cached_property
    def _pack(self) -> EvidencePack:
        given = [*self._given, *user_evidence_so_far(self._branch_timeline, ["correction"])]
        additions = Additions(
            self._others,
            given,
            self.decision_facts,
            decisions_at=self._workspace.read_at_commit,
            runner_checkout=self._runner_checkout,
        )
        repo, budget = self._workspace.repo, self.session.budget
        return collect(repo, self._request, budget, additions, changes=self.patch.changes)

    @cached_property
    def _on_branch(self) -> Decision | None:
        return extended_decision(self._workspace, self._request.subject, self._question, self.log)

    @cached_property
    def _branch_timeline(self) -> list[Entry]:
        return load_timeline(self._workspace, self._on_branch)[0] if self._on_branch else []

    @cached_property
    def _others(self) -> list[Decision]:
        return other_decisions(self.log, self._on_branch, self._request.question)

    def _has_same_subject(self, decision: Decision) -> bool:
        verdicts = self.verdicts_on_subject(decision)
        if self._request.question is None:
            return bool(verdicts)
        return any(entry.input_key == self.key for entry in verdicts)


@dataclass(frozen=True)
class Preview:
    """What `decide` would send, to whom, and at what cost."""

    pack: EvidencePack
    members: list[SeatInfo]  # empty when no seat was found
    recipients: list[str]
    estimate: Estimate | None

    def as_json(self) -> dict[str, Any]:
        pack = self.pack.model_dump(mode="json", exclude_none=True)
        items = zip(pack.pop("items"), self.pack.items, strict=True)
        return {
            "evidence": [fields | {"tokens": estimate_tokens(item.text)} for fields, item in items],
            **pack,
            "panel": [member.model_dump() for member in self.members],
            "recipients": self.recipients,
            "estimate": self.estimate and asdict(self.estimate),
        }


def preview(workspace: Workspace, request: DecideRequest, observer: Observer) -> Preview:
    evidence_request = evidence_request_for(workspace, request.subject)
    try:
        session = PanelSession(workspace, request.panel, evidence_request, observer)
    except NoSeats:
        additions = Additions(decisions=read_log(workspace).decisions)
        pack = collect(workspace.repo, evidence_request, additions=additions)
        return Preview(pack, [], [], None)
    inputs, seating = DecisionPlan(session, request.options).inputs, session.seating
    inputs = with_lookups_capped(inputs, seating, workspace.settings.max_cost)
    return Preview(inputs.pack, seating.panel, session.recipients, estimate(inputs, seating))


def _options(workspace: Workspace, question: str | None, given: Sequence[str]) -> tuple[str, ...]:
    options = tuple(one_line(user_text(workspace, option, "An option")) for option in given)
    if not options:
        return ()
    if question is None:
        remedy = 'Try: council decide "Which one?" --option …'
        raise CouncilError("--option needs a question.", remedy)
    distinct = {enum_value(option) for option in options} - {ABSTAIN, INCONCLUSIVE}
    if len(distinct) != len(options) or not 2 <= len(options) <= MAX_OPTIONS:
        cause = f"A closed vote needs 2 to {MAX_OPTIONS} different options"
        raise CouncilError(f"{cause}, none named {ABSTAIN} or {INCONCLUSIVE}.")
    return options
