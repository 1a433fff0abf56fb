"""What the words of a question have meant in this repository, going by its commit messages."""

from collections import defaultdict
from collections.abc import Iterable
from math import log1p, sqrt

from council.evidence.context import EvidenceContext
from council.evidence.past.cochange import is_focused, present_names
from council.evidence.related.ranking import Scores
from council.history import PastCommit
from council.history.search import rarity
from council.source.kinds import is_changelog_or_generated, is_source, role
from council.source.words import terms

_COMMITS_A_TERM = 30
_RECENT_COMMITS = 500
_IN_THE_BODY = 0.4  # what a word counts for there, against 1 in the subject
_YEAR = 365 * 86_400


class WordUsage:
    def __init__(self, context: EvidenceContext, asked: Iterable[str]) -> None:
        self._context = context
        self._recent = context.history.recent(_RECENT_COMMITS)
        self._files: dict[str, Scores] = {}
        # From 0 to 1: low for a term that many messages use, such as "fix", and for one that the
        # files of those commits do not hold, such as "typo".
        self.weights: dict[str, float] = {}
        for term in asked:
            count, commits = context.history.commits_with_term(term, _COMMITS_A_TERM)
            files = self._files[term] = self._votes((x, self._counts_for(x, term)) for x in commits)
            held = sum(files[x] for x in sorted(files.keys() & context.corpus.files_with(term)))
            confirmed = (held + 0.9) / (sum(files.values()) + 1.5)
            self.weights[term] = confirmed * rarity(count) / rarity(0)

    def usual(self) -> Scores:
        """The largest share that a file has of the commits that used any one term."""
        best: dict[str, float] = defaultdict(float)
        for files in self._files.values():
            total = sum(files.values()) + 1
            for path, votes in files.items():
                best[path] = max(best[path], votes / total)
        return best

    def lift(self) -> Scores:
        """How much more a file changes when these terms are used than it does anyway."""
        anyway = self._votes((each, 1 / (age + 30)) for age, each in enumerate(self._recent))
        total = sum(anyway.values()) or 1
        scores: dict[str, float] = defaultdict(float)
        for files in self._files.values():
            for path, votes in files.items():
                expected = 10 * anyway.get(path, 0) / total + 0.03
                scores[path] += log1p(votes / expected) / sqrt(len(self._files))
        return scores

    def _counts_for(self, commit: PastCommit, term: str) -> float:
        years = (self._recent[0].clock - commit.clock) / _YEAR
        return (1 if term in terms(commit.subject) else _IN_THE_BODY) / (1 + years)

    def _votes(self, commits: Iterable[tuple[PastCommit, float]]) -> Scores:
        scores: dict[str, float] = defaultdict(float)
        for commit, weight in commits:
            if is_focused(commit):
                paths = _main_files(present_names(self._context, commit))
                for path in paths:
                    scores[path] += weight / len(paths)
        return scores


def _main_files(paths: list[str]) -> list[str]:
    """The files that a commit's message is about: its code, rather than its tests and notes."""
    code = [path for path in paths if is_source(path)]
    untested = [path for path in code if role(path) != "test"]
    return untested or code or [path for path in paths if not is_changelog_or_generated(path)]
