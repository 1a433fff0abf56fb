"""Works out the code as it would be if a change were merged into another commit."""

import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

from council.model.evidence import AnchoredFile
from council.repo.objects import find_files
from council.repo.repository import Repository
from council.repo.trees import Placed, overlay


def apply_edits(
    repo: Repository,
    commit: str | None,
    source: str,
    edits: Sequence[AnchoredFile],
    renamed: Callable[[str], str] = str,
) -> str:
    """The commit's tree with edits that the `source` tree holds. In a conflict, the edit wins.

    `renamed` gives the name that an edited file has in the commit.
    """
    present = find_files(repo, commit) if commit else {}
    edited = find_files(repo, source)
    removed: dict[str, Placed | None] = {}
    placed: dict[str, Placed | None] = {}
    for edit in edits:
        old_path = renamed(edit.old_path or edit.path) if edit.before else edit.path
        removed[old_path] = None
        if not (file := edited.get(edit.path)):
            continue
        blob, theirs = file.blob, present.get(old_path)
        if (
            edit.before
            and theirs
            and theirs.blob != edit.before
            and theirs.regular
            and file.regular
        ):
            blob = _merged(repo, theirs.blob, edit.before, blob)
        placed[edit.path if edit.old_path else old_path] = file.mode, blob
    return overlay(repo, commit, removed | placed)


def _merged(repo: Repository, target: str, ancestor: str, edited: str) -> str:
    contents = [repo.run("cat-file", "blob", blob) for blob in (target, ancestor, edited)]
    if any(b"\0" in content for content in contents):  # git merges no binary file
        return edited
    with tempfile.TemporaryDirectory() as scratch:
        copies = [Path(scratch, str(number)) for number in range(len(contents))]
        for copy, content in zip(copies, contents, strict=True):
            copy.write_bytes(content)
        merged = repo.run("merge-file", "--stdout", "--theirs", *map(str, copies))
    return repo.run("hash-object", "-w", "--no-filters", "--stdin", stdin=merged).decode().strip()
