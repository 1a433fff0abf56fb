"""An entry: one immutable folder in the decision log."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date
from typing import Literal

from pydantic import AwareDatetime, Field

from council.model.adr import Status
from council.model.base import ABSTAIN, INCONCLUSIVE, Mode, Model, QuestionKind
from council.model.errors import CouncilError
from council.model.evidence import Anchor, EvidenceRef, Fact, Omission
from council.model.lookups import RecordedLookup
from council.model.opinion import Opinion, Review
from council.model.seat import Absence, Call, SeatInfo, Usage, total_usage
from council.model.synthesis import Synthesis

FORMAT = 1

Kind = Literal["decide", "revisit", "nudge", "record", "accept", "reject", "retire", "outcome"]
Rating = Literal["good", "mixed", "bad"]
# The status that a person's entry gives its decision.
STATUS_AFTER: dict[str, Status] = {
    "accept": "accepted",
    "record": "accepted",
    "reject": "rejected",
    "retire": "retired",
}


class MetaCore(Model):
    """The part of meta.json that the log's state is replayed from."""

    format: int
    id: str
    decision: str
    kind: Kind
    parents: list[str] = []
    time: AwareDatetime
    author: str
    title: str
    question: str = ""
    ballot: QuestionKind | None = None
    text: str = ""  # a ruling's reason, a nudge's correction, or what happened
    rating: Rating | None = None
    paths: list[str] = []  # the files and globs the decision governs
    supersedes: list[str] = []
    review_by: date | None = None
    settles: list[str] = []  # keys of the reasons for being due that this entry saw
    input_key: str | None = None
    sources_key: str | None = None  # for a question with no patch: all that its evidence came from
    anchor: Anchor = Field(default_factory=Anchor)


class Meta(MetaCore):
    options: list[str] = []
    mode: Mode | None = None
    research: bool = False
    panel: list[SeatInfo] = []
    outside_chair: SeatInfo | None = None  # a named chair that gave no opinion of its own
    evidence: list[EvidenceRef] = []
    lookups: list[RecordedLookup] = []  # their answers are among the evidence
    omitted: list[Omission] = []
    facts: list[Fact] = []
    calls: list[Call] = []
    absences: list[Absence] = []
    seconds: float | None = None
    nudge_key: str | None = None  # the same for the same correction to the same seats
    earlier: str | None = None  # the verdict entry that this one is measured against
    watched: dict[str, str] = {}  # a fingerprint of the content under each governed path
    vanished: list[str] = []  # fingerprints of earlier findings whose quoted code is gone
    claims: list[str] = []  # of an ADR, which a revisit judged after the earlier assumptions

    @property
    def usage(self) -> Usage:
        return total_usage(self.calls)

    @property
    def complete(self) -> bool:
        """Whether every seat gave its opinion."""
        return all(absence.stage != "opinion" for absence in self.absences)


@dataclass(frozen=True)
class SeatRow:
    """One seat's part in a deliberation, as tables show it."""

    seat: SeatInfo
    stance: str
    chaired: bool
    rank: str  # "1", "1 (tied)", or empty
    seconds: float | None
    usage: Usage


@dataclass(frozen=True)
class Entry:
    path: str  # the folder, relative to the repository's root
    meta: Meta
    synthesis: Synthesis | None = None
    opinions: list[Opinion] = field(default_factory=list)
    reviews: list[Review] = field(default_factory=list)

    @property
    def verdict(self) -> Synthesis:
        """The synthesis of an entry that is known to have one."""
        assert self.synthesis is not None
        return self.synthesis

    def earlier_among(self, entries: Iterable["Entry"]) -> "Entry | None":
        """Finds the verdict that this entry is measured against."""
        verdicts = (each for each in entries if each.synthesis)
        return next((each for each in verdicts if each.meta.id == self.meta.earlier), None)

    def overrules(self, advice: "Entry") -> bool:
        """Whether this ruling goes against that verdict."""
        verdict = advice.verdict
        against = (
            verdict.verdict in ("revise", "reject", "amend", "undo") or verdict.ruling == "reversed"
        )
        if self.meta.kind == "accept":
            return against
        return self.meta.kind == "reject" and not against and verdict.verdict != INCONCLUSIVE

    @property
    def stances(self) -> dict[str, str]:
        """Each answering seat's stance. On an open question, as the chair grouped them."""
        vote = self.verdict.vote
        voted = {seat: bloc.position for bloc in vote.blocs for seat in bloc.seats}
        voted |= dict.fromkeys(vote.abstained, ABSTAIN)
        return {seat.name: voted[seat.name] for seat in self.meta.panel if seat.name in voted}

    @property
    def seat_rows(self) -> list[SeatRow]:
        meta, synthesis = self.meta, self.synthesis
        stances = {seat.name: "absent" for seat in meta.panel}
        stances |= {opinion.seat: opinion.stance for opinion in self.opinions}
        ranks = (
            {standing.seat: standing.rank for standing in synthesis.ranking} if synthesis else {}
        )
        rows = []
        for seat in filter(None, [*meta.panel, meta.outside_chair]):
            calls = [call for call in meta.calls if call.seat == seat.name]
            rank = ranks.get(seat.name)
            tied = [*ranks.values()].count(rank or 0) > 1
            row = SeatRow(
                seat=seat,
                stance=stances.get(seat.name, ""),
                chaired=bool(synthesis and synthesis.chair == seat.name),
                rank=f"{rank} (tied)" if tied else str(rank or ""),
                seconds=sum(call.seconds for call in calls) if calls else None,
                usage=total_usage(calls) if calls else Usage(),
            )
            rows.append(row)
        return rows


@dataclass(frozen=True)
class UnreadableEntry:
    """An entry that could not be read. It is named, and never hides the others."""

    path: str
    problem: str

    @property
    def notice(self) -> str:
        return f"{self.path} was skipped: {self.problem}."


class DamagedEntry(CouncilError):
    """An entry or an ADR cannot be read. A caller that goes on without it reports `unreadable`."""

    def __init__(self, path: str, problem: str, remedy: str = "") -> None:
        super().__init__(f"{path} cannot be read: {problem}.", remedy)
        self.unreadable = UnreadableEntry(path, problem)
