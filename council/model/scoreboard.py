"""How seats, the plain vote and the chair have fared. Every figure carries its sample size."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from council.model.base import ABSTAIN, INCONCLUSIVE
from council.model.entry import Entry
from council.model.seat import total_usage
from council.model.state import Decision, EntrySummary

VOTE, CHAIR = "plain vote", "chair"


class SeatTally(NamedTuple):
    name: str
    spec: str
    position: str | None = None
    borda: float | None = None
    asked: bool = True  # False where a nudge left its opinion as it was
    seconds: float | None = None
    cost_usd: float | None = None


class Tally(NamedTuple):
    """The figures of one deliberation that the scoreboard needs."""

    seats: list[SeatTally]
    leader: str | None = None
    chair_verdict: str | None = None
    chair_seconds: float | None = None
    chair_cost_usd: float | None = None
    faulted_paths: Sequence[str] = ()  # the files of its serious findings

    @classmethod
    def from_json(cls, fields: list[Any]) -> "Tally":
        """From the nested lists that `json` makes of one."""
        return cls([SeatTally(*seat) for seat in fields[0]], *fields[1:])

    @classmethod
    def of(cls, entry: Entry) -> "Tally":
        synthesis, calls = entry.verdict, entry.meta.calls
        borda = {standing.seat: standing.borda for standing in synthesis.ranking}
        seats = [
            SeatTally(
                name=row.seat.name,
                spec=row.seat.spec,
                position=synthesis.vote.position_of(row.seat.name),
                borda=borda.get(row.seat.name),
                asked=any(c.seat == row.seat.name and c.stage == "opinion" for c in calls),
                seconds=row.seconds,
                cost_usd=row.usage.cost_usd,
            )
            for row in entry.seat_rows
        ]
        chaired = [call for call in calls if call.stage == "synthesis"]
        serious = [each for each in synthesis.findings if each.serious and each.stands]
        return cls(
            seats=seats,
            leader=synthesis.vote.leader,
            chair_verdict=synthesis.chair_verdict,
            chair_seconds=sum(call.seconds for call in chaired) if chaired else None,
            chair_cost_usd=total_usage(chaired).cost_usd if chaired else None,
            faulted_paths=[each.citation.path for each in serious if each.citation.path],
        )


class RatedVerdict(NamedTuple):
    """The verdict that a decision's newest outcome bears on."""

    entry: str
    good: bool
    left_out: str  # why the outcome does not test that verdict; empty if it does


class Case(NamedTuple):
    decision: str
    value: float


@dataclass
class Mean:
    """A mean over `n` cases; for yes-or-no cases, `total` counts the yeses."""

    cases: list[Case] = field(default_factory=list)

    @property
    def n(self) -> int:
        return len(self.cases)

    @property
    def total(self) -> float:
        return sum(case.value for case in self.cases)

    @property
    def mean(self) -> float | None:
        return self.total / self.n if self.n else None

    def add(self, decision: str, value: float | None) -> None:
        if value is not None:
            self.cases.append(Case(decision, float(value)))


@dataclass
class SeatScore:
    name: str
    kind: Literal["seat", "vote", "chair"] = "seat"
    sittings: int = 0
    agreement: Mean = field(default_factory=Mean)  # with outcomes
    dissents_right: Mean = field(default_factory=Mean)
    peer_rank: Mean = field(default_factory=Mean)  # normalised Borda
    flips: Mean = field(default_factory=Mean)  # under nudges
    seconds: Mean = field(default_factory=Mean)
    cost_usd: Mean = field(default_factory=Mean)
    left_out: dict[str, str] = field(default_factory=dict)  # why, by decision with an outcome

    def as_json(self) -> dict[str, object]:
        figures = {name: each for name, each in vars(self).items() if isinstance(each, Mean)}
        return {
            **vars(self),
            **{name: {"mean": each.mean, "n": each.n} for name, each in figures.items()},
            "cases": {name: [c._asdict() for c in each.cases] for name, each in figures.items()},
            "left_out": [{"decision": key, "reason": why} for key, why in self.left_out.items()],
        }


def scoreboard(
    decisions: Iterable[Decision], tallies: Mapping[str, Tally], ratings: Mapping[str, RatedVerdict]
) -> list[SeatScore]:
    """Scores each provider and model. `tallies` is by entry path, `ratings` by decision."""
    seats: dict[str, SeatScore] = defaultdict(lambda: SeatScore(""))
    vote, chair = SeatScore(VOTE, "vote"), SeatScore(CHAIR, "chair")
    for decision in decisions:
        verdicts = [(each, tallies[each.path]) for each in decision.entries if each.path in tallies]
        rated = ratings.get(decision.id)
        before: dict[str, str | None] = {}
        for summary, tally in verdicts:
            voters = [(vote, VOTE, tally.leader, True), (chair, CHAIR, tally.chair_verdict, True)]
            voters += [
                (seats[each.spec], each.name, each.position, each.asked) for each in tally.seats
            ]
            for score, name, position, asked in voters:
                score.sittings += position is not None
                if summary.kind == "nudge" and asked and position and before.get(name):
                    score.flips.add(decision.id, position != before[name])
                if rated and rated.entry == summary.id:
                    _judge(score, summary, tally, position, rated)
            before = {name: position for _, name, position, _ in voters}
            _add_effort(decision.id, tally, seats, chair)
    for spec, score in seats.items():
        score.name = spec
    ranked = sorted(seats.values(), key=lambda score: (-score.sittings, score.name))
    return [*ranked, vote, chair] if ranked else []


def left_out(scores: Iterable[SeatScore]) -> dict[str, str]:
    """Why each decision that has an outcome counts for nobody."""
    return {key: why for score in scores for key, why in score.left_out.items()}


def _judge(
    score: SeatScore, summary: EntrySummary, tally: Tally, position: str | None, rated: RatedVerdict
) -> None:
    if rated.left_out:
        score.left_out[summary.decision] = rated.left_out
    elif position not in (None, ABSTAIN, INCONCLUSIVE):
        prevailing = tally.chair_verdict or tally.leader
        went_ahead = "approve" if summary.ballot == "change" else prevailing
        right = (position == went_ahead) == rated.good
        score.agreement.add(summary.decision, right)
        if position != (tally.leader if score.kind == "chair" else prevailing):
            score.dissents_right.add(summary.decision, right)


def _add_effort(decision: str, tally: Tally, seats: dict[str, SeatScore], chair: SeatScore) -> None:
    chair.seconds.add(decision, tally.chair_seconds)
    chair.cost_usd.add(decision, tally.chair_cost_usd)
    for seat in tally.seats:
        seats[seat.spec].peer_rank.add(decision, seat.borda)
        seats[seat.spec].seconds.add(decision, seat.seconds)
        seats[seat.spec].cost_usd.add(decision, seat.cost_usd)
