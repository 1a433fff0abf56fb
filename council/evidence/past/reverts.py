"""Tried before: the commits that undid this change, or one like it."""

from collections.abc import Iterable
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from council.history import History, PastCommit
from council.history.build import REVERT_LINES
from council.repo.diff import FileChange
from council.source.kinds import is_changelog_or_generated
from council.source.words import names

_MOST = 3
_SAME = 0.85
_SIMILAR = 0.5
_SIMILAR_WORDS = 0.6
_DISTINCTIVE = 45  # characters of shared lines that are no coincidence, even in another file
_LEAST = 12
_UNSTYLED = str.maketrans("'", '"', " \t\r")
_OPPOSITE = {"+": "-", "-": "+"}


class Revert(NamedTuple):
    commit: PastCommit
    likeness: float  # 1 when it undid this very change
    path: str  # the changed file that it bears on most
    lines: dict[str, list[str]]  # what it did, file by file

    @property
    def same(self) -> bool:
        return self.likeness >= _SAME


def earlier_reverts(history: History, changes: list[FileChange]) -> list[Revert]:
    """Finds the commits that undid this change or one like it, the closest first."""
    proposal = _Proposal(history, changes)
    found = {revert.commit: revert for revert in _exact_reverts(history, changes)}
    for commit, lines in history.reverted_lines():
        if commit in found:
            found[commit] = found[commit]._replace(lines=lines)
        elif revert := proposal.compare(commit, lines):
            found[commit] = revert
    ranked = sorted(found.values(), key=lambda each: (each.likeness, each.commit), reverse=True)
    return ranked[:_MOST]


def _exact_reverts(history: History, changes: list[FileChange]) -> Iterable[Revert]:
    """Commits that took files from exactly the proposed content to the present one. This finds
    a revert that never says it is one, and needs no file's content."""
    undone: dict[PastCommit, list[str]] = {}
    for change in changes:
        blobs = (change.after or "", change.before or "")
        for touch in history.lineage(change.old_path or change.path):
            moved_back = touch.other == change.path or change.before != change.after
            if (touch.before, touch.after) == blobs and (moved_back or touch.commit.is_revert):
                undone.setdefault(touch.commit, []).append(change.path)
    deleted = {change.path for change in changes if not change.after}
    for commit, paths in undone.items():
        # Deleting a file mirrors the commit that added it, and that undid nothing.
        silent = not deleted.issuperset(paths) and _undid_a_commit(history, commit, paths[0])
        if (commit.is_revert or silent) and 2 * len(paths) >= min(len(commit.paths), len(changes)):
            yield Revert(commit, 1, paths[0], {})


def _undid_a_commit(history: History, commit: PastCommit, path: str) -> bool:
    """Whether it restored the content that the file had one commit earlier."""
    touches = history.lineage(path)
    for later, earlier in pairwise(touches):
        if later.commit == commit:
            return (later.before, later.after) == (earlier.after, earlier.before)
    return False


class _Proposal:
    """The change, turned round: the lines that a revert of it would have."""

    def __init__(self, history: History, changes: list[FileChange]) -> None:
        self._history = history
        self._by_path = {
            change.path: [
                _OPPOSITE[line.mark] + line.text
                for hunk in change.hunks
                for line in hunk.lines
                if line.mark != "|"
            ][: 20 * REVERT_LINES]
            for change in changes
        }
        self._named = {change.old_path or change.path: change.path for change in changes}
        self._named |= {path: path for path in self._by_path}
        self._keys = {key: path for path, each in self._by_path.items() for key in _keys(each)}
        self._size = _size(self._keys)
        self._words = cache(lambda path: _words(self._by_path[path]))

    def compare(self, commit: PastCommit, lines: dict[str, list[str]]) -> Revert | None:
        written = [path for path in lines if not is_changelog_or_generated(path)]
        lines = {path: lines[path] for path in written} or lines
        keys = {key for each in lines.values() for key in _keys(each)}
        shared = keys & self._keys.keys()
        ours = {path: now for path in lines if (now := self._now(path))}
        size, theirs = _size(shared), _size(keys)
        enough = size >= _DISTINCTIVE or (ours and (size >= _LEAST or size == theirs))
        if shared and enough:
            of_theirs, of_ours = size / theirs, size / self._size
            # A small part of a large revert counts only if it is much more than a stray line.
            if of_theirs >= _SIMILAR or (of_ours >= _SIMILAR and size >= _DISTINCTIVE):
                path = self._keys[max(shared, key=lambda key: (len(key), key))]
                return Revert(commit, max(_SIMILAR, (of_theirs + of_ours) / 2), path, lines)
        return self._reworded(commit, lines, ours) if ours else None

    def _reworded(
        self, commit: PastCommit, lines: dict[str, list[str]], ours: dict[str, str]
    ) -> Revert | None:
        """The same edit to the same files, in lines that have since drifted."""
        theirs = {word for path in ours for word in _words(lines[path])}
        mine = {word for path in ours.values() for word in self._words(path)}
        shared = len(theirs & mine)
        likeness = 2 * shared / max(1, len(theirs) + len(mine))
        if likeness >= _SIMILAR_WORDS and (shared >= 3 or theirs == mine):
            return Revert(commit, _SIMILAR * likeness, min(ours.values()), lines)
        return None

    def _now(self, path: str) -> str | None:
        return self._named.get(path) or self._named.get(self._history.renames.get(path, ""))


def _keys(lines: list[str]) -> set[str]:
    """Marked lines, whatever their spacing and quotes, less those that only moved."""
    keys = {line.translate(_UNSTYLED) for line in lines}
    return {key for key in keys if len(key) > 3 and _OPPOSITE[key[0]] + key[1:] not in keys}


def _words(lines: list[str]) -> set[tuple[str, bytes]]:
    """The names that an edit brings in or takes away."""
    added, removed = (set(names("\n".join(each for each in lines if each[0] == m))) for m in "+-")
    return {("+", word) for word in added - removed} | {("-", word) for word in removed - added}


def _size(keys: Iterable[str]) -> int:
    return sum(min(len(key), 80) for key in keys)
