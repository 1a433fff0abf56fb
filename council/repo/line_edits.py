"""Compares versions of a file by their lines, so that moving or re-indenting changes nothing."""

from collections import Counter
from typing import NamedTuple, Self

Lines = Counter[bytes]


def line_counts(content: bytes, shortest: int = 1) -> Lines:
    """Counts the stripped lines that are at least `shortest` bytes long."""
    return Counter([row for row in map(bytes.strip, content.splitlines()) if len(row) >= shortest])


class LineEdit(NamedTuple):
    added: Lines
    removed: Lines

    @classmethod
    def between(cls, before: Lines, after: Lines) -> Self:
        edit = cls(Counter(), Counter())
        for row, _ in before.items() ^ after.items():  # far quicker than subtracting the counters
            gained = after[row] - before[row]
            (edit.added if gained > 0 else edit.removed)[row] = abs(gained)
        return edit

    @property
    def size(self) -> int:
        return self.added.total() + self.removed.total()

    def shared_with(self, added: Lines, removed: Lines) -> int:
        """How many of its lines another edit adds or removes as well."""
        return (self.added & added).total() + (self.removed & removed).total()
