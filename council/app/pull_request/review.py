"""An open pull request: its change, what earlier runs left, and the panel's answer."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property

from council.app.check import Checked, check
from council.app.deliberate.decide import follow_plan
from council.app.deliberate.plan import DecisionPlan
from council.app.evidence_request import evidence_request_for
from council.app.log.recording import Recorded
from council.app.panel.session import PanelSession
from council.app.pull_request.bundle import RecordBundle, load_bundle
from council.app.pull_request.clone import RunnerClone
from council.app.pull_request.forge import PullRequest
from council.app.pull_request.job import Job
from council.app.pull_request.state import CommentState, ReviewComment, VerdictSummary
from council.app.requests import DecideRequest, SubjectRequest
from council.app.workspace import Workspace
from council.model.entry import Entry
from council.model.errors import NoSeats
from council.model.evidence import Evidence, Fact
from council.repo.detached import made_by_council
from council.repo.diff import read_changes
from council.repo.patch import Patch
from council.repo.subject import Subject

_DESCRIPTION_CHARS = 4_000


@dataclass
class PullRequestReview:
    """Everything is worked out on first use, so a skipped review costs nothing."""

    job: Job
    clone: RunnerClone
    pull: PullRequest
    subject: Subject
    workspace: Workspace  # the base branch's, checked against the subject
    requested_by: str  # who asked for the review with a command; empty on a push

    @cached_property
    def patch(self) -> Patch:
        repo, base = self.workspace.repo, self.subject.base
        records = self.workspace.settings.records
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
        return last if last and self.state.shown and self.is_on_patch(last) else None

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

    def is_on_patch(self, verdict: VerdictSummary) -> bool:
        return self.patch.is_rebase_of(verdict.patch, verdict.base)

    async def ask_panel(self, fresh: bool) -> tuple[Recorded | VerdictSummary, list[Fact]]:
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
                return last, plan.decision_facts
            return await follow_plan(plan, request), plan.decision_facts

    def _description(self) -> list[Evidence]:
        """Gives the description as evidence outside the input key, so an edit costs nothing."""
        text = self.workspace.redact(f"{self.pull.title}\n\n{self.pull.body}".strip())
        if len(text) > _DESCRIPTION_CHARS:
            text = f"{text[:_DESCRIPTION_CHARS]}\n[the tool cut the description here]"
        title, why = "The pull request's description", "the author's account; not recorded"
        return [Evidence(kind="description", title=title, why=why, text=text)] if text else []


@contextmanager
def open_review(
    job: Job, clone: RunnerClone, pull: PullRequest, requested_by: str = ""
) -> Iterator[PullRequestReview]:
    base = clone.base_of(pull)
    subject = clone.subject(pull, base)
    with clone.workspace(base) as workspace:
        pinned = workspace.at(base, code=subject)
        yield PullRequestReview(job, clone, pull, subject, pinned, requested_by)
