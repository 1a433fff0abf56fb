"""What one run tells the next, in a hidden first line of the Action's own comment."""

import re
from dataclasses import dataclass

from pydantic import ValidationError

from council.forges.github.api import Refused
from council.forges.github.job import Job
from council.forges.github.payloads import Comment, Issue, Pull, written_by
from council.model.base import Model
from council.model.entry import Entry
from council.model.evidence import ObjectId
from council.model.synthesis import Gate, PooledFinding
from council.model.text import clip

MARKER = "<!-- council:review "
_END = " -->"
_ROOM_FOR_FINDINGS = 12_000  # characters
# JSON has these only inside strings. Escaped, none can end the comment or mention anyone.
_ACTIVE = re.compile(r"[<>@\x7f-\x9f\u2028\u2029]|-(?=-)")


class VerdictSummary(Model):
    """Enough of the latest deliberation to stand in for it, and to compare the next one with."""

    decision: str
    entry: str
    verdict: str
    input_key: str | None = None
    patch: str | None = None
    base: ObjectId | None = None
    reviewed: ObjectId | None = None
    complete: bool = True
    gate: Gate | None = None
    findings: list[PooledFinding] = []

    @classmethod
    def of(cls, entry: Entry) -> "VerdictSummary":
        meta, said, room, findings = entry.meta, entry.verdict, _ROOM_FOR_FINDINGS, []
        for each in (_outline(finding) for finding in said.findings if finding.stands):
            if (size := len(_hidden(each))) <= room:
                findings.append(each)
                room -= size
        return cls(
            decision=meta.decision,
            entry=meta.id,
            verdict=said.verdict,
            input_key=meta.input_key,
            patch=meta.anchor.patch,
            base=meta.anchor.base,
            reviewed=meta.anchor.head,
            complete=meta.complete,
            gate=said.gate,
            findings=findings,
        )


class CommentState(Model):
    head: str = ""  # the pull request's head when the comment was written
    patch: str = ""  # and its patch, which the last verdict may predate
    last: VerdictSummary | None = None
    shown: bool = False  # the comment shows that verdict, rather than a later run without one
    folder: str = ""  # the record's
    record: str = ""  # the hash of its files
    replies: str = ""  # the hash of paid replies that a later run can resume from
    inlined: list[str] = []  # fingerprints of findings that have an inline comment

    @property
    def decision(self) -> str | None:
        return self.last.decision if self.last else None

    @property
    def line(self) -> str:
        return f"{MARKER}{_hidden(self)}{_END}"

    @classmethod
    def of(cls, comment: Comment | None) -> "CommentState":
        """A comment that was edited into nonsense remembers nothing."""
        line = ((comment and comment.body) or "").partition("\n")[0].strip()
        try:
            return cls.model_validate_json(line.removeprefix(MARKER).removesuffix(_END))
        except ValidationError:
            return cls()


@dataclass
class ReviewComment:
    """The Action's one comment on a pull request."""

    job: Job
    pull: Pull
    comment: Comment | None = None
    known: bool = False  # without a full listing, a new comment might be a second one

    def open(self) -> CommentState:
        with self.job.attempt("The earlier comment could not be read, so none will be written."):
            self.comment, self.known = self._find(), True
        return CommentState.of(self.comment)

    @property
    def text(self) -> str:
        return ((self.comment and self.comment.body) or "").partition("\n")[2].replace("\r\n", "\n")

    def is_current(self) -> bool:
        """Whether this run is for the pull request's present head."""
        return (
            self.job.github.get(Pull, f"/pulls/{self.pull.number}").head.sha == self.pull.head.sha
        )

    def overtaken(self) -> bool:
        """Whether a run for a newer head has written the comment since `open`."""
        seen = self.comment
        try:
            again = seen and self.job.github.get(Comment, f"/issues/comments/{seen.id}")
        except Refused as error:
            if error.status != 404:
                raise
            again = None
        self.comment = again or self._find()
        changed = self.comment is not None and (not seen or seen.body != self.comment.body)
        return changed and not self.is_current()

    def write(self, memory: CommentState, text: str) -> None:
        github, body = self.job.github, f"{memory.line}\n{text}"
        if self.comment is None:
            path = f"/issues/{self.pull.number}/comments"
            self.comment = github.write(Comment, "POST", path, body=body)
            warn_of_other_author(self.job, self.comment)
        elif self.comment.body != body:
            path = f"/issues/comments/{self.comment.id}"
            self.comment = github.write(Comment, "PATCH", path, body=body)

    def _find(self) -> Comment | None:
        comments = self.job.github.each(Comment, f"/issues/{self.pull.number}/comments")
        author = self.job.inputs.comment_author
        return next((each for each in comments if written_by(each, author, MARKER)), None)


def warn_of_other_author(job: Job, written: Comment | Issue) -> None:
    if written.user and not written_by(written, job.inputs.comment_author, ""):
        remedy = f"Set `comment-author: {written.user.login}`, or every run will start anew."
        job.warn(f"The token does not belong to {job.inputs.comment_author}. {remedy}")


def _outline(finding: PooledFinding) -> PooledFinding:
    """Only what tells one finding from another."""
    citation = finding.citation.model_copy(update={"excerpt": "", "problem": "", "evidence": None})
    people: dict[str, list[str]] = {
        "raised_by": [],
        "confirmed_by": [],
        "refuted_by": [],
        "duplicates": [],
    }
    title = clip(finding.title, 160) if finding.quote.strip() else finding.title
    return finding.model_copy(update={"title": title, "detail": "", "citation": citation, **people})


def _hidden(value: Model) -> str:
    document = value.model_dump_json(exclude_defaults=True)
    return _ACTIVE.sub(lambda match: f"\\u{ord(match[0]):04x}", document)
