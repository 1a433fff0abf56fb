"""`/council decide|revisit|nudge|outcome` in a comment, for people who can write."""

import asyncio
import re
from dataclasses import dataclass
from typing import cast, get_args
from urllib.parse import quote

from council.app.deliberate.decide import decide
from council.app.deliberate.nudge import nudge
from council.app.deliberate.revisit import revisit
from council.app.log.read import Log, read_log
from council.app.log.recording import Recorded
from council.app.log.rulings import outcome
from council.app.requests import DecideRequest, NudgeRequest, RevisitRequest, SubjectRequest
from council.app.workspace import Workspace
from council.forges.github import comment
from council.forges.github.api import Refused
from council.forges.github.checkout import RunnerClone
from council.forges.github.job import Job
from council.forges.github.landing import land
from council.forges.github.memory import CommentState, ReviewComment
from council.forges.github.payloads import Comment, Issue, Permission, Pull
from council.forges.github.record import (
    RecordBundle,
    add_page,
    recall,
    with_trusted_record,
    write_artifact,
    written,
)
from council.forges.github.references import first_word, split_reference
from council.forges.github.review import PullRequestReview, open_review
from council.forges.github.unfinished import keep_replies, resume
from council.model.entry import Rating
from council.model.errors import CouncilError, NoVerdict
from council.repo.subject import commit_subject

_COMMAND = re.compile(
    r"\s*/council(?:\s+(\S+))?(\s+--fresh)?(?:\s+(.*))?", re.DOTALL | re.IGNORECASE
)
_USAGE = (
    "Use `/council decide [QUESTION]`, `/council revisit [ID] [NOTE]`, "
    "`/council nudge [ID] CORRECTION` or `/council outcome [ID] good|mixed|bad [TEXT]`."
)


@dataclass(frozen=True)
class Command:
    verb: str
    text: str
    fresh: bool
    author: str


def on_comment(job: Job) -> None:
    said, issue = job.event.comment, job.event.issue
    if not (said and issue):
        raise CouncilError("The issue_comment event lacks `comment` or `issue`.")
    found = _COMMAND.fullmatch((said.body or "").replace("\r\n", "\n").rstrip())
    if job.event.action != "created" or not found or not said.user or said.user.type == "Bot":
        job.skip("this is not a new /council command from a person.")
    elif not _may_write(job, said.user.login):
        job.skip(f"{said.user.login} has no write permission here.")
    else:
        verb, fresh, text = found.groups("")
        _obey(job, Command(verb.lower(), text, bool(fresh), said.user.login), said, issue)


def _obey(job: Job, command: Command, said: Comment, issue: Issue) -> None:
    with job.attempt("The command was not acknowledged."):
        job.github.write(Comment, "POST", f"/issues/comments/{said.id}/reactions", content="eyes")
    try:
        if command.verb not in ("decide", "revisit", "nudge", "outcome"):
            raise CouncilError("That is not a command.", _USAGE)
        pull = job.github.get(Pull, f"/pulls/{issue.number}") if issue.pull_request else None
        checkout = RunnerClone(job)
        if command.verb != "outcome":
            resume(job, checkout.repo, issue)
        reply = _carry_out(job, checkout, command, pull)
    except CouncilError as error:
        job.result.fail(str(error), error.exit_code)
        kept = keep_replies(job, checkout.repo) if isinstance(error, NoVerdict) else ""
        reply = kept + comment.fitted("failed", job.links, reason=job.redact(str(error)))
    if reply:
        job.result.summary = reply
        with job.attempt("The reply was not posted."):
            job.github.write(Comment, "POST", f"/issues/{issue.number}/comments", body=reply)


def _may_write(job: Job, login: str) -> bool:
    """The event's `author_association` says nothing about permission."""
    try:
        path = f"/collaborators/{quote(login, safe='')}/permission"
        return job.github.get(Permission, path).permission in ("admin", "write")
    except Refused as error:
        if error.status == 404:
            return False
        raise Refused(f"The commenter's permission is unknown. {error}") from None


def _carry_out(job: Job, checkout: RunnerClone, command: Command, pull: Pull | None) -> str | None:
    """The reply, or None where the pull request's own comment gives the answer."""
    if pull and pull.state == "open":
        with open_review(job, checkout, pull) as review:
            if _on_own_decision(review, command):
                return None
            subject = review.subject
            if command.verb == "decide":  # a question, with the diff as evidence
                asked = SubjectRequest(command.text, subject=subject)
                recorded = _ask(job, review.workspace, command, asked)
                return _answer(
                    job, checkout, review.workspace, recorded, RecordBundle(), pull.base.ref
                )
    branch = pull.base.ref if pull else checkout.default_branch()
    checkout.deepen()
    tip = checkout.tip(branch)
    memory = ReviewComment(job, pull).open() if pull and pull.merged else CommentState()
    record = RecordBundle(recall(job, checkout.repo, memory, tip).files)
    with checkout.workspace(checkout.commit(tip, record.files, "Record"), with_files=True) as work:
        recorded = _on_base_branch(job, work, command, memory.decision)
        own = record if memory.decision == recorded.entry.meta.decision else RecordBundle()
        return _answer(job, checkout, work, recorded, own, branch)


