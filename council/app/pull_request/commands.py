"""Carries out `/council decide|revisit|nudge|outcome`, written in a comment."""

import asyncio
import re
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Self, cast, get_args

from council.app.deliberate.decide import decide
from council.app.deliberate.nudge import nudge
from council.app.deliberate.revisit import revisit
from council.app.log.read import Log, UnknownDecision, read_log
from council.app.log.recording import Recorded
from council.app.log.rulings import outcome
from council.app.pull_request import publish
from council.app.pull_request.bundle import (
    RecordBundle,
    add_page,
    latest_replies,
    load_bundle,
    write_artifact,
)
from council.app.pull_request.clone import RunnerClone
from council.app.pull_request.commit import commit_to_base
from council.app.pull_request.forge import Post, PullRequest
from council.app.pull_request.job import Job
from council.app.pull_request.review import PullRequestReview, open_review
from council.app.pull_request.state import CommentState, ReviewComment
from council.app.requests import DecideRequest, NudgeRequest, RevisitRequest, SubjectRequest
from council.app.workspace import Workspace
from council.model.entry import Rating
from council.model.errors import CouncilError, NoVerdict
from council.privacy.redaction import Redactor
from council.repo.detached import commit_files
from council.repo.subject import commit_subject

_COMMAND = re.compile(
    r"\s*/council(?:\s+(\S+))?(\s+--fresh)?(?:\s+(.*))?", re.DOTALL | re.IGNORECASE
)
_DATED_ID = re.compile(r"\d{4}-\d\d-\d\d-[a-z0-9-]+")
_LAST_AS_A_WORD = re.compile(
    r"last\s+(?:night|time|week|weekend|month|quarter|year|sprint|release|[a-z]+day)\b", re.I
)
_USAGE = (
    "Use `/council decide [QUESTION]`, `/council revisit [ID] [NOTE]`, "
    "`/council nudge [ID] CORRECTION` or `/council outcome [ID] good|mixed|bad [TEXT]`."
)
_REPLIES_MARKER = "<!-- council:replies "


