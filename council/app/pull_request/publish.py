"""Publishes a review: the comments on lines, the main comment, and the record's commit."""

from dataclasses import dataclass

from council.app.log.recording import commit_message
from council.app.pull_request.bundle import RecordBundle, committed_files
from council.app.pull_request.context import JobContext
from council.app.pull_request.forge import PullRequest, Refused
from council.app.pull_request.state import CommentState, ReviewComment
from council.app.pull_request.text import render_within_limit, with_footer
from council.model.comparison import same_problem
from council.model.entry import Entry
from council.model.synthesis import PooledFinding
from council.repo.detached import commit_files, made_by_council
from council.repo.diff import lines_in_hosted_diff
from council.repo.remote import push_failure
from council.repo.repository import GitError, Repository

_MOST_INLINE_A_PUSH = 10
_MOST_INLINE_REMEMBERED = 200


@dataclass(frozen=True)
class Publisher:
    context: JobContext
    pull: PullRequest
    comment: ReviewComment
    base_repo: Repository  # the base branch's work tree, whose attributes are trusted
    requested: bool  # a person asked for this review with a command

    def publish(
        self, state: CommentState, text: str, record: RecordBundle, entry: Entry | None
    ) -> None:
        """Writes the summary and the comment. An `entry`'s findings may also go on their lines."""
        forge, job, result = self.context.forge, self.context.job, self.context.result
        comment, head = self.comment, self.pull.head
        in_head = record.files and committed_files(self.base_repo, head, state.folder)
        intact = in_head and record.files.items() <= in_head.items()
        in_artifact = "path" in result.outputs
        result.summary = with_footer(text, forge, state, head if intact else None, in_artifact)
        if not comment.writable:
            return
        try:
            if comment.overtaken():
                result.warn("A newer commit has been reviewed meanwhile, so its comment stays.")
                return
            if entry and job.options.inline:
                state = state.model_copy(update={"inlined": self._post_inline(entry)})
            comment.write(state, result.summary)
            # Only now, so that the run which this push starts finds the verdict in the comment.
            if job.options.record == "branch" and (pushed := self._push(record, state)):
                result.summary = with_footer(text, forge, state, pushed, in_artifact)
                comment.write(state, result.summary)
        except Refused as error:
            if not (error.status == 403 and job.secrets_withheld):  # that is to be expected
                result.warn(f"The comment was not written. {error}")

    def _post_inline(self, entry: Entry) -> list[str]:
        """Posts each serious, verified finding once. Returns the fingerprints of all posted."""
        forge, state, anchor = self.context.forge, self.comment.state, entry.meta.anchor
        before = state.last.findings if state.last else []
        posted = [each for each in before if each.fingerprint in state.inlined]
        inlined, new = list(state.inlined), []
        for each in entry.verdict.findings:
            if each.fingerprint in inlined or any(same_problem(each, other) for other in posted):
                inlined.append(each.fingerprint)  # it may have been reworded since
            elif each.serious and each.status in ("confirmed", "raised") and each.citation.verified:
                new.append(each)
        # One line outside the diff would make the forge refuse them all.
        lines = lines_in_hosted_diff(self.base_repo, anchor) if new else {}
        new = [f for f in new if _cited_line(f) in lines]
        if new := new[:_MOST_INLINE_A_PUSH]:
            texts = [
                (lines[_cited_line(f)], render_within_limit("inline", forge, finding=f))
                for f in new
            ]
            consequence = "The inline comments were not posted; the main comment has them all."
            with self.context.result.attempt(consequence):
                forge.add_line_comments(self.pull.number, anchor, texts)
                inlined += [each.fingerprint for each in new]
        return list(dict.fromkeys(inlined))[-_MOST_INLINE_REMEMBERED:]

    def _push(self, record: RecordBundle, state: CommentState) -> str | None:
        """Adds the record to the pull request's branch. Returns the commit, if one was pushed."""
        pull, clone, warn = self.pull, self.context.clone, self.context.result.warn
        repo, remote, remedy = clone.repo, clone.remote, self.context.job.remedies.no_push
        if not (state.decision and record.files):
            return None
        if not (files := record.lacking_in(repo, pull.head, state.folder)):
            return None
        if not self.requested and made_by_council(repo, pull.head):
            return None
        if pull.from_fork:
            warn("The record stays in the artifact: the branch belongs to a fork.")
            return None
        commit = commit_files(repo, pull.head, files, commit_message(state.decision))
        try:
            # Pushing to a branch that was deleted or rewound meanwhile would bring it back.
            if remote.tip(pull.head_branch, refresh=True) == pull.head:
                remote.push(commit, pull.head_branch)
                return commit
            warn("The record was not committed: the branch has moved. Its next run will.")
        except GitError as error:
            warn(f"The record was not committed. {push_failure(error)} {remedy}")
        return None


def _cited_line(finding: PooledFinding) -> tuple[str | None, str, int | None]:
    return finding.citation.path, finding.citation.side, finding.citation.line
