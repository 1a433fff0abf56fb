"""Tells whether two diffs are the same change: the same edits, in the same places."""

from dataclasses import dataclass, replace
from functools import cached_property

from council.model.base import digest
from council.model.evidence import Anchor
from council.repo.diff import FileChange
from council.repo.objects import find_files, read_blob
from council.repo.repository import GitError, Repository
from council.repo.trees import merged_blob


@dataclass(frozen=True)
class Patch:
    """The change under review, ready to be compared with changes that were reviewed before."""

    repo: Repository
    base: str | None
    changes: list[FileChange]

    @cached_property
    def edits(self) -> str:
        """A fingerprint of the added and removed lines, wherever they are. A rebase keeps it."""
        return digest([_edits(change) for change in self.changes])

    @cached_property
    def fingerprint(self) -> str:
        """A fingerprint of the edits, and of each file's content before and after them."""
        return self._fingerprint_of(self.changes)

    def was_reviewed_in(self, anchor: Anchor) -> bool:
        """Whether an entry with this anchor was about this change."""
        paths = [file.path for file in anchor.files]
        same_files = paths == [change.path for change in self.changes]
        return same_files and self.is_rebase_of(anchor.patch, anchor.base)

    def is_rebase_of(self, fingerprint: str | None, base: str | None) -> bool:
        """Whether moving this change onto `base` gives exactly the change with that fingerprint.

        Git's own merge decides, so no language needs to be understood: a clean rebase matches,
        and the same edit in another function, section or copy of a block does not.
        """
        if fingerprint == self.fingerprint:
            return True
        if not (fingerprint and base):
            return False
        try:
            return self._fingerprint_of(self._moved_onto(base)) == fingerprint
        except GitError:  # a conflict, a binary file, or a base that this clone lacks
            return False

    def _fingerprint_of(self, changes: list[FileChange]) -> str:
        return digest(self.edits, [(change.before, change.after) for change in changes])

    def _moved_onto(self, base: str) -> list[FileChange]:
        differing = find_files(self.repo, base, unlike=self.base)
        moved = []
        for change in self.changes:
            there = differing.get(change.old_path or change.path)
            if there and change.before and change.after:
                blobs = (there.blob, change.before, change.after)
                after = merged_blob(self.repo, (read_blob(self.repo, blob) for blob in blobs))
                change = replace(change, before=there.blob, after=after)
            moved.append(change)
        return moved


def _edits(change: FileChange) -> object:
    new_mode = change.new_mode if change.new_mode != change.old_mode else None
    added, removed = (sorted(line.text for line in change.changed(mark)) for mark in "+-")
    return change.path, change.old_path, new_mode, added, removed
