"""Reviews a pull request, and keeps its one comment up to date."""

import asyncio
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property

from council.app.check import Checked, check
from council.app.deliberate.decide import follow_plan
from council.app.deliberate.gate import objections
from council.app.deliberate.plan import DecisionPlan
from council.app.evidence_request import evidence_request_for
from council.app.log.recording import Recorded
from council.app.panel.session import PanelSession
from council.app.pull_request.bundle import RecordBundle
from council.app.pull_request.context import JobContext
from council.app.pull_request.forge import PullRequest
from council.app.pull_request.policy import gate_failures, missing_key, path_filter, pull_filter
from council.app.pull_request.publish import Publisher
from council.app.pull_request.recent_history import limit_history
from council.app.pull_request.state import CommentState, ReviewComment, VerdictSummary
from council.app.pull_request.text import render_within_limit, since, without_footer
from council.app.requests import DecideRequest, SubjectRequest
from council.app.workspace import Workspace
from council.model.entry import Entry
from council.model.errors import CouncilError, NoSeats
from council.model.evidence import Evidence, Fact
from council.model.state import EntrySummary, replay
from council.model.synthesis import Gate
from council.repo.detached import made_by_council
from council.repo.diff import FileChange, read_changes
from council.repo.patch import Patch
from council.store.history import headers_at

_GATE_FAILED = 1
_DESCRIPTION_CHARS = 4_000
_RECORD_LOST = (
    "The record of this verdict is gone: its artifact has expired or cannot be read. "
    "The next change to the patch{or_command} makes a new one."
)


