"""Scores commits by the terms in their messages."""

from collections import defaultdict
from collections.abc import Iterable
from heapq import nlargest
from math import log

_RARE_AMONG = 5_000  # rarity is measured against a constant, so that a new commit shifts no score
_TOO_COMMON = 20_000


def rarity(commits: int) -> float:
    """The weight of a term that this many messages have."""
    return log(1 + _RARE_AMONG / (commits + 1))


def is_informative(commits: int) -> bool:
    """Whether a term that this many messages have says anything about them."""
    return commits < _RARE_AMONG


def best_matches(commits_by_term: Iterable[list[int]], count: int) -> dict[int, float]:
    """For the `count` best commits and any that tie with them, their share of the terms' weight.

    FTS5's own ranking would count commits on other branches, and so depend on the cache's past.
    """
    scores: dict[int, float] = defaultdict(float)
    total = 0.0
    for numbers in commits_by_term:
        weight = rarity(len(numbers))
        total += weight if numbers else weight / 3
        for number in numbers if len(numbers) < _TOO_COMMON else ():
            scores[number] += weight
    least = min(nlargest(count, scores.values()), default=0)
    return {number: score / total for number, score in scores.items() if score >= least}
