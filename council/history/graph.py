"""Which commits lie behind which. Commits are numbered so that parents come first."""

from functools import cached_property


class CommitGraph:
    """`joints` holds the parents of each commit that does not simply follow the one before it."""

    def __init__(self, joints: dict[int, list[int]], tip: int) -> None:
        self._joints, self._tip = joints, tip

    @cached_property
    def reachable(self) -> bytearray:
        """A flag for each number up to the tip's. Whole runs between joints are set at once."""
        flags = bytearray(self._tip + 1)
        flags[self._tip], end = 1, self._tip + 1
        for joint in sorted((each for each in self._joints if each <= self._tip), reverse=True):
            if (top := flags.rfind(1, joint, end)) >= 0:
                flags[joint:top] = b"\1" * (top - joint)
                for parent in self._joints[joint]:
                    flags[parent] = 1
            end = joint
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
        return self._joints.get(commit, [commit - 1])