def _on_own_decision(review: PullRequestReview, command: Command) -> bool:
    """Whether the command was about the open pull request itself, and so has been carried out."""
    job, last = review.job, review.memory.last
    if not review.thread.known:
        raise CouncilError("The earlier comment could not be read.", "Try again later.")
    if command.verb == "decide":
        if not command.text:
            _decide(review, command)
        return not command.text
    workspace = with_trusted_record(review.workspace, review.record)
    reference, text = _split(read_log(workspace), command, review.memory.decision)
    if not last or reference != last.decision:
        return False
    if command.verb == "outcome":
        raise CouncilError("This pull request has not been merged, so it has no outcome yet.")
    if command.verb == "revisit":
        if text:
            raise CouncilError("Before the merge, tell the panel with `/council nudge CORRECTION`.")
        review.deliberate(fresh=True, author=command.author)
        return True
    if not review.record.files:
        remedy = "`/council decide` makes a new one."
        raise CouncilError("The record to correct is gone: its artifact has expired.", remedy)
    if last.reviewed and not workspace.repo.resolve(last.reviewed):
        review.checkout.fetch(f"refs/pull/{review.pull.number}/head", last.reviewed)
    request = NudgeRequest(reference, text, panel=job.panel(command.fresh), author=command.author)
    review.present(asyncio.run(nudge(workspace, request, job.observer)).entry)
    return True


def _decide(review: PullRequestReview, command: Command) -> None:
    try:
        review.deliberate(command.fresh, command.author)
    except NoVerdict as error:
        if command.fresh:  # the verdict in the comment still stands
            raise
        review.fail(error)


def _on_base_branch(job: Job, workspace: Workspace, command: Command, own: str | None) -> Recorded:
    if command.verb == "decide":
        if not command.text:
            raise CouncilError("Outside an open pull request, `/council decide` needs a question.")
        subject = commit_subject(workspace.repo, None, workspace.repo.head() or "HEAD")
        return _ask(
            job, workspace, command, SubjectRequest(command.text, no_diff=True, subject=subject)
        )
    reference, text = _split(read_log(workspace), command, own)
    panel, author = job.panel(command.fresh), command.author
    if command.verb == "revisit":
        again = RevisitRequest(reference, panel, notes=[text] if text else [], author=author)
        return asyncio.run(revisit(workspace, again, job.observer))
    if command.verb == "nudge":
        request = NudgeRequest(reference, text, panel=panel, author=author)
        return asyncio.run(nudge(workspace, request, job.observer))
    rating, text = first_word(text)
    if rating.lower() not in get_args(Rating):
        raise CouncilError("An outcome is good, mixed or bad.", _USAGE)
    return outcome(workspace, reference, cast(Rating, rating.lower()), text, False, author)


def _ask(job: Job, workspace: Workspace, command: Command, subject: SubjectRequest) -> Recorded:
    request = DecideRequest(subject, job.panel(command.fresh), author=command.author)
    return asyncio.run(decide(workspace, request, job.observer))


def _answer(
    job: Job,
    checkout: RunnerClone,
    work: Workspace,
    recorded: Recorded,
    earlier: RecordBundle,
    branch: str,
) -> str:
    entry, meta = recorded.entry, recorded.entry.meta
    record = written(work, earlier)
    verdict = entry.verdict.verdict if entry.synthesis else meta.rating or ""
    job.result.outputs |= {"verdict": verdict, "id": meta.decision}
    job.result.headline = f"Recorded {meta.id}." if record.files else f"{meta.id} still holds."
    write_artifact(job, record, f"council-{meta.id}", entry)
    text = comment.fitted("reply", job.links, recorded=recorded, entry=entry)
    if not record.files:
        return text
    add_page(job, with_trusted_record(work, record), meta.decision)
    return f"{text}\n\n{land(job, checkout, record, entry, branch)}"


def _split(log: Log, command: Command, own: str | None) -> tuple[str, str]:
    """The decision and the rest. On a pull request that has a decision, its id may be left out."""
    rated = [word.lower() in get_args(Rating) for word in command.text.split()[:2]]
    if command.verb == "outcome" and rated == [False, True]:
        own = None  # only an id comes before a rating
    reference, text = split_reference(log, command.text, own)
    if not reference:
        raise CouncilError("Name a decision.", _USAGE)
    return reference, text
