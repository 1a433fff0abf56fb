"""The two sides of each changed source file, parsed, and the definitions that a change edits."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from council.repo.diff import FileChange
from council.source.syntax import Definition, SourceFile

_LINES_A_FILE = 400


@dataclass(frozen=True)
class ParsedChange:
    change: FileChange
    new: SourceFile | None
    old: SourceFile | None  # parsed only if lines were removed from it

    def lines(self, mark: str) -> list[int]:
        return [line.number for line in self.change.changed(mark)[:_LINES_A_FILE]]

    @cached_property
    def touched(self) -> list[Definition]:
        """The functions whose code changed, and whatever a reworded line defines."""
        if not self.new:
            return []
        added = set(self.lines("+"))
        lines = sorted(added.union(self._lines_above_removals()[:_LINES_A_FILE]))
        around = dict.fromkeys(each for line in lines for each in self.new.around(line))
        before = {tuple(line.text.split()) for line in self.change.changed("-")}
        reworded = {
            x.number for x in self.change.changed("+") if tuple(x.text.split()) not in before
        }
        return [x for x in around if x.kind == "function" or (x.line in reworded and not x.scope)]

    @cached_property
    def edited(self) -> list[Definition]:
        """Those of the touched definitions that existed before, so that other code may use them."""
        added = set(self.lines("+"))
        return [
            each
            for each in self.touched
            if not added.issuperset(range(each.first, each.last + 1))
            or (self.old and self.old.definitions_of(each.name))
        ]

    @cached_property
    def removed(self) -> list[Definition]:
        """What the file no longer defines. These have no lines in the new file, so those are 0."""
        on_removed_lines = self.old.definitions_on(self.lines("-")) if self.old else []
        still_there = {each.name for each in self.touched}  # saves a search of the file for each
        return [
            each._replace(line=0, first=0, last=0)
            for each in on_removed_lines
            if not each.scope and each.name not in still_there
            if not (self.new and self.new.definitions_of(each.name))
        ]

    def _lines_above_removals(self) -> list[int]:
        pairs = (pair for hunk in self.change.hunks for pair in pairwise(hunk.lines))
        return [above.number for above, line in pairs if above.mark == "|" and line.mark == "-"]