@dataclass
class CommentCommand:
    """One command. The caller checks that its author may write to the repository."""

    job: Job
    number: int  # of the issue or pull request
    author: str
    verb: str
    fresh: bool
    text: str

    @classmethod
    def parse(cls, job: Job, number: int, comment: Post) -> Self | None:
        if not (found := _COMMAND.fullmatch(comment.body.replace("\r\n", "\n").rstrip())):
            return None
        verb, fresh, text = found.groups("")
        return cls(job, number, comment.author, verb.lower(), bool(fresh), text)

    @cached_property
    def clone(self) -> RunnerClone:
        return RunnerClone(self.job)

    def run(self, on_pull_request: bool) -> None:
        """Carries out the command, and replies to it."""
        job, forge, result = self.job, self.job.forge, self.job.result
        try:
            if self.verb not in ("decide", "revisit", "nudge", "outcome"):
                raise CouncilError("That is not a command.", _USAGE)
            pull = forge.pull_request(self.number) if on_pull_request else None
            if self.verb != "outcome":
                self._restore_replies()
            reply = self._carry_out(pull)
        except CouncilError as error:
            result.fail(str(error), error.exit_code)
            saved = self._save_replies() if isinstance(error, NoVerdict) else ""
            reason = Redactor(job.environ)(str(error))
            reply = saved + job.render("failed", reason=reason)
        if reply:
            result.summary = reply
            with result.attempt("The reply was not posted."):
                forge.add_comment(self.number, reply)

    def _carry_out(self, pull: PullRequest | None) -> str | None:
        """Returns the reply, or None where the pull request's own comment gives the answer."""
        job, clone = self.job, self.clone
        if pull and pull.open:
            with open_review(job, clone, pull, self.author) as review:
                if self._on_own_decision(review):
                    return None
                if self.verb == "decide":  # a question, with the diff as evidence
                    question = SubjectRequest(self.text, subject=review.subject)
                    recorded = self._ask(review.workspace, question)
                    return self._answer(
                        review.workspace, recorded, RecordBundle(), pull.base_branch
                    )
        branch = pull.base_branch if pull else clone.default_branch()
        tip = clone.remote.tip(branch)
        state = CommentState()
        if pull and pull.merged:
            state = ReviewComment(job, pull).state
        record = RecordBundle(load_bundle(job, clone.repo, self.number, state, tip).files)
        with_record = commit_files(clone.repo, tip, record.files, "Record")
        with clone.workspace(with_record, with_files=True) as workspace:
            recorded = self._on_base_branch(workspace, state.decision)
            own = record if state.decision == recorded.entry.meta.decision else RecordBundle()
            return self._answer(workspace, recorded, own, branch)

    def _on_own_decision(self, review: PullRequestReview) -> bool:
        """Carries out a command about the open pull request itself. Returns whether it was one."""
        last = review.state.last
        if not review.comment.writable:
            raise CouncilError("The earlier comment could not be read.", "Try again later.")
        if self.verb == "decide":
            if not self.text:
                self._review_again(review)
            return not self.text
        workspace = review.record.restore_into(review.workspace)
        reference, text = self._split(read_log(workspace), review.state.decision)
        if not last or reference != last.decision:
            return False
        if self.verb == "outcome":
            raise CouncilError("This pull request has not been merged, so it has no outcome yet.")
        if self.verb == "revisit":
            if text:
                advice = "Before the merge, tell the panel with `/council nudge CORRECTION`."
                raise CouncilError(advice)
            publish.deliberation(review, fresh=True)
            return True
        if not review.record.files:
            remedy = "`/council decide` makes a new one."
            raise CouncilError("The record to correct is gone: its artifact has expired.", remedy)
        if last.reviewed:
            self.clone.remote.ensure_commit(last.reviewed, review.pull.head_ref)
        publish.verdict(review, self._nudge(workspace, reference, text).entry)
        return True

    def _review_again(self, review: PullRequestReview) -> None:
        try:
            publish.deliberation(review, self.fresh)
        except NoVerdict as error:
            if self.fresh:  # the verdict in the comment still stands
                raise
            publish.failure(review, error)

    def _on_base_branch(self, workspace: Workspace, own: str | None) -> Recorded:
        if self.verb == "decide":
            if not self.text:
                cause = "Outside an open pull request, `/council decide` needs a question."
                raise CouncilError(cause)
            subject = commit_subject(workspace.repo, None, workspace.repo.head() or "HEAD")
            return self._ask(workspace, SubjectRequest(self.text, no_diff=True, subject=subject))
        reference, text = self._split(read_log(workspace), own)
        if self.verb == "revisit":
            panel, notes = self.job.options.panel(self.fresh), [text] if text else []
            request = RevisitRequest(reference, panel, notes=notes, author=self.author)
            return asyncio.run(revisit(workspace, request, self.job.observer))
        if self.verb == "nudge":
            return self._nudge(workspace, reference, text)
        rating, text = _first_word(text)
        if rating.lower() not in get_args(Rating):
            raise CouncilError("An outcome is good, mixed or bad.", _USAGE)
        return outcome(workspace, reference, cast(Rating, rating.lower()), text, False, self.author)

    def _ask(self, workspace: Workspace, subject: SubjectRequest) -> Recorded:
        request = DecideRequest(subject, self.job.options.panel(self.fresh), author=self.author)
        return asyncio.run(decide(workspace, request, self.job.observer))

    def _nudge(self, workspace: Workspace, reference: str, text: str) -> Recorded:
        panel = self.job.options.panel(self.fresh)
        request = NudgeRequest(reference, text, panel=panel, author=self.author)
        return asyncio.run(nudge(workspace, request, self.job.observer))

    def _answer(
        self, workspace: Workspace, recorded: Recorded, earlier: RecordBundle, branch: str
    ) -> str:
        """Stores what was recorded, and returns the reply."""
        job, result, entry, meta = self.job, self.job.result, recorded.entry, recorded.entry.meta
        record = earlier.with_new_files(workspace)
        verdict = entry.verdict.verdict if entry.synthesis else meta.rating or ""
        result.outputs |= {"verdict": verdict, "id": meta.decision}
        result.headline = f"Recorded {meta.id}." if record.files else f"{meta.id} still holds."
        text = job.render("reply", recorded=recorded, entry=entry, workspace=workspace)
        if not record.files:
            return text
        write_artifact(job, record, f"council-{meta.id}")
        add_page(job, workspace.trusting(record.entries), entry)
        place = commit_to_base(job, self.clone, record, entry, branch)
        return f"{text}\n\n{place}"

    def _split(self, log: Log, own: str | None) -> tuple[str, str]:
        """Splits the text into a decision and the rest. The decision defaults to `own`."""
        rated = [word.lower() in get_args(Rating) for word in self.text.split()[:2]]
        if self.verb == "outcome" and rated == [False, True]:
            own = None  # only an id comes before a rating
        reference, text = split_reference(log, self.text, own)
        if not reference:
            raise CouncilError("Name a decision.", _USAGE)
        return reference, text

    def _save_replies(self) -> str:
        """Puts a failed command's paid replies in the artifact, for a next try on another runner.

        Returns the line with their hash that the answer must start with, if there are any.
        """
        record = RecordBundle(replies=latest_replies(self.clone.repo))
        if not record.replies:
            return ""
        state = record.hashed_into(CommentState(), "")
        write_artifact(self.job, record, state.artifact_name)
        return f"{_REPLIES_MARKER}{state.replies} -->\n"

    def _restore_replies(self) -> None:
        job, repo, account = self.job, self.clone.repo, self.job.forge.account
        with job.result.attempt("The replies to an earlier command could not be looked for."):
            comments = job.forge.comments(self.number)
            if own := [each for each in comments if each.is_marked(account, _REPLIES_MARKER)]:
                state = CommentState(replies=own[-1].body.removeprefix(_REPLIES_MARKER)[:64])
                load_bundle(job, repo, self.number, state, "HEAD").restore_replies(repo)


def split_reference(log: Log, text: str, own: str | None) -> tuple[str | None, str]:
    """The decision that the text begins with, or else `own`, and the rest of the text."""
    word, rest = _first_word(text)
    name = word.strip("`")
    if name.lower() == "last":
        is_id = word != name or not rest or not (own or _LAST_AS_A_WORD.match(text))
    else:
        is_id = bool(name) and (not own or _can_only_be_an_id(log, name))
    if not is_id:
        return own, text
    endings = [each.id for each in log.decisions if each.id.endswith(f"-{name}")]
    if own and len(endings) == 1:
        return endings[0], rest
    with suppress(UnknownDecision):  # a revisit can still restore one that a revert deleted
        return log.find(name).id, rest
    return name, rest


def _first_word(text: str) -> tuple[str, str]:
    first, rest, *_ = (*text.split(maxsplit=1), "", "")
    return first, rest


def _can_only_be_an_id(log: Log, name: str) -> bool:
    """A dated id, an id's last six characters, a record's path or a numbered ADR's file name."""
    return bool(_DATED_ID.fullmatch(name)) or any(
        name in (each.id, each.path, f"{each.path}/README.md")
        or (not each.adr and name == each.id[-6:])
        or (name[0].isdigit() and each.id.endswith(f"/{name}"))
        for each in log.decisions
    )
