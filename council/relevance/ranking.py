"""Ranks decisions by how much they bear on a change, a place or a question.

The likeness of their words does most of the ordering. Ties add to it, and one strong tie is enough
for a decision to be named. `benchmarks/relevance.py` measures the result.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from math import log, log1p, sqrt
from typing import NamedTuple

from council.model.globs import PathSet
from council.model.state import Decision
from council.relevance.focus import CATCH_ALL_FOLDERS, Focus
from council.relevance.records import Record
from council.relevance.ties import DecisionCode, Tie
from council.source.kinds import is_executable_code, is_source, name_of, role
from council.source.words import terms

LEADING = 3

_TIE_WEIGHTS = {
    "scope": 0.1,
    "path": 0.02,
    "identifier": 0.04,
    "comment": 0.04,
    "commit": 0.03,
    "origin": 0.01,
    "record": 0.1,
}
_STRONG = 0.5  # a tie's strength runs from 0 to 1
_WEAK = 0.3
_ENOUGH = 0.16  # the score that names a decision with no strong tie
_ENOUGH_FOR_A_QUESTION = 0.05  # a few words cannot resemble a whole record as a diff can
_TO_FOLLOW = 0.75  # the share of that score which will do once another decision is named
_TITLE_REPEATS = 8
_PADDING = 50  # terms added to a record's length, so that one word cannot carry a short record
_DIFF_PADDING = 10  # likewise, rare terms added to a change
_NEW_FOR = 14 * 86_400
_NOT_IN_FORCE = 0.7


class Hit(NamedTuple):
    """A tie that leads into the focus."""

    strength: float
    tie: Tie
    path: str | None


class Ranked(NamedTuple):
    record: Record
    score: float
    hits: list[Hit]  # strongest first
    shared: dict[str, float]  # the terms that it shares with the focus, with their weights

    @property
    def decision(self) -> Decision:
        return self.record.decision

    @property
    def is_tied(self) -> bool:
        return bool(self.hits) and self.hits[0].strength >= _STRONG


def rank(code: DecisionCode, focus: Focus, decisions: Sequence[Decision]) -> list[Ranked]:
    """Those that bear on the focus, best first. Equals keep their order."""
    if not decisions:
        return []
    ranked = sorted(_Scorer(code, focus, decisions).scored(), key=lambda each: -each.score)
    enough = _ENOUGH_FOR_A_QUESTION if focus.is_question else _ENOUGH
    if not any(each.is_tied or each.score >= enough for each in ranked):
        return []
    return [
        each
        for place, each in enumerate(ranked)
        if each.is_tied or (place < LEADING and each.score >= enough * _TO_FOLLOW)
    ]


class _Scorer:
    def __init__(self, code: DecisionCode, focus: Focus, decisions: Sequence[Decision]) -> None:
        self._code, self._focus, self._decisions = code, focus, decisions
        self._names = focus.names
        self._size = max(1, len(focus.written) + len(focus.paths))
        self._paths = PathSet(self._names)
        self._citing = code.citing_files(self._names)
        self._citations = Counter(path for paths in self._citing.values() for path in paths)

    def scored(self) -> Iterator[Ranked]:
        hits = {each.id: sorted(self._hits(each), key=_by_strength) for each in self._decisions}
        sharing = Counter(_key(hit) for found in hits.values() for hit in found)
        for decision in self._decisions:
            sums: dict[str, float] = defaultdict(float)
            for hit in hits[decision.id]:
                sums[hit.tie.kind] += hit.strength / sqrt(sharing[_key(hit)])
            # A change to many files meets many ties by chance.
            breadth = self._size**0.25
            score = sum(_TIE_WEIGHTS[kind] * log1p(each / breadth) for kind, each in sums.items())
            likeness, shared = self._likeness(decision)
            score = (score + likeness) * self._standing(decision)
            yield Ranked(self._code.records[decision.id], score, hits[decision.id], shared)

    def _likeness(self, decision: Decision) -> tuple[float, dict[str, float]]:
        """The cosine between the two texts, with the square root of each term's count."""
        reading, asked = self._code.readings[decision.id], self._term_weights
        title = set(terms(self._code.records[decision.id].title))
        shared = {
            term: asked[term] * sqrt(reading.terms[term] + _TITLE_REPEATS * (term in title))
            for term in sorted(reading.terms.keys() & asked.keys())
        }
        length = sum(reading.terms.values()) + _TITLE_REPEATS * len(title) + _PADDING
        return sum(shared.values()) / sqrt(length), shared

    @cached_property
    def _term_weights(self) -> dict[str, float]:
        """The focus as a vector of length 1, in which terms that few records use count most."""
        asked, readings = self._focus.terms, self._code.readings
        users = Counter(x for each in readings.values() for x in each.terms.keys() & asked.keys())
        weights = {
            term: sqrt(times) * log((len(readings) + 1) / (max(1, users[term]) + 0.5))
            for term, times in asked.items()
            if users[term] or not self._focus.is_question  # most of a long question is talk
        }
        rare = log((len(readings) + 1) / 1.5)
        padding = rare**2 * (1 if self._focus.is_question else _DIFF_PADDING)
        length = sqrt(sum(each * each for each in weights.values()) + padding)
        return {term: weight / length for term, weight in weights.items()}

    def _standing(self, decision: Decision) -> float:
        """A record written in the last weeks is likely to be the one that is being carried out."""
        if decision.has_ended:
            return _NOT_IN_FORCE
        origin = self._code.origin(decision)
        age = self._code.history.clock - origin.clock if origin else None
        return 1 if age is None else 1 + 0.5 / (1 + age / _NEW_FOR)

    def _hits(self, decision: Decision) -> Iterator[Hit]:
        has_own_file = decision.adr and not decision.adr.anchor
        if has_own_file and decision.path in self._names and decision.path in self._code.files:
            yield Hit(1, Tie("record", decision.path, []), self._names[decision.path])
        if decision.id in self._cited_here:
            yield Hit(1, Tie("comment", "", []), self._cited_here[decision.id])
        for tie in self._code.ties(decision, self._focus.identifiers, self._citing):
            if tie.kind == "identifier":
                yield self._identifier_hit(tie)
                continue
            named = self._paths.matching(tie.name) if tie.kind in ("scope", "path") else []
            if paths := [*named, *(each for each in tie.files if each in self._names)]:
                yield Hit(self._strength(tie, [*dict.fromkeys(paths)]), tie, self._names[paths[0]])

    def _identifier_hit(self, tie: Tie) -> Hit:
        """An identifier is the stronger, the fewer files have it."""
        path = self._focus.identifiers[tie.name]
        is_plain_word = tie.name.istitle() and "_" not in tie.name
        in_prose = path is not None and role(path) == "docs"
        strength = _firmness(tie) / sqrt(max(1, len(tie.files)))
        return Hit(strength * (_WEAK if is_plain_word or in_prose else 1), tie, path)

    def _strength(self, tie: Tie, paths: list[str]) -> float:
        if tie.kind == "comment":
            cited = self._citations
            return max(
                (1 if is_executable_code(each) else _WEAK) / sqrt(cited[each]) for each in paths
            )
        if tie.kind in ("commit", "origin"):
            return len(paths) / sqrt(len(tie.files) * max(len(paths), self._size))
        covered = max(1, len(tie.files))
        narrowness = 1 - log(covered) / log(len(self._code.files) + 2)
        if tie.kind == "scope":  # someone chose it, so it holds however wide it is
            return _STRONG + (1 - _STRONG) * narrowness
        is_ambiguous = not self._paths.matching(tie.name) and "/" not in tie.name
        narrowness = 1 / covered if is_ambiguous else narrowness
        return _firmness(tie) * narrowness * (_WEAK if _is_everyones(tie.name, paths[0]) else 1)

    @cached_property
    def _cited_here(self) -> dict[str, str | None]:
        """The decisions cited in or near the lines in question. A long list does not count."""
        texts = {None: self._focus.words} | {x.path: x.whole_text for x in self._focus.written}
        cited = {path: self._code.cited_in(text) for path, text in texts.items()}
        return {key: path for path, keys in cited.items() if len(keys) <= LEADING for key in keys}


def _firmness(tie: Tie) -> float:
    return _WEAK if tie.mention and tie.mention.use == "aside" else 1


def _is_everyones(named: str, path: str) -> bool:
    """A folder such as `src`, or a file such as `Makefile`, which changes for any reason."""
    if name_of(named) != name_of(path):
        return name_of(named) in CATCH_ALL_FOLDERS
    is_build_file = is_executable_code(path) and not is_source(path) and not path.startswith(".git")
    return is_build_file or role(path) == "changelog" or name_of(path).lower().startswith("readme")


def _key(hit: Hit) -> tuple[str, str | None]:
    return hit.tie.kind, hit.tie.name or hit.path


def _by_strength(hit: Hit) -> float:
    return -hit.strength
