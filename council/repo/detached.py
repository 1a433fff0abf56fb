"""Makes work trees and commits that leave the checkout and its branches untouched."""

import os
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from council.repo.files import temporary_copies
from council.repo.repository import Repository, literal
from council.repo.trees import commit_tree, overlay

_COMMITTER = {"NAME": "council", "EMAIL": "council@users.noreply.github.invalid"}


@contextmanager
def temporary_worktree(
    repo: Repository, commit: str, temp: Path, with_files: bool, env: Mapping[str, str]
) -> Iterator[Repository]:
    """Opens a work tree at this commit. Without its files, only the index is filled."""
    folder = Path(tempfile.mkdtemp(prefix="council-work-", dir=temp)).resolve()
    try:
        repo.run("worktree", "add", "--detach", "--no-checkout", str(folder), commit, env=env)
        worktree = Repository(folder)
        options = ("-u", "--no-sparse-checkout") if with_files else ()
        worktree.run("read-tree", "--reset", *options, commit, env=env)
        yield worktree
    finally:
        shutil.rmtree(folder, ignore_errors=True)
        repo.run("worktree", "remove", "--force", str(folder), allow=(128,))


def new_files(repo: Repository, folder: str) -> list[str]:
    """Lists the untracked files in a folder, including ignored ones."""
    return repo.names("ls-files", "-z", "--others", "--", literal(folder))


def commit_files(repo: Repository, parent: str, files: Mapping[str, bytes], message: str) -> str:
    """Makes a commit that adds these files. Returns the parent if it has them already."""
    with temporary_copies(files.values()) as copies:
        listed = b"".join(os.fsencode(copy) + b"\n" for copy in copies)
        blobs = repo.run("hash-object", "-w", "--no-filters", "--stdin-paths", stdin=listed)
    placed = [("100644", blob) for blob in blobs.decode().split()]
    tree = overlay(repo, parent, dict(zip(files, placed, strict=True)))
    return commit_tree(repo, tree, parent, message, _COMMITTER)


def made_by_council(repo: Repository, commit: str) -> bool:
    return repo.text("log", "-1", "--format=%ce", commit) == _COMMITTER["EMAIL"]
