"""Carries the paid replies of a command that failed to its next try, on another runner.

They travel in an artifact, and the hash that vouches for it in the Action's own answer.
"""

from council.forges.github.job import Job
from council.forges.github.memory import CommentState
from council.forges.github.payloads import Comment, Issue, written_by
from council.forges.github.record import (
    RecordBundle,
    artifact_name,
    latest_replies,
    recall,
    restore_replies,
    write_artifact,
)
from council.repo.repository import Repository

_START, _END = "<!-- council:replies ", " -->\n"


def keep_replies(job: Job, repo: Repository) -> str:
    """The line that the answer must start with; empty if nothing was paid for."""
    record = RecordBundle(replies=latest_replies(repo))
    if not record.replies:
        return ""
    memory = record.remembered(CommentState(), "")
    write_artifact(job, record, artifact_name(memory), None)
    return f"{_START}{memory.replies}{_END}"


def resume(job: Job, repo: Repository, issue: Issue) -> None:
    with job.attempt("The replies to an earlier command could not be looked for."):
        comments = job.github.each(Comment, f"/issues/{issue.number}/comments")
        own = [each for each in comments if written_by(each, job.inputs.comment_author, _START)]
        for answer in own[-1:]:
            fingerprint = str(answer.body).removeprefix(_START)[:64]
            restore_replies(repo, recall(job, repo, CommentState(replies=fingerprint), "HEAD"))
