"""Whether the edits that a panel reviewed reached a branch, unaltered, and stayed there."""

from collections.abc import Iterable, Sequence
from functools import cached_property

from council.model.evidence import Anchor, AnchoredFile
from council.repo.line_edits import LineEdit, Lines, line_counts
from council.repo.objects import ReadBlob
from council.repo.record_log import read_record_log
from council.repo.repository import Repository, literal
from council.repo.tree_lookup import TreeLookup


class Delivery:
    """Questions about one tip. A `folder` is the entry's, whose arrival marks the merge."""

    def __init__(self, repo: Repository, tip: str, records: str, trees: TreeLookup) -> None:
        self._repo, self._tip, self._records = repo, tip, records
        self._trees = trees

    def uncommitted_edits(self, anchor: Anchor) -> list[AnchoredFile]:
        """What the work tree added to its last commit; every edit if that commit is gone."""
        if not (anchor.head and anchor.head != anchor.base and self._trees.has_commit(anchor.head)):
            return anchor.files
        blobs = {file.path: self._trees.blob(anchor.head, file.path) for file in anchor.files}
        return [
            file.model_copy(update={"before": blobs.get(file.path), "old_path": None})
            for file in anchor.files
            if blobs.get(file.path) != file.after
        ]

    def altered(self, edit: AnchoredFile, folder: str) -> bool:
        """Whether the file differs from before the edit, now or when the record arrived."""
        if edit.before == edit.after or self._trees.blob(self._tip, edit.path) != _before(edit):
            return True
        return self._trees.blob(self._arrivals.get(folder, self._tip), edit.path) != _before(edit)

    def once_had(self, edit: AnchoredFile) -> bool:
        """Whether a commit of the branch left the file exactly as it was reviewed."""
        search = f"--find-object={edit.after}" if edit.after else "--diff-filter=D"
        options = ("-1", "--format=%H", "--no-patch", "--no-renames", search, self._tip)
        return bool(self._repo.text("log", *options, "--", literal(edit.path)))

    def holds(self, edit: AnchoredFile, folder: str) -> bool:
        """Whether there is proof that the edit arrived."""
        merge = self._arrivals.get(folder, self._tip)
        found = any(self._shows(edit, commit) for commit in dict.fromkeys([self._tip, merge]))
        return found or self.once_had(edit)

    def left_out(self, edit: AnchoredFile, folder: str) -> bool:
        """Whether the file arrived with the record as if it had never been edited."""
        merge = self._arrivals.get(folder, self._tip)
        return self._shows(edit, merge) is False and not self._shows(edit, self._tip)

    @cached_property
    def _arrivals(self) -> dict[str, str]:
        return read_record_log(self._repo, self._tip, self._records).arrivals

    def _shows(self, edit: AnchoredFile, commit: str) -> bool | None:
        """True if the commit has most of the edit, False if it has none, and otherwise None."""
        blob = self._trees.blob(commit, edit.path)
        if blob in (edit.after, _before(edit)):
            return blob == edit.after
        if not (versions := _versions(self._trees, edit.before, edit.after, blob)):
            return None
        before, after, there = versions
        reviewed = LineEdit.between(before, after)
        done = reviewed.shared_with(*LineEdit.between(before, there))
        if reviewed.size and not done:
            return False
        return done * 2 > reviewed.size or None


class ReviewedEdits:
    """Compares reviewed edits with commits. A `merge` is the commit that brought their record."""

    def __init__(self, repo: Repository, read_object: ReadBlob) -> None:
        self.trees = TreeLookup(repo, read_object)

    def landed(self, edits: Sequence[AnchoredFile], merge: str) -> bool | None:
        """Whether every edit arrived unaltered. None if git no longer has what was reviewed."""
        results = [self._landed(edit, merge) for edit in edits]
        return False if False in results else None if None in results else True

    def other_paths(self, edits: Sequence[AnchoredFile], merge: str, records: str) -> set[str]:
        """The files that came with the merge and that the panel never saw."""
        reviewed = {path for edit in edits for path in (edit.path, edit.old_path)}
        return set(self.trees.changed(merge, but=records)) - reviewed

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
        earlier = self.trees.blob(f"{merge}^", edit.path)
        if not (versions := _versions(self.trees, edit.before, edit.after, earlier, there)):
            return None
        before, after, target, merged = versions
        if target == merged:  # rebased, so the edit came in an earlier commit
            lost, kept = (after - before) - (merged - before), (before - after) & (merged - after)
            return not (lost or kept)
        return LineEdit.between(target, merged) == LineEdit.between(before, after)


def _versions(trees: TreeLookup, *blobs: str | None) -> list[Lines]:
    """The lines of each blob. Empty if git lacks any of them."""
    contents = [trees.read_object(blob) if blob else b"" for blob in blobs]
    return [] if None in contents else [line_counts(each or b"") for each in contents]


def _before(edit: AnchoredFile) -> str | None:
    """The blob that was at the edit's path."""
    return None if edit.old_path else edit.before
