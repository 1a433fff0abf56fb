"""The verdict: the chair's prose beside everything council computed."""

from typing import Annotated, Literal

from pydantic import Field

from council.model.base import AnyCase, Confidence, Model, digest
from council.model.opinion import Finding, Label
from council.model.text import one_line

Ruling = Annotated[Literal["upheld", "amended", "reversed"], AnyCase]
TripwireKind = Literal[
    "text_appears", "text_vanishes", "path_appears", "path_vanishes", "churn", "date"
]
FindingStatus = Literal["confirmed", "raised", "disputed", "unverified", "refuted"]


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


class PooledFinding(Finding):
    """One problem, however many seats raised it, after cross-examination."""

    status: FindingStatus
    raised_by: list[str]
    confirmed_by: list[str] = []
    refuted_by: list[Objection] = []
    duplicates: list[str] = []
    holds_gate: bool = False  # a blocker on a change, verified or not, that was not refuted

    @property
    def stands(self) -> bool:
        return self.holds_gate or self.status not in ("refuted", "unverified")

    @property
    def fingerprint(self) -> str:
        """The same for findings on the same code, whatever their wording or line number."""
        return digest(self.citation.path or self.path, one_line(self.quote) or self.title)[:12]

    @property
    def place(self) -> str:
        path, line = self.citation.path or self.path, self.citation.line or self.line
        return f"{path}:{line}" if path and line else path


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
    findings: list[PooledFinding] = []
    dissent: list[Dissent] = []
    notices: list[Notice] = []
    gate: Gate | None = None  # None where a gate has no meaning
