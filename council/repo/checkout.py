"""Snapshots of the work tree and the index, and attributes. The user's index is only read."""

import os
import shutil
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from council.model.errors import CouncilError
from council.repo.objects import TreeFile
from council.repo.repository import (
    GitError,
    Repository,
    decode,
    skipping_default_records,
    to_os_path,
)
from council.repo.trees import Placed, overlay

_STATUS = (
    *("status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames"),
    *("--untracked-files=no", "--ignore-submodules=dirty", "--"),
)


class Checkout(NamedTuple):
    head: str | None  # None before the first commit
    branch: str | None  # None on a detached HEAD
    tree: str  # the tracked files as they are on disk


def read_checkout(repo: Repository, records: str) -> Checkout:
    """Makes a tree of the work tree, by laying the edited files over the tree of HEAD."""
    headers: dict[str, str] = {}
    files: dict[str, Placed | None] = {}
    edited: dict[str, Placed] = {}
    for row in repo.names(*_STATUS, *skipping_default_records(records)):
        if row.startswith("#"):
            _, name, headers[name] = row.split(" ", 2)
            continue
        if row.startswith("u"):  # in conflict; our side stands in for the staged one
            _, state, _, _, staged_mode, _, mode, _, blob, _, path = row.split(" ", 10)
        else:
            _, state, _, _, staged_mode, mode, _, blob, path = row.split(" ", 8)
        if state[1] == ".":
            files[path] = (staged_mode, blob) if int(staged_mode) else None
        elif int(mode):
            edited[path] = mode, blob
        else:
            files[path] = None
    head = headers["branch.oid"] if headers["branch.oid"] != "(initial)" else None
    branch = headers["branch.head"] if headers["branch.head"] != "(detached)" else None
    if files or edited:
        files |= dict.fromkeys(edited) | _hashed(repo, edited)
        return Checkout(head, branch, overlay(repo, head, files))
    return Checkout(head, branch, repo.tree_of(head))


def staged_tree(repo: Repository) -> str:
    """Makes a tree of the index. Under a hook, that is the one that `GIT_INDEX_FILE` names."""
    index = repo.root / os.environ.get("GIT_INDEX_FILE", repo.git_dir / "index")
    if not index.exists():
        return repo.empty_tree
    with _scratch_index(repo, {}) as env:
        shutil.copy2(index, env["GIT_INDEX_FILE"])
        try:
            return repo.run("write-tree", env=env).decode().strip()
        except GitError as error:
            if "unmerged" not in error.stderr:
                raise
            remedy = "Resolve them and `git add` the files."
            raise CouncilError("The index has unresolved conflicts.", remedy) from None


def read_attributes(
    repo: Repository, rules: Iterable[TreeFile], paths: Iterable[str], names: Iterable[str]
) -> dict[str, dict[str, str]]:
    """Each path's values ("set", "unset" or a word), going by the `.gitattributes` files given."""
    request = "".join(f"{to_os_path(path)}\0" for path in paths)
    with _scratch_index(repo, {file.path: (file.mode, file.blob) for file in rules}) as env:
        check = ("check-attr", "--cached", "-z", "--stdin", *names)
        fields = decode(repo.run(*check, stdin=os.fsencode(request), env=env)).split("\0")
    found: dict[str, dict[str, str]] = defaultdict(dict)
    for path, name, value in zip(fields[::3], fields[1::3], fields[2::3], strict=False):
        if value != "unspecified":
            found[path][name] = value
    return found


@contextmanager
def _scratch_index(repo: Repository, files: Mapping[str, Placed]) -> Iterator[dict[str, str]]:
    """The environment in which git uses an index of only these files."""
    with tempfile.TemporaryDirectory() as scratch:
        env = {"GIT_INDEX_FILE": str(Path(scratch, "index"))}
        if files:
            rows = "".join(
                f"{' '.join(file)}\t{to_os_path(path)}\0" for path, file in files.items()
            )
            add = ("update-index", "--no-split-index", "-z", "--index-info")
            repo.run(*add, stdin=os.fsencode(rows), env=env)
        yield env


def _hashed(repo: Repository, staged: dict[str, Placed]) -> dict[str, Placed]:
    """The files as `git add` would store them, which depends on what is staged: a file that was
    committed with CRLF keeps it, and one keeps its mode where the file system has none."""
    if not staged:
        return {}
    known = {path: file for path, file in staged.items() if file[1].strip("0")}
    if (repo.git_dir / "info" / "sparse-checkout").exists():
        # Git finds the attributes that are not on disk in the index, and they may name a cipher.
        known |= _indexed(repo, {}, ":(glob)**/.gitattributes")
    with _scratch_index(repo, known) as env:
        paths = os.fsencode("".join(f"{to_os_path(path)}\0" for path in staged))
        update = ("update-index", "--no-split-index", "-z", "--add", "--remove", "--stdin")
        repo.run(*update, stdin=paths, env=env, as_user=True)
        return {path: file for path, file in _indexed(repo, env).items() if path in staged}


def _indexed(repo: Repository, env: dict[str, str], *pathspecs: str) -> dict[str, Placed]:
    rows = decode(repo.run("ls-files", "-z", "--stage", "--", *pathspecs, env=env))
    listed = (row.split("\t", 1) for row in rows.split("\0")[:-1])
    return {path: (details[:6], details.split()[1]) for details, path in listed}
