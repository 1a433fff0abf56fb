"""Combines signals into one order: cheap ones pick a shortlist, whose files are then read."""

from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Mapping
from dataclasses import dataclass
from heapq import nlargest
from math import log1p, sqrt

from council.evidence.context import EvidenceContext
from council.evidence.past.cochange import is_focused, present_names
from council.history import PastCommit

Scores = Mapping[str, float]  # by path
Signals = dict[str, float]  # by the signal's name

_SHORTLIST = 48
_RECENT_COMMITS = 1_000


@dataclass(frozen=True)
class RelatedFile:
    path: str
    score: float
    signals: Signals


def rank(
    broad: Mapping[str, Scores],
    close: Callable[[str], Signals],
    weights: Mapping[str, float],
    eligible: Container[str],
    prior: Callable[[str], Signals],
) -> list[RelatedFile]:
    """Orders files by their weighted signals.

    `broad` scores many files at once, `prior` judges one by its name, and `close` reads it.
    """
    found: dict[str, Signals] = defaultdict(dict)
    for name, scores in broad.items():
        best = ((value, path) for path, value in scores.items() if value > 0 and path in eligible)
        for value, path in nlargest(8 * _SHORTLIST, best):
            found[path][name] = value

    def related(path: str, signals: Signals) -> RelatedFile:
        score = sum(weights.get(name, 0) * value for name, value in signals.items())
        return RelatedFile(path, round(score, 9), signals)

    def order(each: RelatedFile) -> tuple[float, str]:
        return -each.score, each.path

    rough = sorted((related(path, each | prior(path)) for path, each in found.items()), key=order)
    read = (related(each.path, each.signals | close(each.path)) for each in rough[:_SHORTLIST])
    return sorted(read, key=order)


def relative(scores: Scores, eligible: Container[str]) -> Scores:
    """Gives each score as a share of the best."""
    best = max((value for path, value in scores.items() if path in eligible), default=0)
    return {path: value / best for path, value in scores.items()} if best else {}


def damped(scores: Scores) -> Scores:
    return {path: log1p(value) for path, value in scores.items()}


def rooted(scores: Scores) -> Scores:
    return {path: sqrt(value) for path, value in scores.items()}


def votes(context: EvidenceContext, commits: Iterable[tuple[PastCommit, float]]) -> Scores:
    """Each commit's weight, given to its files: less to each, the more files it touched."""
    scores: dict[str, float] = defaultdict(float)
    for commit, weight in commits:
        if is_focused(commit):
            for path in present_names(context.history, commit, context.files):
                scores[path] += weight / sqrt(max(1, len(commit.paths) - 1))
    return scores


def activity(context: EvidenceContext) -> dict[str, Scores]:
    recent = list(enumerate(context.history.recent(_RECENT_COMMITS)))
    active = votes(context, ((commit, 100 / (age + 2)) for age, commit in recent))
    return {
        "active": {path: log1p(value) / 2 for path, value in active.items()},
        "last_changed": rooted(votes(context, ((commit, 0.5**age) for age, commit in recent[:8]))),
        "often_changed": damped(votes(context, ((x, 0.5 ** (age / 300)) for age, x in recent))),
    }
