"""Tells GitHub the result of a review: inline comments, the comment, and the record's commit."""

from dataclasses import dataclass

from council.app.log.recording import commit_message
from council.app.workspace import Workspace
from council.forges.github import comment
from council.forges.github.api import Refused
from council.forges.github.checkout import RunnerClone, push_failure
from council.forges.github.inline import post_inline
from council.forges.github.memory import CommentState, ReviewComment
from council.forges.github.policy import lacks_secrets
from council.forges.github.record import RecordBundle, committed_files
from council.model.entry import Entry
from council.repo.repository import GitError


@dataclass(frozen=True)
class Publisher:
    thread: ReviewComment
    checkout: RunnerClone
    workspace: Workspace
    before: CommentState

    def publish(
        self, now: CommentState, text: str, record: RecordBundle, entry: Entry | None = None
    ) -> None:
        """With an `entry`, its findings may also go inline."""
        thread, job, pull = self.thread, self.thread.job, self.thread.pull
        in_head = record.files and committed_files(self.checkout.repo, pull.head.sha, now.folder)
        intact = in_head and record.files.items() <= in_head.items()
        self._sign(now, text, pull.head.sha if intact else None)
        if not thread.known:
            return
        try:
            if thread.overtaken():
                job.warn("A newer commit has been reviewed meanwhile, so its comment stays.")
                return
            if entry and job.inputs.inline:
                inlined = post_inline(job, self.workspace.repo, pull.number, entry, self.before)
                now = now.model_copy(update={"inlined": inlined})
            thread.write(now, job.result.summary)
            # Only now, so that the run which this push starts finds the verdict remembered.
            if job.inputs.record == "branch" and (pushed := self._push(record, now)):
                self._sign(now, text, pushed)
                thread.write(now, job.result.summary)
        except Refused as error:
            if not (error.status == 403 and lacks_secrets(job, pull)):  # that is to be expected
                job.warn(f"The comment was not written. {error}")

    def _sign(self, now: CommentState, text: str, commit: str | None) -> None:
        job = self.thread.job
        artifact = "path" in job.result.outputs
        job.result.summary = comment.signed(text, job.links, now, commit, artifact)

    def _push(self, record: RecordBundle, now: CommentState) -> str | None:
        job, pull, checkout = self.thread.job, self.thread.pull, self.checkout
        head = pull.head
        if not (now.decision and record.files):
            return None
        if not (files := record.lacking_in(checkout.repo, head.sha, now.folder)):
            return None
        if job.event_name != "issue_comment" and checkout.made_by_council(head.sha):
            return None
        if pull.from_fork:
            job.warn("The record stays in the artifact: the branch belongs to a fork.")
            return None
        commit = checkout.commit(head.sha, files, commit_message(now.decision))
        try:
            # Pushing to a branch that was deleted or rewound meanwhile would bring it back.
            if checkout.tip(head.ref, refresh=True) == head.sha:
                checkout.push(commit, head.ref)
                return commit
            job.warn("The record was not committed: the branch has moved. Its next run will.")
        except GitError as error:
            remedy = "`record: branch` needs `contents: write`."
            job.warn(f"The record was not committed. {push_failure(error)} {remedy}")
        return None