class PullRequestReview:
    def __init__(
        self, context: JobContext, pull: PullRequest, workspace: Workspace, requested_by: str
    ) -> None:
        """`requested_by` is who asked for the review with a command; it is empty on a push."""
        self.context, self.pull, self.requested_by = context, pull, requested_by
        self.forge, self.job, self.result = context.forge, context.job, context.result
        self.workspace = workspace  # the base branch's, checked against the pull request's code
        self.subject = workspace.code_today()

    def run(self) -> None:
        job = self.job
        if reason := path_filter(job.options, self.changes):
            return self.result.skip(reason)
        if self._outdated():
            self.result.skip("the pull request has a newer commit or base, which has its own run.")
            return self._conclude(self.judged)
        if not (reason := job.secrets_withheld or missing_key(self.workspace, job.remedies.no_key)):
            try:
                return self.deliberate()
            except NoSeats:
                reason = f"No model key is set. {job.remedies.no_key}"
            except CouncilError as error:
                return self.fail(error)
        if self.judged:  # as when a maintainer has asked for a verdict on a fork's pull request
            return self._repeat(self.judged)
        return self._without_verdict(reason)

    def deliberate(self, fresh: bool = False) -> None:
        recorded, facts = asyncio.run(self._ask_panel(fresh))
        entry = self.last_entry
        if recorded:
            self.present(recorded.entry, self.checked.facts if recorded.reused else None)
        elif entry and _decisions(facts) != _decisions(entry.meta.facts):
            self.present(entry, self.checked.facts)  # the base has gained or lost a decision
        elif self.state.last:
            self._repeat(self.state.last)

    def fail(self, error: CouncilError) -> None:
        """Fails the job and says so in the comment, lest an old approval seem to still hold."""
        self.result.fail(str(error), error.exit_code)
        self._without_verdict(self.workspace.redact(str(error)), failed=True)

    def present(self, entry: Entry, facts: Sequence[Fact] | None = None) -> None:
        """Publishes an entry's verdict. `facts` replace those that were recorded with it."""
        last = VerdictSummary.of(entry)
        record = self.record.with_new_files(self.workspace, unfinished=not last.complete)
        folder = next((e.path for e in record.entries if e.meta.id == last.decision), "")
        facts_at = entry.meta.anchor.head if facts is None else self.subject.head
        facts = entry.meta.facts if facts is None else facts
        self.result.summary = text = render_within_limit(
            "verdict",
            self.forge,
            workspace=self.workspace,
            entry=entry,
            facts=facts,
            facts_at=facts_at,
            since=since(self.workspace, self.state.last, entry),
        )
        self._report(entry, facts)
        state = record.hashed_into(self.state, folder)
        state = state.model_copy(update={"last": last, "shown": True})
        self.context.artifact.write_with_page(record, state.artifact_name, entry, self.workspace)
        self._conclude(last)
        self._publish(state, text, record, entry)

    def _without_verdict(self, reason: str, failed: bool = False) -> None:
        """Publishes what history says about the change, and why there is no verdict."""
        self.result.summary = text = render_within_limit(
            "check",
            self.forge,
            workspace=self.workspace,
            remedies=self.job.remedies,
            checked=self.checked,
            reason=reason,
            failed=failed,
            head=self.subject.head,
        )
        state = self.state.model_copy(update={"shown": False})
        if failed:
            record = self.record.with_new_files(self.workspace, unfinished=True)
            if record.replies:
                state = record.hashed_into(state, state.folder)
                self.context.artifact.write(record, state.artifact_name)
        self.result.headline = "No verdict." if failed else f"No panel sat. {reason}"
        self.result.outputs["verdict"] = "none"
        self.result.facts = self.checked.facts
        self._conclude(None)
        self._publish(state, text, RecordBundle())

    @cached_property
    def changes(self) -> list[FileChange]:
        records = self.workspace.settings.records
        return read_changes(self.workspace.repo, self.subject.base, self.subject.tree, records)

    @cached_property
    def patch(self) -> Patch:
        return Patch(self.workspace.repo, self.subject.base, self.changes)

    @cached_property
    def comment(self) -> ReviewComment:
        return ReviewComment(self.forge, self.result, self.pull)

    @property
    def state(self) -> CommentState:
        return self.comment.state

    @cached_property
    def judged(self) -> VerdictSummary | None:
        """The verdict that the comment shows, if it is on this very patch."""
        last = self.state.last
        return last if last and self.state.shown and self._is_on_patch(last) else None

    @cached_property
    def record(self) -> RecordBundle:
        return self.context.artifact.load(self.workspace.repo, self.state, self.pull.head)

    @cached_property
    def last_entry(self) -> Entry | None:
        wanted = self.state.last and self.state.last.entry
        return next((each for each in self.record.entries if each.meta.id == wanted), None)

    @cached_property
    def checked(self) -> Checked:
        return check(self.workspace, SubjectRequest(subject=self.subject))

    async def _ask_panel(self, fresh: bool) -> tuple[Recorded | None, list[Fact]]:
        """Deliberates, unless the verdict in the comment already answers this input."""
        job, last = self.job, None if fresh else self.judged
        workspace = self.record.restore_into(self.workspace)
        request = DecideRequest(
            SubjectRequest(subject=self.subject),
            job.options.panel(fresh),
            author=self.requested_by or job.actor or self.pull.author or self.forge.account,
        )
        evidence_request = evidence_request_for(workspace, request.subject)
        async with PanelSession(
            workspace, request.panel, evidence_request, job.observer
        ) as session:
            seating = session.seating
            if seating.discovered and all(seat.traits.embedded for seat in seating.seats):
                raise NoSeats("Only the embedded model was found, which is no reviewer.")
            # Asking a missing seat again on council's own commit would make another, for ever.
            settled = last and (last.complete or made_by_council(workspace.repo, self.pull.head))
            lost = None if self.last_entry else self.state.last
            remembered = lost.open_findings if lost else None
            plan = DecisionPlan(session, given=self._description(), remembered=remembered)
            kept = self.record.files or not self.requested_by  # a command remakes a lost record
            if last and settled and kept and plan.key == last.input_key:
                return None, plan.decision_facts
            return await follow_plan(plan, request), plan.decision_facts

    def _description(self) -> list[Evidence]:
        """Gives the description as evidence outside the input key, so an edit costs nothing."""
        text = self.workspace.redact(self.pull.description)
        if len(text) > _DESCRIPTION_CHARS:
            text = f"{text[:_DESCRIPTION_CHARS]}\n[the tool cut the description here]"
        title, why = "The pull request's description", "the author's account; not recorded"
        return [Evidence(kind="description", title=title, why=why, text=text)] if text else []

    def _repeat(self, last: VerdictSummary) -> None:
        """Publishes the comment's text again. Its links still lead to the reviewed commit."""
        self.result.summary = text = without_footer(self.comment.text)
        if not (entry := self.last_entry) and self.state.record:
            or_command = ", or `/council decide`," if self.forge.takes_commands else ""
            self.result.warn(_RECORD_LOST.format(or_command=or_command))
        self.result.findings = last.findings  # only outlines, but they outlive the record
        if entry:
            self._report(entry, entry.meta.facts)
            name = self.state.artifact_name
            self.context.artifact.write_with_page(self.record, name, entry, self.workspace)
        self._conclude(last)
        self.result.headline += " The patch is unchanged, so no model was called."
        self._publish(self.state, text, self.record)

    def _report(self, entry: Entry, facts: Sequence[Fact]) -> None:
        self.result.findings = [each for each in entry.verdict.findings if each.stands]
        self.result.facts = list(facts)

    def _conclude(self, verdict: VerdictSummary | None) -> None:
        result = self.result
        if verdict:
            result.outputs |= {"verdict": verdict.verdict, "id": verdict.decision}
            result.headline = result.headline or f"Verdict: {verdict.verdict}."
        if self.requested_by:  # a command's job is not the pull request's check
            return
        if verdict and (reasons := self._objections(verdict)):
            verdict = verdict.model_copy(update={"gate": Gate(passed=False, reasons=reasons)})
        if failures := gate_failures(self.job.options, verdict, lambda: self.checked):
            result.fail(f"The gate did not pass: {'; '.join(failures)}.", _GATE_FAILED)

    def _objections(self, verdict: VerdictSummary) -> list[str]:
        """Lists what the branch's entries say against a pass. They can never open a gate."""
        if not (verdict.gate and verdict.gate.passed and self.state.folder):
            return []
        screened = self.workspace.screen.headers
        pushed, damage = headers_at(
            self.workspace.repo, self.pull.head, self.state.folder, screened
        )
        decisions = replay([*pushed, *screened([*map(EntrySummary.of, self.record.entries)])])
        return [
            reason
            for decision in decisions
            for reason in objections(decision, self.patch, damage, verdict.entry)
        ]

    def _is_on_patch(self, verdict: VerdictSummary) -> bool:
        return self.patch.is_rebase_of(verdict.patch, verdict.base)

    def _outdated(self) -> bool:
        """Whether the pull request has a newer head or base branch than this job's."""
        if self.state.head and self.state.head == self.job.previous_head:
            return False  # this push is next in line, which saves asking
        with self.result.attempt("The pull request's present head is unknown."):
            return self.comment.writable and not self.comment.is_current()
        self.comment.writable = self.comment.writable and self.state.head in ("", self.pull.head)
        return False

    def _publish(
        self, now: CommentState, text: str, record: RecordBundle, entry: Entry | None = None
    ) -> None:
        same = now.last and self._is_on_patch(now.last)
        patch = now.last.patch if now.last and same else self.patch.fingerprint
        now = now.model_copy(update={"head": self.pull.head, "patch": patch})
        requested = bool(self.requested_by)
        publisher = Publisher(self.context, self.pull, self.comment, self.workspace.repo, requested)
        publisher.publish(now, text, record, entry)


@contextmanager
def open_review(
    context: JobContext, pull: PullRequest, requested_by: str = ""
) -> Iterator[PullRequestReview]:
    base = context.clone.base_of(pull)
    subject = context.clone.subject(pull, base)
    with context.clone.workspace(base) as workspace:
        yield PullRequestReview(context, pull, workspace.at(base, code=subject), requested_by)


def on_push(context: JobContext, pull: PullRequest) -> None:
    """Reviews an open pull request, unless the job's options leave it out."""
    if reason := pull_filter(context.job.options, pull):
        return context.result.skip(reason)
    with open_review(context, pull) as review:
        limit_history(review.workspace, review.subject.base or pull.head)
        return review.run()


def _decisions(facts: Sequence[Fact]) -> set[tuple[str, str]]:
    return {(fact.kind, fact.decision) for fact in facts if fact.decision}
