"""Searches commit messages."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterable
from heapq import nlargest
from math import log

_RARE_AMONG = 5_000  # rarity is measured against a constant, so that a new commit shifts no score
_TOO_COMMON = 20_000


def ids_with_term(db: sqlite3.Connection, reachable: bytearray, term: str) -> list[int]:
    """The numbers of the commits whose message has the term."""
    query = "SELECT json_group_array(rowid) FROM message_terms WHERE message_terms MATCH ?"
    numbers = json.loads(db.execute(query, [f'"{term}"']).fetchone()[0])
    return [number for number in numbers if number < len(reachable) and reachable[number]]


def rarity(commits: int) -> float:
    """The weight of a term that this many messages have."""
    return log(1 + _RARE_AMONG / (commits + 1))


def is_informative(commits: int) -> bool:
    """Whether a term that this many messages have says anything about them."""
    return commits < _RARE_AMONG


def best_matches(
    db: sqlite3.Connection, reachable: bytearray, terms: Iterable[str], count: int
) -> dict[int, float]:
    """For the `count` best commits and any that tie with them, their share of the terms' weight.

    FTS5's own ranking would count commits on other branches, and so depend on the cache's past.
    """
    scores: dict[int, float] = defaultdict(float)
    total = 0.0
    for term in sorted(set(terms)):
        numbers = ids_with_term(db, reachable, term)
        weight = rarity(len(numbers))
        total += weight if numbers else weight / 3
        for number in numbers if len(numbers) < _TOO_COMMON else ():
            scores[number] += weight
    least = min(nlargest(count, scores.values()), default=0)
    return {number: score / total for number, score in scores.items() if score >= least}
