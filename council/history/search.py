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


def newest(db: sqlite3.Connection, numbers: list[int], count: int) -> list[int]:
    """The newest of these commits; none if there are too many to be informative."""
    query = "SELECT commits.id FROM json_each(?) CROSS JOIN commits ON commits.id = value"
    query = f"{query} ORDER BY clock DESC, sha DESC LIMIT ?"
    few = json.dumps(numbers if len(numbers) < _RARE_AMONG else [])
    return [number for (number,) in db.execute(query, [few, count])]


def best_matches(
    db: sqlite3.Connection, reachable: bytearray, terms: Iterable[str], count: int
) -> list[tuple[int, float]]:
    """Commit numbers, with the share of the terms' weight that each message holds.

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
    if not scores:
        return []
    least = nlargest(count, scores.values())[-1]
    finalists = json.dumps([number for number, score in scores.items() if score >= least])
    query = "SELECT clock, sha, id FROM commits WHERE id IN (SELECT value FROM json_each(?))"
    ranked = nlargest(count, ((scores[row[2]], *row) for row in db.execute(query, [finalists])))
    return [(int(number), score / total) for score, _, _, number in ranked]
