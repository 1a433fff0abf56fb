"""Searches the subject's files by word."""

from collections import defaultdict
from collections.abc import Callable, Container, Mapping
from functools import cache, cached_property
from math import log

from council.repo.blob_index import BlobIndex
from council.repo.source_tree import SourceTree
from council.source.kinds import generated_kind, role
from council.source.words import term_counts, whole_term

# Each term is stored once a file, followed by a digit for how often it occurs there.
_OCCURRENCES = (1, 2.4, 5.5, 14, 40)  # typical of each digit
_DIGIT = "".join(digit * width for digit, width in zip("0123", (2, 2, 5, 15), strict=True))
_LONGEST_AVERAGE_LINE = 400  # longer means minified or data
_TOO_COMMON = 4_000


class Corpus(BlobIndex[int]):
    """The files that seats may be offered, each with its number of terms."""

    largest_file = 500_000

    def __init__(
        self, tree: SourceTree, private: Callable[[str], bool], searched: Container[str]
    ) -> None:
        """Files outside `searched` are listed, but are not read and have no terms."""
        files = [
            file
            for path, file in tree.files.items()
            if file.regular and not (role(path) == "asset" or generated_kind(path) or private(path))
        ]
        self.paths = [file.path for file in files]
        files = [file for file in files if file.path in searched]
        super().__init__(tree.repo, tree.id, files, "words-2.sqlite")
        self._size = len(files)
        self._lengths = self.summaries
        self._by_frequency = cache(lambda term: [self.matching(term + digit) for digit in "01234"])

    def read(self, paths: list[str], content: bytes) -> tuple[int, list[str]]:
        lines = content.count(b"\n") + 1
        readable = b"\0" not in content and len(content) < _LONGEST_AVERAGE_LINE * lines
        counts = term_counts(content) if readable else {}
        terms = [term + (_DIGIT[n] if n < 24 else "4") for term, n in counts.items()]
        return sum(counts.values()), terms

    def length(self, path: str) -> int:
        """A file's number of terms; 0 if it is binary, too large or not in this clone."""
        return self._lengths.get(path, 0)

    def files_with(self, term: str) -> list[str]:
        return [path for paths in self._by_frequency(term) for path in paths]

    def files_naming(self, name: str) -> list[str]:
        """The files that may hold an identifier: all of them, if it is one that is not indexed."""
        term = whole_term(name)
        return sorted(self.files_with(term) if term else self._lengths)

    def rarity(self, term: str) -> float:
        found = sum(map(len, self._by_frequency(term)))
        return log(1 + (self._size - found + 0.5) / (found + 0.5))

    def bm25(self, terms: Mapping[str, float], saturation: float = 1) -> dict[str, float]:
        """Scores files with BM25. With a larger `saturation`, a term's repeats count for longer."""
        scores: dict[str, float] = defaultdict(float)
        for term, weight in terms.items():
            postings, worth = self._by_frequency(term), weight * self.rarity(term)
            if sum(map(len, postings)) < _TOO_COMMON:
                for times, paths in zip(_OCCURRENCES, postings, strict=True):
                    for path in paths:
                        damping = saturation * self._length_penalty[path]
                        scores[path] += worth * times / (times + damping)
        return scores

    def sharing(self, terms: Mapping[str, float]) -> dict[str, float]:
        """Each term's weight, divided among the files that hold it."""
        scores: dict[str, float] = defaultdict(float)
        for term, weight in terms.items():
            if len(paths := self.files_with(term)) < _TOO_COMMON:
                for path in paths:
                    scores[path] += weight / len(paths)
        return scores

    @cached_property
    def _length_penalty(self) -> dict[str, float]:
        average = sum(self._lengths.values()) / len(self._lengths)
        return {path: 0.6 + 0.9 * length / average for path, length in self._lengths.items()}
