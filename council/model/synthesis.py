"""The verdict: the chair's prose beside everything council computed."""

from typing import Annotated, Literal

from pydantic import Field

from council.model.base import AnyCase, Confidence, Model, Severity, digest
from council.model.opinion import Finding, Label, Recheck
from council.model.text import one_line

Ruling = Annotated[Literal["upheld", "amended", "reversed"], AnyCase]
TripwireKind = Literal[
    "text_appears", "text_vanishes", "path_appears", "path_vanishes", "churn", "date"
]
FindingStatus = Literal["confirmed", "raised", "disputed", "unverified", "refuted"]
EarlierState = Literal["fixed", "withdrawn", "still open", "not ruled on"]
Hindsight = Literal["right", "partly right", "wrong", "unknown"]


class Tripwire(Model):
    """A condition under which an assumption no longer holds. It is data, never code."""

    kind: Annotated[TripwireKind, AnyCase]
    glob: str = ""
    value: str = ""  # the literal text, the number of changed lines, or the ISO date

    @property
    def description(self) -> str:
        place = f"`{self.glob}`" if self.glob else "the repository"
        return {
            "text_appears": f"`{self.value}` appears in {place}",
            "text_vanishes": f"`{self.value}` vanishes from {place}",
            "path_appears": f"`{self.glob}` appears",
            "path_vanishes": f"`{self.glob}` vanishes",
            "churn": f"more than {self.value} lines change in `{self.glob}`",
            "date": f"{self.value} passes",
        }[self.kind]


class Assumption(Model):
    text: str
    tripwires: list[Tripwire] = []


class AssumptionCheck(Model):
    """A revisit's judgement of one earlier assumption, by its number from 1."""

    number: int
    reason: str = ""
    evidence: list[str] = []
    state: Annotated[Literal["held", "broken", "unknown"], AnyCase]


class Option(Model):
    name: str
    pros: str = ""
    cons: str = ""


class GroupDraft(Model):
    position: str
    labels: list[Label]


class Prose(Model):
    """What the chair writes."""

    title: str
    consensus: list[str] = []
    divergence: list[str] = []
    options: list[Option] = []
    risks: list[str] = []
    assumption_checks: list[AssumptionCheck] = []
    # On a revisit, whether the decision was right. The verdict says what to do now.
    hindsight_reason: str = ""
    hindsight: Hindsight | None = None
    verdict: str
    recommendation: str
    next_step: str = ""
    assumptions: list[Assumption] = []
    evidence_needed: list[str] = []
    paths: list[str] = []
    ruling: Ruling | None = None
    confidence: Confidence


class SynthesisDraft(Prose):
    groups: list[GroupDraft] = []
    same_findings: list[list[str]] = []  # pairs of ids that no reviewer saw side by side


class Bloc(Model):
    position: str
    seats: list[str]


class Vote(Model):
    blocs: list[Bloc] = []  # largest first
    abstained: list[str] = []

    @property
    def leader(self) -> str | None:
        """The position with the most seats; None on a tie."""
        sizes = [len(bloc.seats) for bloc in self.blocs]
        return self.blocs[0].position if sizes and sizes.count(sizes[0]) == 1 else None

    @property
    def summary(self) -> str:
        tallies = [f"{len(bloc.seats)} {bloc.position}" for bloc in self.blocs]
        return ", ".join(tallies + [f"{len(self.abstained)} abstain"] * bool(self.abstained))

    def position_of(self, seat: str) -> str | None:
        return next((bloc.position for bloc in self.blocs if seat in bloc.seats), None)


class Standing(Model):
    """A seat's place in the peer ranking. Tied seats share a rank."""

    seat: str
    rank: int
    borda: float  # 0 to 1
    ballots: int


class Objection(Model):
    seat: str
    reason: str
    cited: bool


class SeatFinding(Model):
    """One seat's own account of a pooled finding."""

    id: str  # as its opinion and the reviews have it; empty if it is from an earlier verdict
    seat: str
    severity: Severity
    title: str
    place: str = ""
    detail: str = ""  # empty where the pooled finding has the same words


class SeverityContest(Model):
    """A reviewer's view that a finding is more or less grave than its author said."""

    seat: str
    severity: Severity
    reason: str = ""


class PooledFinding(Finding):
    """One problem, however many seats raised it, after cross-examination.

    Its id, such as F2, stays the same in every verdict of the decision.
    """

    status: FindingStatus
    raised_by: list[str]
    confirmed_by: list[str] = []
    refuted_by: list[Objection] = []
    duplicates: list[str] = []
    holds_gate: bool = False  # a blocker on a change, verified or not, that was not refuted
    accounts: list[SeatFinding] = []
    contests: list[SeverityContest] = []
    earlier: EarlierState | None = None  # set if an earlier verdict had it
    raised_on: str = ""  # a fingerprint of the code on which a seat last raised it

    @property
    def stands(self) -> bool:
        return self.holds_gate or self.status not in ("refuted", "unverified")

    @property
    def fingerprint(self) -> str:
        """The same for findings on the same code, whatever their wording or line number."""
        return digest(self.citation.path or self.path, one_line(self.quote) or self.title)[:12]

    @property
    def authors(self) -> list[str]:
        """The seats that raised it, each with its own severity where those differ from this."""
        own = {each.seat: each.severity for each in reversed(self.accounts) if each.seat}
        if set(own.values()) <= {self.severity}:
            return self.raised_by
        return [f"{seat} ({own[seat]})" if seat in own else seat for seat in self.raised_by]

    @property
    def other_accounts(self) -> list[SeatFinding]:
        """The accounts under other titles, which are shown so that a merge hides nothing."""
        others = {each.title: each for each in self.accounts if each.title != self.title}
        return list(others.values())

    @property
    def notes(self) -> list[str]:
        """What every view says beneath the finding, in plain sentences."""
        notes = []
        if self.conflict:
            notes.append(f"Conflicts with: {self.conflict.title} ({self.conflict.path}).")
        if self.earlier == "not ruled on":
            notes.append("From an earlier verdict. The panel has not ruled on it, so it stands.")
        for account in self.other_accounts:
            place = f" ({account.place})" if account.place not in ("", self.place) else ""
            notes.append(f"Also raised as: {account.title}{place}")
        for contest in self.contests:
            notes.append(f"{contest.seat} rates it {contest.severity}. {contest.reason}".strip())
        return notes


class EarlierFinding(Model):
    """What the panel ruled on a finding that an earlier verdict left open."""

    id: str
    severity: Severity
    title: str
    place: str = ""
    state: EarlierState
    reason: str = ""
    cited: str = ""  # the place or the evidence id that shows the fix, or the grounds to withdraw
    rechecks: list[Recheck] = []

    @property
    def closed(self) -> bool:
        return self.state in ("fixed", "withdrawn")


class Dissent(Model):
    seat: str
    stance: str
    recommendation: str


class Notice(Model):
    """Something a reader must know before trusting the verdict."""

    kind: str
    text: str


class Gate(Model):
    passed: bool
    reasons: list[str] = []


class Synthesis(Prose):
    chair: str | None = None  # None under --quick, and for a decision made without a panel
    chair_verdict: str | None = None  # as the chair gave it, before any cap
    vote: Vote = Field(default_factory=Vote)
    ranking: list[Standing] = []
    findings: list[PooledFinding] = []  # earlier ones that are still open included
    earlier_findings: list[EarlierFinding] = []
    last_finding_number: int = 0  # the highest that the decision has used in an id
    dissent: list[Dissent] = []
    notices: list[Notice] = []
    gate: Gate | None = None  # None where a gate has no meaning
