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
from council.app.requests import DecideRequest, SubjectRequest
from council.app.workspace import Workspace
from council.forges.github import comment
from council.forges.github.checkout import RunnerClone
from council.forges.github.job import Job
from council.forges.github.memory import CommentState, ReviewComment, VerdictSummary
from council.forges.github.payloads import Pull
from council.forges.github.policy import (
    apply_gate,
    lacks_secrets,
    missing_key,
    path_filter,
)
from council.forges.github.publish import Publisher
from council.forges.github.record import (
    RecordBundle,
    add_page,
    artifact_name,
    recall,
    with_trusted_record,
    write_artifact,
    written,
)
from council.model.entry import Entry
from council.model.errors import CouncilError, NoSeats
from council.model.evidence import Evidence, Fact
from council.model.state import EntrySummary, replay
from council.model.synthesis import Gate
from council.repo.diff import FileChange, read_changes
from council.repo.patch import Patch
from council.repo.subject import Subject, commit_subject
from council.store.history import headers_at

_DESCRIPTION_CHARS = 4_000
_RECORD_LOST = (
    "The record of this verdict is gone: its artifact has expired or cannot be read. "
    "The next change to the patch, or `/council decide`, makes a new one."
)


@contextmanager
def open_review(job: Job, checkout: RunnerClone, pull: Pull) -> Iterator["PullRequestReview"]:
    base, head = checkout.base_of(pull), pull.head.sha
    subject = commit_subject(checkout.repo, checkout.fork_point(base, head), head, pull.head.ref)
    with checkout.workspace(base) as workspace:
        yield PullRequestReview(job, checkout, pull, workspace.at(base, code=subject), subject)


