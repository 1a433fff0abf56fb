"""The vote and the peer ranking."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from fractions import Fraction

from council.model.base import ABSTAIN
from council.model.opinion import Opinion, Review
from council.model.synthesis import Bloc, Standing, Vote
from council.model.text import one_line


def count_vote(opinions: Collection[Opinion], grouped: Mapping[str, str] | None = None) -> Vote:
    """Counts the stances. On an open question, `grouped` maps labels to the chair's positions."""
    blocs: dict[str, Bloc] = {}
    abstained = []
    for opinion in sorted(opinions, key=lambda opinion: opinion.seat):
        if opinion.stance == ABSTAIN:
            abstained.append(opinion.seat)
            continue
        position = (grouped or {}).get(opinion.label, opinion.stance)
        bloc = blocs.setdefault(position_key(position), Bloc(position=position, seats=[]))
        bloc.seats.append(opinion.seat)
    ordered = sorted(blocs.values(), key=lambda bloc: (-len(bloc.seats), bloc.position))
    return Vote(blocs=ordered, abstained=abstained)


def position_key(position: str) -> str:
    return one_line(position).casefold().rstrip(".")


def same_position(first: str, second: str) -> bool:
    return position_key(first) == position_key(second)


def rank(opinions: Collection[Opinion], reviews: Collection[Review]) -> list[Standing]:
    """Ranks the opinions by Borda count, normalised for the number of ballots that each is on."""
    points: dict[str, list[Fraction]] = defaultdict(list)
    for review in reviews:
        last = len(review.ranking) - 1
        if review.valid_ballot and last > 0:
            for place, label in enumerate(review.ranking):
                points[label].append(Fraction(last - place, last))
    earned = {each.seat: points[each.label] for each in opinions if each.label in points}
    means = {seat: sum(scores) / len(scores) for seat, scores in earned.items()}
    standings = [
        Standing(
            seat=seat,
            rank=1 + sum(other > mean for other in means.values()),
            borda=round(float(mean), 3),
            ballots=len(earned[seat]),
        )
        for seat, mean in means.items()
    ]
    return sorted(standings, key=lambda standing: (standing.rank, standing.seat))


def calls_for_review(opinions: Collection[Opinion]) -> bool:
    """Whether these opinions disagree, or hold a serious finding or a conflict with a decision."""
    stances = {position_key(opinion.stance) for opinion in opinions}
    return len(stances) > 1 or any(
        finding.prominent for opinion in opinions for finding in opinion.findings
    )
