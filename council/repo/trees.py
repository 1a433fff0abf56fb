"""Makes trees and commits without going through the index, whose cost grows with every record."""

import os
import re
from collections.abc import Callable, Iterable, Mapping, Sequence

from council.model.evidence import AnchoredFile
from council.repo.files import temporary_copies
from council.repo.objects import find_files, read_blob
from council.repo.repository import Repository, to_os_path

Placed = tuple[str, str]
"""A file's mode and blob id."""

_SCRATCH = b"refs/council/scratch"  # reset before git would create it
_SETTINGS = (
    *("-c", "core.ignoreCase=false", "-c", "fastimport.unpackLimit=100000"),
    *("-c", f"core.hooksPath={os.devnull}"),  # git would run `reference-transaction`, for no ref
)
_UNSAFE_PART = re.compile(r"\0|(?:^|/)(?:\.{0,2}|\.git)(?:/|$)", re.IGNORECASE)


def overlay(repo: Repository, commit: str | None, files: Mapping[str, Placed | None]) -> str:
    """The commit's tree with these paths replaced or, for None, removed.

    Paths may come from a record, so those that no checkout could hold are passed over.
    """
    safe = {path: file for path, file in files.items() if not _UNSAFE_PART.search(path)}
    script = [
        b"commit %b\ncommitter council <> 0 +0000\ndata 0" % _SCRATCH,
        *([f"from {commit}".encode()] if commit else []),
        *(b"D %b" % _quoted(path) for path, file in safe.items() if not file),
        *(f"M {' '.join(file)} ".encode() + _quoted(path) for path, file in safe.items() if file),
        b'ls ""\n\nreset %b\n' % _SCRATCH,
    ]
    listed = repo.run(*_SETTINGS, "fast-import", "--quiet", stdin=b"\n".join(script))
    return listed.split()[2].decode() if listed.startswith(b"040000") else repo.empty_tree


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
        both_are_files = file.regular and theirs and theirs.regular
        if both_are_files and theirs and edit.before and theirs.blob != edit.before:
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


def commit_tree(
    repo: Repository, tree: str, parent: str | None, message: str, identity: Mapping[str, str]
) -> str:
    """Commits a tree, on no branch. Returns the parent if that has the same tree."""
    if parent and repo.resolve(parent, "tree") == tree:
        return parent
    env = {f"GIT_{role}_{x}": identity[x] for role in ("AUTHOR", "COMMITTER") for x in identity}
    parents = ("-p", parent) if parent else ()
    made = repo.run("commit-tree", "--no-gpg-sign", *parents, "-m", message, tree, env=env)
    return made.decode().strip()


def _quoted(path: str) -> bytes:
    name = os.fsencode(to_os_path(path))
    return b'"%b"' % re.sub(rb'["\\\n]', lambda found: b"\\%03o" % ord(found[0]), name)
