"""Places in a text that is searched for secrets."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from ahocorasick import Automaton

from council.model.evidence import GAP, GUTTER

MASK = "[REDACTED]"

Span = tuple[int, int, str]
"""Start, end, and the kind in words; no kind means hide it, but it is too doubtful to warn of."""

Starts = Mapping[str, list[int]]
"""Where a text has each of some words in any case, by the word in lower case."""

_GUTTER = re.compile(rf"\n(?:{GUTTER}|{GAP}$)", re.MULTILINE)


def without_gutter(text: str) -> str:
    """Replaces the line numbers and marks of evidence with spaces, which keeps every offset."""
    return _GUTTER.sub(lambda found: "\n".ljust(len(found[0])), f"\n{text}")[1:]


def lowercase(text: str) -> str:
    """Unlike `str.lower`, keeps every offset."""
    return text.encode("ascii", "replace").lower().decode()


def rows_of(text: str, start: int = 0) -> Iterator[tuple[int, str]]:
    """Each line's offset, counted from `start`, and its text without trailing space."""
    for row in text.split("\n"):
        yield start, row.rstrip()
        start += len(row) + 1


class WordSearch:
    """Finds any of many words in one pass, which is quicker than a search for each."""

    def __init__(self, words: Iterable[str]) -> None:
        self._automaton = Automaton()
        for word in words:
            self._automaton.add_word(word.lower(), word.lower())
        self._automaton.make_automaton()

    def starts(self, text: str) -> Starts:
        found = defaultdict(list)
        for last, word in self._automaton.iter(lowercase(text)):
            found[word].append(last + 1 - len(word))
        return found


def line_before(text: str, offset: int) -> str:
    """Up to 200 characters of the line that lead to an offset."""
    return text[max(0, offset - 200) : offset].rpartition("\n")[2]
