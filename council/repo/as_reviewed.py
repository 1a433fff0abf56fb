"""Whether a change landed as a panel saw it, and whether it stayed so."""

from collections.abc import Iterable, Sequence

from council.model.evidence import AnchoredFile
from council.repo.line_edits import LineEdit, line_counts
from council.repo.lookup import paths_changed_by
from council.repo.objects import ReadBlob
from council.repo.repository import Repository
from council.repo.tree_lookup import TreeLookup


class ReviewedEdits:
    """Compares reviewed edits with commits. A `merge` is the commit that brought their record."""

    def __init__(self, repo: Repository, read_object: ReadBlob) -> None:
        self._repo, self._read = repo, read_object
        self.trees = TreeLookup(repo, read_object)

    def landed(self, edits: Sequence[AnchoredFile], merge: str) -> bool | None:
        """Whether every edit arrived unaltered. None if git no longer has what was reviewed."""
        results = [self._landed(edit, merge) for edit in edits]
        return False if False in results else None if None in results else True

    def other_paths(self, edits: Sequence[AnchoredFile], merge: str, records: str) -> set[str]:
        """The files that came with the merge and that the panel never saw."""
        names = paths_changed_by(self._repo, merge)
        reviewed = {path for edit in edits for path in (edit.path, edit.old_path)}
        return {name for name in names if not name.startswith(f"{records}/")} - reviewed

    def differ(self, paths: Iterable[str], first: str, second: str) -> bool:
        return any(self.trees.blob(first, path) != self.trees.blob(second, path) for path in paths)

    def are_undone(self, edits: Sequence[AnchoredFile], commit: str) -> bool:
        changed = [edit for edit in edits if edit.before != edit.after]
        present = (self.trees.blob(commit, edit.old_path or edit.path) for edit in changed)
        return bool(changed) and list(present) == [edit.before for edit in changed]

    def _landed(self, edit: AnchoredFile, merge: str) -> bool | None:
        there = self.trees.blob(merge, edit.path)
        if there == edit.after:
            return True
        blobs = (edit.before, edit.after, self.trees.blob(f"{merge}^", edit.path), there)
        contents = [self._read(blob) if blob else b"" for blob in blobs]
        if None in contents:
            return None
        before, after, target, merged = (line_counts(each or b"") for each in contents)
        if target == merged:  # rebased, so the edit came in an earlier commit
            lost, kept = (after - before) - (merged - before), (before - after) & (merged - after)
            return not (lost or kept)
        return LineEdit.between(target, merged) == LineEdit.between(before, after)
