"""Combines signals into one order: cheap ones pick a shortlist, whose files are then read."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cached_property
from heapq import nlargest
from math import log1p, sqrt

from council.evidence.context import EvidenceContext
from council.evidence.past.cochange import present_names
from council.history import PastCommit

Scores = Mapping[str, float]  # by path or by term
Signals = dict[str, float]  # by the signal's name

_SHORTLIST = 48
_RECENT_COMMITS = 1_000


class Search(ABC):
    """Orders the files outside the change by the weighted sum of their signals."""

    weights: Mapping[str, float]

    def __init__(self, context: EvidenceContext) -> None:
        self._context, self._corpus = context, context.corpus
        self._eligible = set(context.corpus.paths) - {change.path for change in context.changes}

    @abstractmethod
    def _broad(self) -> Mapping[str, Scores]:
        """The signals that score many files at once."""

    @abstractmethod
    def _prior(self, path: str) -> Signals:
        """The signals that judge a file by its name."""

    @abstractmethod
    def _read(self, path: str, text: str) -> Signals:
        """The signals that need a file's text."""

    @cached_property
    def ranked(self) -> dict[str, Signals]:
        """By path, the closest first."""
        found: dict[str, Signals] = defaultdict(dict)
        for name, scores in self._broad().items():
            best = ((x, path) for path, x in scores.items() if x > 0 and path in self._eligible)
            for value, path in nlargest(8 * _SHORTLIST, best):
                found[path][name] = value
        for path, signals in found.items():
            signals |= self._prior(path)
        shortlist = self._ordered(found)
        for path in filter(self._corpus.length, shortlist):
            shortlist[path] |= self._read(path, self._context.text_of(path))
        return self._ordered(shortlist)

    def _ordered(self, files: Mapping[str, Signals]) -> dict[str, Signals]:
        def score(path: str) -> float:
            return round(sum(self.weights.get(name, 0) * x for name, x in files[path].items()), 9)

        return {x: files[x] for x in sorted(files, key=lambda x: (-score(x), x))[:_SHORTLIST]}

    def _relative(self, scores: Scores) -> Scores:
        """Gives each score as a share of the best."""
        best = max((value for path, value in scores.items() if path in self._eligible), default=0)
        return {path: value / best for path, value in scores.items()} if best else {}

    def _votes(self, commits: Iterable[tuple[PastCommit, float]]) -> Scores:
        """Each commit's weight, given to its files: less to each, the more files it touched."""
        scores: dict[str, float] = defaultdict(float)
        for commit, weight in commits:
            if commit.is_focused:
                share = weight / sqrt(max(1, len(commit.paths) - 1))
                for path in present_names(self._context, commit):
                    scores[path] += share
        return scores

    def _activity(self) -> dict[str, Scores]:
        recent = list(enumerate(self._context.history.recent(_RECENT_COMMITS)))
        active = self._votes((commit, 100 / (age + 2)) for age, commit in recent)
        return {
            "active": {path: log1p(value) / 2 for path, value in active.items()},
            "last_changed": rooted(self._votes((x, 0.5**age) for age, x in recent[:8])),
            "often_changed": damped(self._votes((x, 0.5 ** (age / 300)) for age, x in recent)),
        }


def damped(scores: Scores) -> Scores:
    return {path: log1p(value) for path, value in scores.items()}


def rooted(scores: Scores) -> Scores:
    return {path: sqrt(value) for path, value in scores.items()}
