"""Why the touched lines exist: the commits that wrote them.

`git blame` walks every commit of the repository, and stops at a reformatting. The index already
lists a file's versions, so bisecting those for a line's text is quicker and sees through both
renames and restyling.
"""

from bisect import bisect_left
from collections import defaultdict
from functools import cache
from typing import NamedTuple

from council.evidence.context import EvidenceContext
from council.history import PastCommit
from council.model.evidence import Line
from council.repo.diff import FileChange, Hunk
from council.repo.gaps import skipping_unreadable_history
from council.repo.objects import MissingBlob
from council.source.kinds import is_changelog_or_generated, role

_FILES = 12
_LINES_A_FILE = 16
_LINES_A_HUNK = 4
_SHORTEST = 6
_LARGEST_FILE = 1_000_000
_STYLE = b" \t\r\n'\""


class Origin(NamedTuple):
    commit: PastCommit
    path: str
    lines: list[Line]  # removed lines, or those next to an insertion

    @property
    def removed(self) -> list[Line]:
        return [line for line in self.lines if line.mark == "-"]

    @property
    def weight(self) -> int:
        return sum(3 if line.mark == "-" else 1 for line in self.lines)


def origins(context: EvidenceContext) -> list[Origin]:
    """Finds the commits that wrote the edited lines, the one that wrote most first."""
    if context.repo.partial:  # every old version would be a fetch
        return []
    edited = [
        change
        for change in context.visible_changes
        if change.before
        and change.hunks
        and not change.submodule
        and not is_changelog_or_generated(change.path)
    ]
    edited.sort(key=lambda each: (role(each.path) != "source", -len(each.changed("-"))))
    found = []
    for change in edited[:_FILES]:
        with skipping_unreadable_history(context.repo):
            found += _trace(context, change)
    return sorted(found, key=lambda each: (each.weight, each.commit), reverse=True)


def _trace(context: EvidenceContext, change: FileChange) -> list[Origin]:
    base = _unstyled(context.read_blob(change.before or "") or b"")
    if len(base) > _LARGEST_FILE:
        return []
    chosen = [
        each for hunk in change.hunks[:_LINES_A_FILE] for each in _traceable_lines(hunk, base)
    ]
    wanted = dict(sorted(chosen, key=lambda each: each[1].mark != "-")[:_LINES_A_FILE])
    lineage = context.history.lineage(change.old_path or change.path)
    versions = [touch for touch in reversed(lineage) if touch.after]

    @cache
    def held_by(blob: str) -> set[bytes]:
        stored = context.read_blob(blob) if blob else b""
        if stored is None and not context.history.is_submodule(blob):
            raise MissingBlob(blob)
        content = _unstyled(stored or b"")
        return {text for text in wanted if text in content}

    def author(text: bytes) -> PastCommit | None:
        # Versions from side branches interleave, so a first sighting is checked against its parent.
        end = len(versions)
        while end > 0:
            if text not in held_by(versions[end - 1].after):
                end -= 1
                continue
            end = bisect_left(versions, True, hi=end - 1, key=lambda v: text in held_by(v.after))
            if text not in held_by(versions[end].before):
                return versions[end].commit
        return None

    written: dict[PastCommit, list[Line]] = defaultdict(list)
    for text, line in wanted.items():
        if commit := author(text):
            written[commit].append(line)
    return [Origin(commit, change.path, sorted(lines)) for commit, lines in written.items()]


def _traceable_lines(hunk: Hunk, base: bytes) -> list[tuple[bytes, Line]]:
    """The removed lines that can be told from all others; failing those, the nearest old one."""
    first = next((index for index, line in enumerate(hunk.lines) if line.mark != "|"), 0)
    removed = [line for line in hunk.lines if line.mark == "-"]
    around = [*reversed(hunk.lines[:first]), *(x for x in hunk.lines[first:] if x.mark == "|")]
    for lines, most in ((removed[:: 1 + len(removed) // 12], _LINES_A_HUNK), (around[:6], 1)):
        texts = [(_unstyled(line.text.encode()), line) for line in lines]
        if unique := [x for x in texts if len(x[0]) >= _SHORTEST and base.count(x[0]) == 1]:
            return unique[:: -(-len(unique) // most)] if most > 1 else unique[:1]
    return []


def _unstyled(content: bytes) -> bytes:
    return content.translate(None, _STYLE)
