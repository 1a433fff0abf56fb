"""Council's comment on a pull request, whose hidden first line carries state between runs."""

import re
from typing import Self

from pydantic import ValidationError

from council.app.deliberate.open_findings import with_lasting_ids
from council.app.pull_request.forge import Post, PullRequest
from council.app.pull_request.job import Job
from council.model.base import Model
from council.model.deliberation import OpenFindings
from council.model.entry import Entry
from council.model.evidence import ObjectId
from council.model.opinion import Citation
from council.model.synthesis import Gate, PooledFinding
from council.model.text import clip, count

_MARKER = "<!-- council:review "
_END = " -->"
_ROOM_FOR_FINDINGS = 12_000  # characters
_DETAIL_CHARS = 400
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
    last_finding_number: int = 0

    @property
    def open_findings(self) -> OpenFindings:
        """What the next panel rules on, if the record itself is lost."""
        return with_lasting_ids(self.findings, self.last_finding_number)

    @classmethod
    def of(cls, entry: Entry) -> Self:
        meta, synthesis = entry.meta, entry.verdict
        return cls(
            decision=meta.decision,
            entry=meta.id,
            verdict=synthesis.verdict,
            input_key=meta.input_key,
            patch=meta.anchor.patch,
            base=meta.anchor.base,
            reviewed=meta.anchor.head,
            complete=meta.complete,
            gate=synthesis.gate,
            findings=_outlines([each for each in synthesis.findings if each.stands]),
            last_finding_number=synthesis.last_finding_number,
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
    def artifact_name(self) -> str:
        return f"council-{self.record[:12]}{self.replies[:12]}"

    @property
    def line(self) -> str:
        return f"{_MARKER}{_hidden(self)}{_END}"

    @classmethod
    def of(cls, comment: Post | None) -> Self:
        """Reads a comment's state. One that was edited into nonsense gives an empty state."""
        line = comment.body.partition("\n")[0].strip() if comment else ""
        try:
            return cls.model_validate_json(line.removeprefix(_MARKER).removesuffix(_END))
        except ValidationError:
            return cls()


class ReviewComment:
    """Council's one comment on a pull request."""

    def __init__(self, job: Job, pull: PullRequest) -> None:
        self._forge, self._pull = job.forge, pull
        self._post: Post | None = None
        self.writable = False  # without a full listing, a new comment might be a second one
        with job.result.attempt("The earlier comment could not be read, so none will be written."):
            self._post, self.writable = self._find(), True
        self.state = CommentState.of(self._post)  # as this run found it

    @property
    def text(self) -> str:
        return self._post.body.partition("\n")[2].replace("\r\n", "\n") if self._post else ""

    def is_current(self) -> bool:
        """Whether this run is for the pull request's present head and base branch."""
        now = self._forge.pull_request(self._pull.number)
        return (now.head, now.base_branch) == (self._pull.head, self._pull.base_branch)

    def overtaken(self) -> bool:
        """Whether a run for a newer head has written the comment since it was read."""
        seen = self._post
        again = self._forge.comment(self._pull.number, seen.id) if seen else None
        self._post = again or self._find()
        changed = self._post is not None and (not seen or seen.body != self._post.body)
        return changed and not self.is_current()

    def write(self, state: CommentState, text: str) -> None:
        body = f"{state.line}\n{text}"
        if self._post is None:
            self._post = self._forge.add_comment(self._pull.number, body)
        elif self._post.body != body:
            self._post = self._forge.edit_comment(self._pull.number, self._post.id, body)

    def _find(self) -> Post | None:
        comments, account = self._forge.comments(self._pull.number), self._forge.account
        return next((each for each in comments if each.is_marked(account, _MARKER)), None)


def _outlines(findings: list[PooledFinding]) -> list[PooledFinding]:
    """As much of the findings as fits: blockers first, and explanations if room is left."""
    room, kept, lost = _ROOM_FOR_FINDINGS, [], []
    for finding in sorted(findings, key=lambda each: not each.holds_gate):
        if (size := len(_hidden(_outline(finding)))) <= room:
            kept.append(finding)
            room -= size
        elif finding.holds_gate:
            lost.append(finding)
    outlines = []
    for finding in kept:
        short = _outline(finding)
        accounts = [x.model_copy(update={"detail": ""}) for x in finding.other_accounts]
        detail = clip(finding.detail, _DETAIL_CHARS)
        full = short.model_copy(update={"detail": detail, "accounts": accounts})
        extra = len(_hidden(full)) - len(_hidden(short))
        if extra <= room:
            room -= extra
            short = full
        outlines.append(short)
    return [*outlines, _in_place_of(lost)] if lost else outlines


def _in_place_of(blockers: list[PooledFinding]) -> PooledFinding:
    """One blocker for those that do not fit, so that losing the record does not open the gate."""
    titles = "; ".join(each.title for each in blockers)
    return PooledFinding(
        id=blockers[0].id,
        title=f"{count(len(blockers), 'more blocker')}, whose record has expired",
        detail=clip(titles.encode("ascii", "replace").decode(), _DETAIL_CHARS),
        severity="blocker",
        citation=Citation(verified=False, problem="its record has expired"),
        status="raised",
        raised_by=blockers[0].raised_by,
        holds_gate=True,
    )


def _outline(finding: PooledFinding) -> PooledFinding:
    """Strips a finding down to what tells it from another."""
    citation = finding.citation.model_copy(update={"excerpt": "", "evidence": None})
    lists = ("confirmed_by", "refuted_by", "duplicates", "accounts", "contests")
    emptied: dict[str, list[object]] = {name: [] for name in lists}
    title = clip(finding.title, 160) if finding.quote.strip() else finding.title
    return finding.model_copy(
        update={"title": title, "detail": "", "citation": citation, **emptied}
    )


def _hidden(value: Model) -> str:
    document = value.model_dump_json(exclude_defaults=True)
    return _ACTIVE.sub(lambda match: f"\\u{ord(match[0]):04x}", document)
