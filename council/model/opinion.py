"""What seats say. A draft is the reply as asked for; the full type adds what council checked."""

from typing import Annotated, Literal

from council.model.base import AnyCase, Confidence, Model, Severity

Label = Annotated[str, AnyCase]
Grade = Literal[1, 2, 3, 4, 5]


class Citation(Model):
    """The result of looking for a quotation in what the seat was given."""

    verified: bool
    problem: str = ""
    evidence: str | None = None
    path: str | None = None
    line: int | None = None
    side: Literal["old", "new"] = "new"
    quoted: str = ""  # the whole line on which the quotation starts
    excerpt: str = ""


class FindingDraft(Model):
    path: str = ""
    line: int | None = None
    quote: str = ""
    title: str
    detail: str = ""
    conflicts_with: str = ""  # the evidence id of a standing decision
    severity: Severity

    @property
    def serious(self) -> bool:
        return self.severity != "minor"


class Conflict(Model):
    """The standing decision that a finding says the change goes against."""

    title: str
    path: str


class Finding(FindingDraft):
    id: str
    citation: Citation
    conflict: Conflict | None = None

    @property
    def prominent(self) -> bool:
        """Whether it is serious, or names a standing decision."""
        return self.serious or self.conflict is not None

    @property
    def place(self) -> str:
        path, line = self.citation.path or self.path, self.citation.line or self.line
        if self.citation.side == "old":  # editors would open `path:line` in today's file
            return f"{path} (old line {line})" if self.citation.line else f"{path} (old code)"
        return f"{path}:{line}" if path and line else path


class Reason(Model):
    text: str
    evidence: list[str] = []


class Argument(Model):
    reasons: list[Reason] = []
    tradeoffs: list[str] = []
    assumptions: list[str] = []
    stance: str
    recommendation: str
    would_change_mind: str = ""
    moved_by: str = ""  # after a nudge: the fact that changed the stance
    confidence: Confidence


class OpinionDraft(Argument):
    findings: list[FindingDraft]


class Opinion(Argument):
    seat: str
    label: str
    findings: list[Finding] = []
    blockers_left_out: int = 0  # past the limit; never reviewed, so they hold the gate
    sources: list[str] = []  # pages read under --research


class Score(Model):
    label: Label
    correctness: Grade
    completeness: Grade
    feasibility: Grade


class CheckDraft(Model):
    finding: Label
    reason: str = ""
    path: str = ""
    line: int | None = None
    quote: str = ""
    verdict: Annotated[Literal["confirmed", "refuted", "duplicate", "unsure"], AnyCase]
    duplicate_of: Label = ""
    severity: Literal["unchanged", "blocker", "major", "minor"] = "unchanged"
    repeats: str = ""  # the id of an earlier finding


class Check(CheckDraft):
    citation: Citation


class RecheckDraft(Model):
    """What one seat says has become of a finding from an earlier verdict."""

    finding: str
    reason: str = ""
    path: str = ""
    line: int | None = None
    quote: str = ""
    state: Literal["open", "fixed", "withdrawn", "unsure"]


class RechecksDraft(Model):
    checks: list[RecheckDraft] = []


class Recheck(RecheckDraft):
    seat: str
    citation: Citation


class ReviewDraft(Model):
    checks: list[CheckDraft] = []
    scores: list[Score] = []
    ranking: list[Label]
    challenge: str = ""


class Review(Model):
    seat: str
    shown: list[str]  # labels, in the order this reviewer saw them
    checks: list[Check] = []
    scores: list[Score] = []
    ranking: list[str] = []
    challenge: str = ""  # the devil's advocate's case against the leading position

    @property
    def valid_ballot(self) -> bool:
        """Whether it ranks each opinion once. A single opinion needs no ranking."""
        return len(self.shown) < 2 or sorted(self.ranking) == sorted(self.shown)