@dataclass
class PullRequestReview:
    job: Job
    checkout: RunnerClone
    pull: Pull
    workspace: Workspace  # the base branch's
    subject: Subject

    def on_push(self) -> None:
        job = self.job
        if reason := path_filter(job.inputs, self.changes):
            return job.skip(reason)
        if self._outdated():
            job.skip("the pull request has a newer commit, which has its own run.")
            return self._conclude(self.judged)
        if not (reason := lacks_secrets(job, self.pull) or missing_key(self.workspace)):
            try:
                return self.deliberate()
            except NoSeats:
                reason = "No model key is set. Add one as a secret, and pass it under `env`."
            except CouncilError as error:
                return self.fail(error)
        if self.judged:  # as when a maintainer has asked for a verdict on a fork's pull request
            return self._repeat(self.judged)
        return self.without_verdict(reason)

    def deliberate(self, fresh: bool = False, author: str | None = None) -> None:
        """`author` is the person who asked in a comment, for whom a lost record is made again."""
        recorded, facts = asyncio.run(self._hear(fresh, author))
        entry = self.last_entry
        if recorded:
            self.present(recorded.entry, self.checked.facts if recorded.reused else None)
        elif entry and _decisions(facts) != _decisions(entry.meta.facts):
            self.present(entry, self.checked.facts)  # the base has gained or lost a decision
        elif self.memory.last:
            self._repeat(self.memory.last)

    def fail(self, error: CouncilError) -> None:
        """The comment says so, or an earlier approval would seem to cover this patch."""
        self.job.result.fail(str(error), error.exit_code)
        self.without_verdict(self.workspace.redact(str(error)), failed=True)

    def present(self, entry: Entry, facts: Sequence[Fact] | None = None) -> None:
        job, workspace, memory = self.job, self.workspace, self.memory
        last = VerdictSummary.of(entry)
        record = written(workspace, self.record, unfinished=not last.complete)
        folder = next((e.path for e in record.entries if e.meta.id == last.decision), "")
        job.result.summary = text = comment.fitted(
            "verdict",
            job.links,
            entry=entry,
            facts=entry.meta.facts if facts is None else facts,
            facts_at=entry.meta.anchor.head if facts is None else self.subject.head,
            since=comment.since(workspace, memory.last, entry),
        )
        now = record.remembered(memory, folder).model_copy(update={"last": last, "shown": True})
        self._write_artifact(record, now, entry)
        self._conclude(last)
        self._publish(now, text, record, entry)

    def without_verdict(self, reason: str, failed: bool = False) -> None:
        job, checked = self.job, self.checked
        record = written(self.workspace, self.record, unfinished=True) if failed else RecordBundle()
        now = self.memory.model_copy(update={"shown": False})
        if record.replies:
            now = record.remembered(now, now.folder)
            write_artifact(job, record, artifact_name(now), None)
        context = {
            "checked": checked,
            "reason": reason,
            "failed": failed,
            "head": self.subject.head,
        }
        job.result.summary = text = comment.fitted("check", job.links, **context)
        job.result.headline = "No verdict." if failed else f"No panel sat. {reason}"
        job.result.outputs["verdict"] = "none"
        self._conclude(None)
        self._publish(now, text, RecordBundle())

    @cached_property
    def changes(self) -> list[FileChange]:
        records = self.workspace.settings.records
        return read_changes(self.workspace.repo, self.subject.base, self.subject.tree, records)

    @cached_property
    def patch(self) -> Patch:
        return Patch(self.workspace.repo, self.subject.base, self.changes)

    @cached_property
    def thread(self) -> ReviewComment:
        return ReviewComment(self.job, self.pull)

    @cached_property
    def memory(self) -> CommentState:
        return self.thread.open()

    @cached_property
    def judged(self) -> VerdictSummary | None:
        """The verdict that the comment shows, if it is on this very patch."""
        last = self.memory.last
        return last if last and self.memory.shown and self._is_on_patch(last) else None

    @cached_property
    def record(self) -> RecordBundle:
        return recall(self.job, self.workspace.repo, self.memory, self.pull.head.sha)

    @cached_property
    def last_entry(self) -> Entry | None:
        wanted = self.memory.last and self.memory.last.entry
        return next((each for each in self.record.entries if each.meta.id == wanted), None)

    @cached_property
    def checked(self) -> Checked:
        return check(self.workspace, SubjectRequest(subject=self.subject))

    async def _hear(self, fresh: bool, author: str | None) -> tuple[Recorded | None, list[Fact]]:
        """Nothing is recorded when the comment's verdict already answers this input."""
        job, last = self.job, None if fresh else self.judged
        workspace = with_trusted_record(self.workspace, self.record)
        pusher = job.event.sender or self.pull.user
        request = DecideRequest(
            SubjectRequest(subject=self.subject),
            job.panel(fresh),
            author=author or (pusher.login if pusher else job.inputs.comment_author),
        )
        evidence_request = evidence_request_for(workspace, request.subject)
        async with PanelSession(
            workspace, request.panel, evidence_request, job.observer
        ) as session:
            seating = session.seating
            if seating.discovered and all(seat.traits.embedded for seat in seating.seats):
                raise NoSeats("Only the embedded model was found, which is no reviewer.")
            # Asking a missing seat again on council's own commit would make another, for ever.
            settled = last and (last.complete or self.checkout.made_by_council(self.pull.head.sha))
            plan = DecisionPlan(session, given=self._description())
            kept = self.record.files or not author
            if last and settled and kept and plan.key == last.input_key:
                return None, plan.decision_facts
            return await follow_plan(plan, request), plan.decision_facts

    def _description(self) -> list[Evidence]:
        """Evidence, but outside the input key: editing a description buys no new verdict."""
        text = self.workspace.redact(f"{self.pull.title}\n\n{self.pull.body or ''}".strip())
        if len(text) > _DESCRIPTION_CHARS:
            text = f"{text[:_DESCRIPTION_CHARS]}\n[the tool cut the description here]"
        title, why = "The pull request's description", "the author's account; not recorded"
        return [Evidence(kind="context", title=title, why=why, text=text)] if text else []

    def _repeat(self, last: VerdictSummary) -> None:
        """The comment keeps its text, whose links still lead to the commit that was reviewed."""
        self.job.result.summary = text = comment.unsigned(self.thread.text)
        if not (entry := self.last_entry) and self.memory.record:
            self.job.warn(_RECORD_LOST)
        if entry:
            self._write_artifact(self.record, self.memory, entry)
        self._conclude(last)
        self.job.result.headline += " The patch is unchanged, so no model was called."
        self._publish(self.memory, text, self.record)

    def _write_artifact(self, record: RecordBundle, memory: CommentState, entry: Entry) -> None:
        write_artifact(self.job, record, artifact_name(memory), entry)
        if record.files:
            workspace = self.workspace.trusting(record.entries)
            add_page(self.job, workspace, entry.meta.decision)

    def _conclude(self, verdict: VerdictSummary | None) -> None:
        result = self.job.result
        if verdict:
            result.outputs |= {"verdict": verdict.verdict, "id": verdict.decision}
            result.headline = result.headline or f"Verdict: {verdict.verdict}."
        if verdict and (reasons := self._objections(verdict)):
            verdict = verdict.model_copy(update={"gate": Gate(passed=False, reasons=reasons)})
        apply_gate(self.job, verdict, lambda: self.checked)

    def _objections(self, verdict: VerdictSummary) -> list[str]:
        """What the branch's entries say against a pass. Untrusted, they can only close a gate."""
        if not (verdict.gate and verdict.gate.passed and self.memory.folder):
            return []
        pushed, damage = headers_at(self.workspace.repo, self.pull.head.sha, self.memory.folder)
        headers = [*pushed, *map(EntrySummary.of, self.record.entries)]
        decisions = replay(self.workspace.screen.headers(headers))
        return [
            reason
            for decision in decisions
            for reason in objections(decision, self.patch, damage, verdict.entry)
        ]

    def _is_on_patch(self, verdict: VerdictSummary) -> bool:
        return self.patch.is_rebase_of(verdict.patch, verdict.base)

    def _outdated(self) -> bool:
        """A push that follows the commented head is next in line, which saves asking."""
        if self.memory.head and self.memory.head == self.job.event.before:
            return False
        with self.job.attempt("The pull request's present head is unknown."):
            return self.thread.known and not self.thread.is_current()
        self.thread.known = self.thread.known and self.memory.head in ("", self.pull.head.sha)
        return False

    def _publish(
        self, now: CommentState, text: str, record: RecordBundle, entry: Entry | None = None
    ) -> None:
        same = now.last and self._is_on_patch(now.last)
        patch = now.last.patch if now.last and same else self.patch.fingerprint
        now = now.model_copy(update={"head": self.pull.head.sha, "patch": patch})
        publisher = Publisher(self.thread, self.checkout, self.workspace, self.memory)
        publisher.publish(now, text, record, entry)


def _decisions(facts: Sequence[Fact]) -> set[tuple[str, str]]:
    return {(fact.kind, fact.decision) for fact in facts if fact.decision}
