"""Which commits lie behind which. Commits are numbered so that parents come first."""

from functools import cached_property


class CommitGraph:
    """A commit's parent is the one numbered before it, unless `irregular_parents` lists others."""

    def __init__(self, irregular_parents: dict[int, list[int]], tip: int) -> None:
        self._irregular, self._tip = irregular_parents, tip

    @cached_property
    def reachable(self) -> bytearray:
        """A flag for each number up to the tip's. Runs of regular commits are set at once."""
        flags = bytearray(self._tip + 1)
        flags[self._tip], end = 1, self._tip + 1
        for start in sorted((each for each in self._irregular if each <= self._tip), reverse=True):
            if (top := flags.rfind(1, start, end)) >= 0:
                flags[start:top] = b"\1" * (top - start)
                for parent in self._irregular[start]:
                    flags[parent] = 1
            end = start
        return flags

    def after(self, start: int, commits: list[int]) -> list[bool]:
        """For each of the tip's commits, whether it is in `start..tip`."""
        mainline, landed = self._landings
        reached, aside, pending = -1, set(), [start]
        while pending:
            if (commit := pending.pop()) in mainline:
                reached = max(reached, commit)
            elif commit not in aside:
                aside.add(commit)
                pending += self._parents(commit)
        return [landed[commit] > reached and commit not in aside for commit in commits]

    @cached_property
    def _landings(self) -> tuple[set[int], list[int]]:
        """The tip's first-parent line, and for every commit the one on it that brought it in."""
        line = [self._tip]
        while parents := self._parents(line[-1]):
            line.append(parents[0])
        landed = [0] * (self._tip + 1)
        for landing in reversed(line):
            pending = [landing]
            while pending:
                if not landed[commit := pending.pop()]:
                    landed[commit] = landing
                    pending += self._parents(commit)
        return set(line), landed

    def _parents(self, commit: int) -> list[int]:
        return self._irregular.get(commit, [commit - 1])
