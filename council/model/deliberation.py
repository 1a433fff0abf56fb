"""What the engine is given, and what it gives back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from council.model.base import CHANGE_STANCES, IN_FORCE_CHOICES, Mode, Model, QuestionKind, Stage
from council.model.evidence import Evidence, EvidencePack
from council.model.limits import MIN_SEATS
from council.model.lookups import LookUp, LookupLimits, RecordedLookup
from council.model.opinion import FindingDraft, Opinion, Recheck, Review
from council.model.seat import Absence, Call, Reply, Seat, SeatInfo
from council.model.settings import Settings
from council.model.synthesis import PooledFinding, Synthesis


class SpooledReply(Model):
    reply: Reply
    seconds: float
    blockers: list[FindingDraft] = []  # from the whole text, of which `reply` keeps the answer


class ReplyStore(Protocol):
    """Keeps each reply from the moment it arrives, so that none is paid for twice."""

    def recall(self, key: str) -> SpooledReply | None: ...

    def keep(self, key: str, spooled: SpooledReply) -> None: ...

    def forget(self, key: str) -> None: ...


@dataclass(frozen=True)
class Earlier:
    """The verdict a revisit is measured against. Only the chair sees it."""

    date: str
    synthesis: Synthesis
    claims: Sequence[str] = ()  # of an ADR; they are also the last of the synthesis's assumptions


@dataclass(frozen=True)
class Correction:
    """A nudge. Seats outside `asked` keep their earlier opinion without a call."""

    text: str
    opinions: dict[str, Opinion]
    asked: frozenset[str]


@dataclass(frozen=True)
class OpenFindings:
    """What the decision's earlier verdicts left open. No opinion sees it."""

    findings: Sequence[PooledFinding] = ()
    last_number: int = 0  # the highest that the decision has used in an id
    # Raised on this very input, by a run that lacked a seat and whose replies are used again.
    resumed: Sequence[PooledFinding] = ()


@dataclass(frozen=True)
class DeliberationInput:
    question: str
    ballot: QuestionKind
    pack: EvidencePack
    seed: str  # fixes labels and orders, so that a resumed run repeats its prompts
    options: tuple[str, ...] = ()
    mode: Mode = "standard"
    research: bool = False
    earlier: Earlier | None = None
    correction: Correction | None = None
    lookups: LookupLimits = field(default_factory=LookupLimits)
    open_findings: OpenFindings = OpenFindings()

    @property
    def choices(self) -> tuple[str, ...]:
        """The positions a seat may take; empty on an open question."""
        return CHANGE_STANCES if self.ballot == "change" else self.options

    def lookup_rounds(self, stage: Stage) -> int:
        """How many times a seat may be asked again at this stage, with what it looked up."""
        rounds = {"opinion": self.lookups.opinion, "review": self.lookups.review}
        return 0 if self.mode == "quick" else rounds.get(stage, 0)

    @property
    def looks_back(self) -> bool:
        """Whether it is a revisit, or a nudge of one."""
        return self.earlier is not None or self.options == IN_FORCE_CHOICES

    @property
    def standing_decisions(self) -> list[Evidence]:
        """The decisions in force that the seats are shown, and that a finding may name."""
        return [each for each in self.pack.items if each.kind == "decision" and each.in_force]


@dataclass(frozen=True)
class Member:
    name: str
    seat: Seat
    fingerprint: str  # changes with any setting that could change the seat's answer
    perspective: str | None = None

    @property
    def info(self) -> SeatInfo:
        """It follows the seat's traits, so a replaced seat is recorded as the one that answered."""
        traits = self.seat.traits
        return SeatInfo(
            name=self.name,
            provider=traits.provider,
            model=traits.model,
            perspective=self.perspective,
            embedded=traits.embedded,
        )


@dataclass(frozen=True)
class Panel:
    """The members, and everything else that the engine needs from the outside world."""

    members: list[Member]
    prompt: Callable[..., str]  # renders the named template with keyword arguments
    redact: Callable[[str], str]
    read_snapshot: Callable[[str], str | None]
    spool: ReplyStore
    look_up: LookUp
    settings: Settings
    chair: Member | None = None  # need not be a member; None lets the fastest member chair

    @property
    def quorum(self) -> int:
        return max(MIN_SEATS, len(self.members) // 2 + 1)


@dataclass
class Replies:
    """The opinions, reviews, calls and failures of a deliberation so far."""

    opinions: dict[str, Opinion] = field(default_factory=dict)
    # The blockers of seats that then failed, as opinions that are reviewed but have no vote.
    unfinished: dict[str, Opinion] = field(default_factory=dict)
    reviews: dict[str, Review] = field(default_factory=dict)
    shown_to: dict[str, list[str]] = field(default_factory=dict)  # labels, by reviewer that replied
    rechecks: list[Recheck] = field(default_factory=list)
    recheck_seats: dict[str, int] = field(default_factory=dict)  # how many were asked, by finding
    calls: list[Call] = field(default_factory=list)
    absences: list[Absence] = field(default_factory=list)
    lookups: list[RecordedLookup] = field(default_factory=list)
    fetched: list[Evidence] = field(default_factory=list)  # what the lookups brought

    @property
    def for_review(self) -> list[Opinion]:
        return [*self.opinions.values(), *self.unfinished.values()]


@dataclass(frozen=True)
class Deliberation:
    replies: Replies
    synthesis: Synthesis
