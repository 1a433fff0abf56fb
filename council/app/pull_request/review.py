"""Reviews a pull request, and keeps its one comment up to date."""

import asyncio
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property

from council.app.check import Checked, check
from council.app.deliberate.decide import follow_plan
from council.app.deliberate.gate import objections
from council.app.deliberate.plan import DecisionPlan
from council.app.evidence_request import evidence_request_for
from council.app.log.recording import Recorded
from council.app.panel.session import PanelSession
from council.app.pull_request.bundle import (
    RecordBundle,
    add_page,
    committed_files,
    load_bundle,
    write_artifact,
)
from council.app.pull_request.clone import RunnerClone
from council.app.pull_request.commit import commit_to_branch
from council.app.pull_request.forge import PullRequest, Refused
from council.app.pull_request.inline import post_inline
from council.app.pull_request.job import Job
from council.app.pull_request.policy import missing_key, path_filter, pull_filter
from council.app.pull_request.recent_history import limit_history
from council.app.pull_request.state import CommentState, ReviewComment, VerdictSummary
from council.app.pull_request.text import (
    finding_changes,
    render_within_limit,
    with_footer,
    without_footer,
)
from council.app.requests import DecideRequest, SubjectRequest
from council.app.workspace import Workspace
from council.model.entry import Entry
from council.model.errors import CouncilError, NoSeats
from council.model.evidence import Evidence, Fact
from council.model.state import EntrySummary, replay
from council.repo.detached import made_by_council
from council.repo.diff import read_changes
from council.repo.patch import Patch
from council.repo.subject import Subject
from council.store.history import summaries_at

_GATE_FAILED = 1
_TRIPWIRES_NAMED = 5
_DESCRIPTION_CHARS = 4_000
_RECORD_LOST = (
    "The record of this verdict is gone: its artifact has expired or cannot be read. "
    "The next change to the patch{or_command} makes a new one."
)


