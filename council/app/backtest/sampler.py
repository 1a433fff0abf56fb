"""Past changes whose fate is known: regretted ones, each beside a kept one of the same size."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from council.history import History, PastCommit, Touch
from council.repo.changes_over_time import CommitSize, commit_sizes, merged_commits
from council.repo.line_edits import Lines
from council.repo.repository import Repository, excluding
from council.source.kinds import generated_kind, role
from council.staleness.history_reader import HistoryReader, bare_subject, quoted_subject

Label = Literal["reverted", "fixed", "kept"]

DAY = 86_400
QUICKLY = 14 * DAY
PROVEN = 30 * DAY
_SEARCHED = 20_000  # commits
_NEIGHBOURS = (60, 600)
_FOCUSED = 8  # files; a larger "fix" is a sweep
_DISTINCTIVE = 12  # characters; a shorter line could be anyone's
_NO_DEFECT = re.compile(r"docstring|comment|typing|type hint|mypy|pep ?8|flake|style|warning", re.I)


@dataclass(frozen=True)
class PastChange:
    sha: str
    base: str
    date: str
    subject: str
    lines: int  # added and removed
    paths: tuple[str, ...]
    label: Label
    by: str | None = None  # the commit that reverted or fixed it


def reversals(history: History, commits: list[PastCommit]) -> dict[PastCommit, PastCommit]:
    """The changes that the reverts among these commits say they undid, newest first, each with
    its revert. Reverts of reverts are left out, and so are the changes that they restored."""
    by_subject: dict[str, PastCommit] = {}
    undid = {}
    for commit in sorted(commits):
        change = history.commit(commit.reverts) if commit.reverts else None
        if not change and (quoted := quoted_subject(commit)):
            change = by_subject.get(quoted)
        if change and (not change.paths or {*change.paths} & {*commit.paths}):
            undid[commit] = change
        by_subject[bare_subject(commit.subject)] = commit
    undone = set(undid.values())
    standing = {x: revert for revert, x in undid.items() if not (x.is_revert or revert in undone)}
    return dict(sorted(standing.items(), reverse=True))


class BacktestSampler:
    """Picks past changes. The same history gives the same pairs, so asking for more only adds."""

    def __init__(self, repo: Repository, past: HistoryReader, records: str) -> None:
        self._repo, self._past, self._records = repo, past, records
        self._commits = past.history.recent(_SEARCHED)
        self._reversals = reversals(past.history, self._commits)
        self._sizes: dict[str, CommitSize] = {}

    def pairs(
        self, usable: Callable[[PastChange], bool]
    ) -> Iterator[tuple[PastChange, PastChange]]:
        """Pairs each regretted change with a kept one: reverted first, then fixed; newest first."""
        taken: set[str] = set()
        for commit, label, by in self._regretted():
            for change in self._changes([commit], label, by.sha):
                if not (_code_kind(change.paths) and usable(change)):
                    continue
                twins = (
                    each for each in self._kept_matches(commit, change) if each.sha not in taken
                )
                if twin := next(filter(usable, twins), None):
                    taken.add(twin.sha)
                    yield change, twin

    def _regretted(self) -> Iterator[tuple[PastCommit, Label, PastCommit]]:
        yield from ((change, "reverted", revert) for change, revert in self._reversals.items())
        for commit in reversed(self._ordinary):
            soon = (each for each in self._later(commit, QUICKLY) if _is_focused_fix(each.commit))
            if fix := next((each.commit for each in soon if self._edits(each, commit)), None):
                yield commit, "fixed", fix

    @cached_property
    def _ordinary(self) -> list[PastCommit]:
        """Oldest first: commits to code that are no revert, and that no revert names."""
        named = {each.sha for each in self._reversals}
        for merge in (each.sha for each in self._reversals if not each.paths):
            named |= set(merged_commits(self._repo, merge))
        return sorted(
            commit
            for commit in self._commits
            if not commit.is_revert and commit.sha not in named and _code_kind(commit.paths)
        )

    def _kept_matches(self, commit: PastCommit, change: PastChange) -> Iterator[PastChange]:
        """Kept changes of the same nature and about the same size, from about the same time."""
        middle, nature = bisect_left(self._ordinary, commit), _code_kind(change.paths)
        for reach in _NEIGHBOURS:
            around = self._ordinary[max(0, middle - reach) : middle + reach]
            around.sort(key=lambda each: abs(each.time - commit.time))
            near = {each.sha: each for each in around if _code_kind(each.paths) == nature}
            changes = self._changes([*near.values()], "kept")
            for twin in sorted(changes, key=lambda each: abs(each.lines - change.lines)):
                smaller, larger = sorted([twin.lines, change.lines])
                if larger <= max(smaller * 1.5, smaller + 2) and self._kept(near[twin.sha]):
                    yield twin

    def _kept(self, commit: PastCommit) -> bool:
        """Whether a commit is old enough, and was not fixed, reverted or mostly undone."""
        if self._commits[0].time - commit.time < PROVEN:
            return False
        lines, lost = self._past.lines_if_kept, 0
        for touch in self._later(commit, PROVEN):
            own = self._own(commit)[touch.path]
            regret = touch.commit.is_revert or touch.commit.is_fix
            if touch.after == own.before or (regret and self._edits(touch, commit)):
                return False
            lost += ((lines(touch.before) - lines(touch.after)) & self._added(own)).total()
        if not lost:
            return True
        return 2 * lost <= sum(self._added(own).total() for own in self._own(commit).values())

    def _own(self, commit: PastCommit) -> dict[str, Touch]:
        paths = [path for path in commit.paths if _code_kind([path])]
        found = {path: self._from(commit, path)[-1:] for path in paths}
        return {path: touch for path, touches in found.items() for touch in touches}

    def _from(self, commit: PastCommit, path: str) -> list[Touch]:
        """What was done to a path, from the newest commit back to this one."""
        touches = self._past.history.touches(path)
        return touches[: bisect_left(touches, True, key=lambda each: each.commit < commit)]

    def _later(self, commit: PastCommit, within: int) -> list[Touch]:
        return sorted(
            touch
            for path in self._own(commit)
            for touch in self._from(commit, path)[:-1]
            if touch.commit.time - commit.time <= within and touch.status != ">"
        )

    def _added(self, touch: Touch) -> Lines:
        before, after = map(self._past.lines_if_kept, (touch.before, touch.after))
        return Counter({row: n for row, n in after.items() if row not in before})

    def _edits(self, later: Touch, commit: PastCommit) -> bool:
        """Whether `later` takes out a telling line of source that the commit wrote."""
        if role(later.path) != "source":
            return False
        removed = self._past.lines_if_kept(later.before) - self._past.lines_if_kept(later.after)
        added = self._added(self._own(commit)[later.path])
        return any(len(row) >= _DISTINCTIVE for row in removed & added)

    def _changes(
        self, commits: list[PastCommit], label: Label, by: str | None = None
    ) -> list[PastChange]:
        """Measures each commit against its first parent, leaving out roots and empty ones."""
        unmeasured = [each.sha for each in commits if each.sha not in self._sizes]
        self._sizes |= commit_sizes(self._repo, unmeasured, [excluding(self._records)])
        changes = []
        for each in commits:
            size = self._sizes[each.sha]
            if size.parent and size.lines:
                about = each.date, each.subject, size.lines, tuple(size.paths)
                changes.append(PastChange(each.sha, size.parent, *about, label, by))
        return changes


def _code_kind(paths: list[str] | tuple[str, ...]) -> str | None:
    """Whether the paths hold source or only support it; None if they hold nothing to review."""
    roles = {role(path) for path in paths if not generated_kind(path)}
    if "source" in roles:
        return "source"
    return "support" if roles & {"test", "manifest", "config"} else None


def _is_focused_fix(commit: PastCommit) -> bool:
    defect = commit.is_fix and not commit.is_revert and not _NO_DEFECT.search(commit.subject)
    return defect and len(commit.paths) <= _FOCUSED
