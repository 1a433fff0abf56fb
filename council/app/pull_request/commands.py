"""Carries out `/council decide|revisit|nudge|outcome`, written in a comment."""

import asyncio
import re
from dataclasses import dataclass
from typing import cast, get_args

from council.app.deliberate.decide import decide
from council.app.deliberate.nudge import nudge
from council.app.deliberate.revisit import revisit
from council.app.log.read import Log, read_log
from council.app.log.recording import Recorded
from council.app.log.rulings import outcome
from council.app.pull_request.bundle import RecordBundle, latest_replies
from council.app.pull_request.context import JobContext
from council.app.pull_request.forge import PullRequest
from council.app.pull_request.merge import commit_record
from council.app.pull_request.references import first_word, split_reference
from council.app.pull_request.review import PullRequestReview, open_review
from council.app.pull_request.state import CommentState, ReviewComment
from council.app.pull_request.text import render_within_limit
from council.app.requests import DecideRequest, NudgeRequest, RevisitRequest, SubjectRequest
from council.app.workspace import Workspace
from council.model.entry import Rating
from council.model.errors import CouncilError, NoVerdict
from council.privacy.redaction import Redactor
from council.repo.subject import commit_subject

_COMMAND = re.compile(
    r"\s*/council(?:\s+(\S+))?(\s+--fresh)?(?:\s+(.*))?", re.DOTALL | re.IGNORECASE
)
_USAGE = (
    "Use `/council decide [QUESTION]`, `/council revisit [ID] [NOTE]`, "
    "`/council nudge [ID] CORRECTION` or `/council outcome [ID] good|mixed|bad [TEXT]`."
)
_REPLIES_MARKER = "<!-- council:replies "


@dataclass(frozen=True)
class CommentCommand:
    verb: str
    text: str
    fresh: bool
    author: str


def parse_command(body: str, author: str) -> CommentCommand | None:
    if not (found := _COMMAND.fullmatch(body.replace("\r\n", "\n").rstrip())):
        return None
    verb, fresh, text = found.groups("")
    return CommentCommand(verb.lower(), text, bool(fresh), author)


