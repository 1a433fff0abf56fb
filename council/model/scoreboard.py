"""How seats, the plain vote and the chair have fared. Every figure carries its sample size."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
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
        return cls(
            seats=seats,
            leader=synthesis.vote.leader,
            chair_verdict=synthesis.chair_verdict,
            chair_seconds=sum(call.seconds for call in chaired) if chaired else None,
            chair_cost_usd=total_usage(chaired).cost_usd if chaired else None,
        )


@dataclass
class Mean:
    """A mean over `n` cases; for yes-or-no cases, `total` counts the yeses."""

    total: float = 0
    n: int = 0

    @property
    def mean(self) -> float | None:
        return self.total / self.n if self.n else None

    def add(self, value: float | None) -> None:
        if value is not None:
            self.total += value
            self.n += 1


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

    def as_json(self) -> dict[str, object]:
        return {
            name: {"mean": value.mean, "n": value.n} if isinstance(value, Mean) else value
            for name, value in vars(self).items()
        }


def scoreboard(decisions: Iterable[Decision], tallies: Mapping[str, Tally]) -> list[SeatScore]:
    """Scores each seat, by provider and model. `tallies` is keyed by entry path."""
    seats: dict[str, SeatScore] = defaultdict(lambda: SeatScore(""))
    vote, chair = SeatScore(VOTE, "vote"), SeatScore(CHAIR, "chair")
    for decision in decisions:
        sittings = [(each, tallies[each.path]) for each in decision.entries if each.path in tallies]
        judged, good = _judged(decision)
        before: dict[str, str | None] = {}
        for header, tally in sittings:
            voters = [(vote, VOTE, tally.leader, True), (chair, CHAIR, tally.chair_verdict, True)]
            voters += [
                (seats[each.spec], each.name, each.position, each.asked) for each in tally.seats
            ]
            for score, name, position, asked in voters:
                score.sittings += position is not None
                if header.kind == "nudge" and asked and position and before.get(name):
                    score.flips.add(position != before[name])
                if header is judged and position not in (None, ABSTAIN, INCONCLUSIVE):
                    _judge(score, header, tally, str(position), good)
            before = {name: position for _, name, position, _ in voters}
            _add_effort(tally, seats, chair)
    for spec, score in seats.items():
        score.name = spec
    ranked = sorted(seats.values(), key=lambda score: (-score.sittings, score.name))
    return [*ranked, vote, chair] if ranked else []


def _judged(decision: Decision) -> tuple[EntrySummary | None, bool]:
    """The advice that the newest outcome tests, and whether things went well.

    A mixed outcome proves nobody right, and advice that was not followed was not tested.
    """
    outcomes = [entry for entry in decision.entries if entry.kind == "outcome"]
    if not outcomes or outcomes[-1].rating == "mixed" or decision.status == "rejected":
        return None, False
    return decision.advice_before(outcomes[-1]), outcomes[-1].rating == "good"


def _judge(score: SeatScore, header: EntrySummary, tally: Tally, position: str, good: bool) -> None:
    prevailing = tally.chair_verdict or tally.leader
    went_ahead = "approve" if header.ballot == "change" else prevailing
    if went_ahead in (None, INCONCLUSIVE):
        return
    right = (position == went_ahead) == good
    score.agreement.add(right)
    if position != (tally.leader if score.kind == "chair" else prevailing):
        score.dissents_right.add(right)


def _add_effort(tally: Tally, seats: dict[str, SeatScore], chair: SeatScore) -> None:
    chair.seconds.add(tally.chair_seconds)
    chair.cost_usd.add(tally.chair_cost_usd)
    for seat in tally.seats:
        seats[seat.spec].peer_rank.add(seat.borda)
        seats[seat.spec].seconds.add(seat.seconds)
        seats[seat.spec].cost_usd.add(seat.cost_usd)
