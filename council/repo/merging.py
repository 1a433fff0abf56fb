"""Works out the code as it would be if a change were merged into another commit."""

from collections.abc import Callable, Iterable, Sequence

from council.model.evidence import AnchoredFile
from council.repo.files import temporary_copies
from council.repo.objects import find_files, read_blob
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
            versions = [read_blob(repo, each) for each in (theirs.blob, edit.before, blob)]
            if not any(b"\0" in each for each in versions):  # git merges no binary file
                blob = merged_blob(repo, versions, "--theirs")
        placed[edit.path if edit.old_path else old_path] = file.mode, blob
    return overlay(repo, commit, removed | placed)


def merged_blob(repo: Repository, versions: Iterable[bytes], *options: str) -> str:
    """Stores the first of three versions with the edits that lead from the second to the third."""
    with temporary_copies(versions) as copies:
        merged = repo.run("merge-file", "--stdout", *options, *copies)
    return repo.run("hash-object", "-w", "--no-filters", "--stdin", stdin=merged).decode().strip()