class CommandHandler:
    """Runs one command. The caller has checked that its author may write to the repository."""

    def __init__(self, context: JobContext, command: CommentCommand) -> None:
        self.context, self.command, self.artifact = context, command, context.artifact
        self.forge, self.job, self.result = context.forge, context.job, context.result
        self.panel = self.job.options.panel(command.fresh)

    def run(self, number: int, on_pull_request: bool) -> None:
        """Carries out the command, and replies on the issue or pull request with this number."""
        try:
            if self.command.verb not in ("decide", "revisit", "nudge", "outcome"):
                raise CouncilError("That is not a command.", _USAGE)
            pull = self.forge.pull_request(number) if on_pull_request else None
            if self.command.verb != "outcome":
                self._restore_replies(number)
            reply = self._carry_out(pull)
        except CouncilError as error:
            self.result.fail(str(error), error.exit_code)
            saved = self._save_replies() if isinstance(error, NoVerdict) else ""
            reason = Redactor(self.job.environ)(str(error))
            reply = saved + render_within_limit("failed", self.forge, reason=reason)
        if reply:
            self.result.summary = reply
            with self.result.attempt("The reply was not posted."):
                self.forge.add_comment(number, reply)

    def _carry_out(self, pull: PullRequest | None) -> str | None:
        """Returns the reply, or None where the pull request's own comment gives the answer."""
        clone, command = self.context.clone, self.command
        if pull and pull.open:
            with open_review(self.context, pull, command.author) as review:
                if self._on_own_decision(review):
                    return None
                if command.verb == "decide":  # a question, with the diff as evidence
                    question = SubjectRequest(command.text, subject=review.subject)
                    recorded = self._ask(review.workspace, question)
                    return self._answer(
                        review.workspace, recorded, RecordBundle(), pull.base_branch
                    )
        branch = pull.base_branch if pull else clone.default_branch()
        tip = clone.remote.tip(branch)
        state = CommentState()
        if pull and pull.merged:
            state = ReviewComment(self.forge, self.result, pull).state
        record = RecordBundle(self.artifact.load(clone.repo, state, tip).files)
        with clone.workspace_with(tip, record) as workspace:
            recorded = self._on_base_branch(workspace, state.decision)
            own = record if state.decision == recorded.entry.meta.decision else RecordBundle()
            return self._answer(workspace, recorded, own, branch)

    def _on_own_decision(self, review: PullRequestReview) -> bool:
        """Carries out a command about the open pull request itself. Returns whether it was one."""
        command, last = self.command, review.state.last
        if not review.comment.writable:
            raise CouncilError("The earlier comment could not be read.", "Try again later.")
        if command.verb == "decide":
            if not command.text:
                self._review_again(review)
            return not command.text
        workspace = review.record.restore_into(review.workspace)
        reference, text = self._split(read_log(workspace), review.state.decision)
        if not last or reference != last.decision:
            return False
        if command.verb == "outcome":
            raise CouncilError("This pull request has not been merged, so it has no outcome yet.")
        if command.verb == "revisit":
            if text:
                advice = "Before the merge, tell the panel with `/council nudge CORRECTION`."
                raise CouncilError(advice)
            review.deliberate(fresh=True)
            return True
        if not review.record.files:
            remedy = "`/council decide` makes a new one."
            raise CouncilError("The record to correct is gone: its artifact has expired.", remedy)
        if last.reviewed:
            self.context.clone.remote.ensure_commit(last.reviewed, review.pull.head_ref)
        review.present(self._nudge(workspace, reference, text).entry)
        return True

    def _review_again(self, review: PullRequestReview) -> None:
        try:
            review.deliberate(self.command.fresh)
        except NoVerdict as error:
            if self.command.fresh:  # the verdict in the comment still stands
                raise
            review.fail(error)

    def _on_base_branch(self, workspace: Workspace, own: str | None) -> Recorded:
        command, author = self.command, self.command.author
        if command.verb == "decide":
            if not command.text:
                cause = "Outside an open pull request, `/council decide` needs a question."
                raise CouncilError(cause)
            subject = commit_subject(workspace.repo, None, workspace.repo.head() or "HEAD")
            return self._ask(workspace, SubjectRequest(command.text, no_diff=True, subject=subject))
        reference, text = self._split(read_log(workspace), own)
        if command.verb == "revisit":
            notes = [text] if text else []
            request = RevisitRequest(reference, self.panel, notes=notes, author=author)
            return asyncio.run(revisit(workspace, request, self.job.observer))
        if command.verb == "nudge":
            return self._nudge(workspace, reference, text)
        rating, text = first_word(text)
        if rating.lower() not in get_args(Rating):
            raise CouncilError("An outcome is good, mixed or bad.", _USAGE)
        return outcome(workspace, reference, cast(Rating, rating.lower()), text, False, author)

    def _ask(self, workspace: Workspace, subject: SubjectRequest) -> Recorded:
        request = DecideRequest(subject, self.panel, author=self.command.author)
        return asyncio.run(decide(workspace, request, self.job.observer))

    def _nudge(self, workspace: Workspace, reference: str, text: str) -> Recorded:
        request = NudgeRequest(reference, text, panel=self.panel, author=self.command.author)
        return asyncio.run(nudge(workspace, request, self.job.observer))

    def _answer(
        self, workspace: Workspace, recorded: Recorded, earlier: RecordBundle, branch: str
    ) -> str:
        """Stores what was recorded, and returns the reply."""
        forge, result, entry, meta = self.forge, self.result, recorded.entry, recorded.entry.meta
        record = earlier.with_new_files(workspace)
        verdict = entry.verdict.verdict if entry.synthesis else meta.rating or ""
        result.outputs |= {"verdict": verdict, "id": meta.decision}
        result.headline = f"Recorded {meta.id}." if record.files else f"{meta.id} still holds."
        self.artifact.write_with_page(record, f"council-{meta.id}", entry, workspace)
        shown = {"recorded": recorded, "entry": entry, "workspace": workspace}
        text = render_within_limit("reply", forge, **shown)
        if not record.files:
            return text
        place = commit_record(self.context, record, entry, branch)
        return f"{text}\n\n{place}"

    def _split(self, log: Log, own: str | None) -> tuple[str, str]:
        """Splits the text into a decision and the rest. The decision defaults to `own`."""
        rated = [word.lower() in get_args(Rating) for word in self.command.text.split()[:2]]
        if self.command.verb == "outcome" and rated == [False, True]:
            own = None  # only an id comes before a rating
        reference, text = split_reference(log, self.command.text, own)
        if not reference:
            raise CouncilError("Name a decision.", _USAGE)
        return reference, text

    def _save_replies(self) -> str:
        """Puts a failed command's paid replies in the artifact, for a next try on another runner.

        Returns the line with their hash that the answer must start with, if there are any.
        """
        record = RecordBundle(replies=latest_replies(self.context.clone.repo))
        if not record.replies:
            return ""
        state = record.hashed_into(CommentState(), "")
        self.artifact.write(record, state.artifact_name)
        return f"{_REPLIES_MARKER}{state.replies} -->\n"

    def _restore_replies(self, number: int) -> None:
        repo, account = self.context.clone.repo, self.forge.account
        with self.result.attempt("The replies to an earlier command could not be looked for."):
            comments = self.forge.comments(number)
            if own := [each for each in comments if each.is_marked(account, _REPLIES_MARKER)]:
                state = CommentState(replies=own[-1].body.removeprefix(_REPLIES_MARKER)[:64])
                self.artifact.load(repo, state, "HEAD").restore_replies(repo)