@dataclass
class PullRequestReview:
    """Everything is worked out on first use, so a skipped review costs nothing."""

    job: Job
    clone: RunnerClone
    pull: PullRequest
    subject: Subject
    workspace: Workspace  # the base branch's, checked against the subject
    requested_by: str  # who asked for the review with a command; empty on a push

    def run(self) -> None:
        job = self.job
        if reason := path_filter(job.options, self.patch.changes):
            return job.result.skip(reason)
        if self._outdated():
            job.result.skip("the pull request has a newer commit or base, which has its own run.")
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
        self.job.result.fail(str(error), error.exit_code)
        self._without_verdict(self.workspace.redact(str(error)), failed=True)

    def present(self, entry: Entry, facts: Sequence[Fact] | None = None) -> None:
        """Publishes an entry's verdict. `facts` replace those that were recorded with it."""
        last = VerdictSummary.of(entry)
        record = self.record.with_new_files(self.workspace, unfinished=not last.complete)
        folder = next((e.path for e in record.entries if e.meta.id == last.decision), "")
        facts_at = entry.meta.anchor.head if facts is None else self.subject.head
        facts = entry.meta.facts if facts is None else facts
        changes = finding_changes(self.workspace, self.state.last, entry)
        shown = {"entry": entry, "facts": facts, "facts_at": facts_at}
        text = self._render("verdict", last=self.state.last, changes=changes, **shown)
        state = record.hashed_into(self.state, folder)
        state = state.model_copy(update={"last": last, "shown": True})
        self._report(entry, facts, record, state)
        self._conclude(last)
        self._publish(state, text, record, entry)

    def _without_verdict(self, reason: str, failed: bool = False) -> None:
        """Publishes what history says about the change, and why there is no verdict."""
        head = self.subject.head
        text = self._render("check", checked=self.checked, reason=reason, failed=failed, head=head)
        state = self.state.model_copy(update={"shown": False})
        if failed:
            record = self.record.with_new_files(self.workspace, unfinished=True)
            if record.replies:
                state = record.hashed_into(state, state.folder)
                write_artifact(self.job, record, state.artifact_name)
        self.job.result.headline = "No verdict." if failed else f"No panel sat. {reason}"
        self.job.result.outputs["verdict"] = "none"
        self.job.result.facts = self.checked.facts
        self._conclude(None)
        self._publish(state, text, RecordBundle())

    @cached_property
    def patch(self) -> Patch:
        repo, records, base = (
            self.workspace.repo,
            self.workspace.settings.records,
            self.subject.base,
        )
        return Patch(repo, base, read_changes(repo, base, self.subject.tree, records))

    @cached_property
    def comment(self) -> ReviewComment:
        return ReviewComment(self.job, self.pull)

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
        pull = self.pull
        return load_bundle(self.job, self.workspace.repo, pull.number, self.state, pull.head)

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
            author=self.requested_by or job.actor or self.pull.author or self.job.forge.account,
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
            plan = DecisionPlan(
                session,
                given=self._description(),
                remembered=remembered,
                runner_checkout=None if self.requested_by else self.clone.repo,
            )
            kept = self.record.files or not self.requested_by  # a command remakes a lost record
            if last and settled and kept and plan.key == last.input_key:
                return None, plan.decision_facts
            return await follow_plan(plan, request), plan.decision_facts

    def _description(self) -> list[Evidence]:
        """Gives the description as evidence outside the input key, so an edit costs nothing."""
        text = self.workspace.redact(f"{self.pull.title}\n\n{self.pull.body}".strip())
        if len(text) > _DESCRIPTION_CHARS:
            text = f"{text[:_DESCRIPTION_CHARS]}\n[the tool cut the description here]"
        title, why = "The pull request's description", "the author's account; not recorded"
        return [Evidence(kind="description", title=title, why=why, text=text)] if text else []

    def _repeat(self, last: VerdictSummary) -> None:
        """Publishes the comment's text again. Its links still lead to the reviewed commit."""
        self.job.result.summary = text = without_footer(self.comment.text)
        if not (entry := self.last_entry) and self.state.record:
            or_command = ", or `/council decide`," if self.job.forge.takes_commands else ""
            self.job.result.warn(_RECORD_LOST.format(or_command=or_command))
        self.job.result.findings = last.findings  # only outlines, but they outlive the record
        if entry:
            self._report(entry, entry.meta.facts, self.record, self.state)
        self._conclude(last)
        self.job.result.headline += " The patch is unchanged, so no model was called."
        self._publish(self.state, text, self.record)

    def _report(
        self, entry: Entry, facts: Sequence[Fact], record: RecordBundle, state: CommentState
    ) -> None:
        """Gives the job's result the findings and facts, and an artifact with the record."""
        self.job.result.findings = [each for each in entry.verdict.findings if each.stands]
        self.job.result.facts = list(facts)
        write_artifact(self.job, record, state.artifact_name)
        if record.files:
            add_page(self.job, self.workspace.trusting(record.entries), entry)

    def _conclude(self, verdict: VerdictSummary | None) -> None:
        result = self.job.result
        if verdict:
            result.outputs |= {"verdict": verdict.verdict, "id": verdict.decision}
            result.headline = result.headline or f"Verdict: {verdict.verdict}."
        if self.requested_by:  # a command's job is not the pull request's check
            return
        if failures := self._gate_failures(verdict):
            result.fail(f"The gate did not pass: {'; '.join(failures)}.", _GATE_FAILED)

    def _gate_failures(self, verdict: VerdictSummary | None) -> list[str]:
        """Says why the gate does not pass. It never passes for want of a verdict."""
        if self.job.options.gate == "false":
            return []
        if self.job.options.gate == "tripwires":
            return [text.rstrip(".") for text in self.checked.failures[:_TRIPWIRES_NAMED]]
        if not (verdict and verdict.gate):
            return ["no full panel has judged this patch"]
        if not verdict.gate.passed:
            return verdict.gate.reasons or ["it was not approved"]
        return self._objections(verdict) if self.state.folder else []

    def _objections(self, verdict: VerdictSummary) -> list[str]:
        """Lists what the branch's entries say against a pass. They can never open a gate."""
        screened = self.workspace.screen.summaries
        pushed, damage = summaries_at(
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
        with self.job.result.attempt("The pull request's present head is unknown."):
            return self.comment.writable and not self.comment.is_current()
        self.comment.writable = self.comment.writable and self.state.head in ("", self.pull.head)
        return False

    def _publish(
        self, state: CommentState, text: str, record: RecordBundle, entry: Entry | None = None
    ) -> None:
        """Writes the summary and the comment. An `entry`'s findings may also go on their lines."""
        job, result, comment = self.job, self.job.result, self.comment
        repo, head, last = self.workspace.repo, self.pull.head, state.last
        patch = last.patch if last and self._is_on_patch(last) else self.patch.fingerprint
        state = state.model_copy(update={"head": head, "patch": patch})
        in_head = record.files and committed_files(repo, head, state.folder)
        intact = in_head and record.files.items() <= in_head.items()
        result.summary = with_footer(text, job, state, head if intact else None)
        if not comment.writable:
            return
        try:
            if comment.overtaken():
                result.warn("A newer commit has been reviewed meanwhile, so its comment stays.")
                return
            if entry and job.options.inline:
                inlined = post_inline(job, repo, self.pull, entry, self.state)
                state = state.model_copy(update={"inlined": inlined})
            comment.write(state, result.summary)
            # Only now, so that the run which this push starts finds the verdict in the comment.
            if job.options.record != "branch":
                return
            if not self.requested_by and made_by_council(repo, head):
                return
            if pushed := commit_to_branch(job, self.clone, self.pull, record, state):
                result.summary = with_footer(text, job, state, pushed)
                comment.write(state, result.summary)
        except Refused as error:
            if not (error.status == 403 and job.secrets_withheld):  # that is to be expected
                result.warn(f"The comment was not written. {error}")

    def _render(self, template: str, **context: object) -> str:
        """Renders the summary, which then stands even if a later step fails."""
        text = render_within_limit(template, self.job, workspace=self.workspace, **context)
        self.job.result.summary = text
        return text


@contextmanager
def open_review(
    job: Job, clone: RunnerClone, pull: PullRequest, requested_by: str = ""
) -> Iterator[PullRequestReview]:
    base = clone.base_of(pull)
    subject = clone.subject(pull, base)
    with clone.workspace(base) as workspace:
        pinned = workspace.at(base, code=subject)
        yield PullRequestReview(job, clone, pull, subject, pinned, requested_by)


def on_push(job: Job, pull: PullRequest) -> None:
    """Reviews an open pull request, unless the job's options leave it out."""
    if reason := pull_filter(job.options, pull):
        return job.result.skip(reason)
    with open_review(job, RunnerClone(job), pull) as review:
        limit_history(review.workspace, review.subject.base or pull.head)
        return review.run()


def _decisions(facts: Sequence[Fact]) -> set[tuple[str, str]]:
    return {(fact.kind, fact.decision) for fact in facts if fact.decision}
