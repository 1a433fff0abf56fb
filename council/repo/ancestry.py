"""Streams a commit's whole ancestry, with the files that each commit touched."""

import re
from collections.abc import Iterable, Iterator
from datetime import datetime
from graphlib import TopologicalSorter
from typing import IO, NamedTuple

from council.model.events import Emit, Transfer, ignore
from council.repo.objects import ReadBlob, as_input, blob_reader
from council.repo.repository import GitError, Repository, decode, excluding

# Replacements can be added and dropped at any time, and what is read here is cached.
_AS_COMMITTED = {"GIT_NO_REPLACE_OBJECTS": "1", "GIT_FLUSH": "0"}
_EVERY_FILE = ("-l400", "--ignore-submodules=none")
_SUBMODULE = "160000"
_PROGRESS_EVERY = 500  # commits
_CHUNK = 1 << 14  # less than a pipe holds, so that git goes on while this much is used


class Edit(NamedTuple):
    status: str  # A, D, M, T, or R with `old_path`
    path: str
    old_path: str | None
    before: str | None  # blob ids
    after: str | None
    submodule: bool  # the ids name commits of another repository


class LoggedCommit(NamedTuple):
    sha: str
    parents: list[str]
    time: int  # when it was committed
    message: str
    edits: list[Edit]  # none for a merge


def read_ancestry(
    repo: Repository,
    tip: str,
    known: Iterable[str],
    excluded: str | None = None,
    emit: Emit = ignore,
) -> Iterator[LoggedCommit]:
    """Parents first, leaving out the ancestors of those `known` commits that still exist, and
    any edit within the `excluded` folder."""
    revisions = as_input([tip, *(f"^{sha}" for sha in known)])
    order = ("--reverse", "--topo-order", "--ignore-missing", "--stdin", "--")
    shas = repo.run("rev-list", *order, stdin=revisions, env=_AS_COMMITTED).decode().split()
    for done, commit in enumerate(_read(repo, shas, excluded, exact_renames=repo.partial), 1):
        yield commit
        if done % _PROGRESS_EVERY == 0:
            emit(Transfer("Reading commits", done, len(shas)))


def commit_behind(repo: Repository, tip: str, count: int) -> str | None:
    """The newest commit that is not among the last `count`. None if history has no more."""
    return repo.text("rev-list", "-1", f"--skip={count}", tip, "--") or None


def commit_before(repo: Repository, tip: str, time: datetime) -> str | None:
    """The newest commit that was made before this time, if there is one."""
    return repo.text("rev-list", "-1", f"--before={time.isoformat()}", tip, "--") or None


def read_damaged_ancestry(
    repo: Repository, tip: str, known: Iterable[str], excluded: str | None = None
) -> Iterator[LoggedCommit]:
    """As much of `read_ancestry` as survives the loss of objects. It ends at a missing commit,
    and a commit whose trees cannot be compared has no edits."""
    with blob_reader(repo) as read_object:
        commits = _surviving(read_object, tip, set(known))
    parents = {sha: commits.keys() & commit.parents for sha, commit in commits.items()}
    pending = [*TopologicalSorter(parents).static_order()][::-1]
    while pending:
        try:
            for commit in _read(repo, pending[::-1], excluded, exact_renames=repo.partial):
                pending.pop()
                yield commit
        except GitError:
            if not pending:
                raise
        if pending:
            sha = pending.pop()
            try:
                (commit,) = _read(repo, [sha], excluded, exact_renames=True)
            except (GitError, ValueError):
                commit = commits[sha]
            yield commit


def _surviving(read_object: ReadBlob, tip: str, known: set[str]) -> dict[str, LoggedCommit]:
    """The commits that can still be reached, without their edits."""
    commits, pending = {}, [tip]
    while pending:
        sha = pending.pop()
        if sha in commits or sha in known or not (content := read_object(sha)):
            continue
        header, _, message = decode(content).partition("\n\n")
        parents = re.findall(r"^parent (\w+)$", header, re.MULTILINE)
        time = re.search(r"^committer .*> (\d+)", header, re.MULTILINE)
        commits[sha] = LoggedCommit(sha, parents, int(time[1]) if time else 0, message, [])
        pending += parents
    return commits


def _read(
    repo: Repository, shas: list[str], excluded: str | None, exact_renames: bool
) -> Iterator[LoggedCommit]:
    """Reads the commits and the files that each touched.

    Finding a file that was both renamed and edited takes its content, which may not be here.
    """
    renames = "-M100%" if exact_renames else "-M"
    # Given a path, `git log` would compare every commit twice, and choose among them.
    edits = ("diff-tree", "--always", "-r", "--root", "--no-abbrev", renames, *_EVERY_FILE)
    arguments = (
        *(("log", "--no-walk=unsorted") if repo.treeless else edits),
        *("--stdin", "-z", "--format=%ct %H %P%x00%B", "--"),
        *([excluding(excluded)] if excluded and not repo.treeless else []),
    )
    if not shas:
        return
    with repo.stream(*arguments, stdin=as_input(shas), env=_AS_COMMITTED) as output:
        commit, fields = None, _fields(output)
        for field in fields:
            if commit and field[:1] in "\n:":
                old_mode, mode, before, after, status = field.split()
                old_path = next(fields) if status[0] == "R" else None
                blobs = (before if status != "A" else None, after if status != "D" else None)
                submodule = _SUBMODULE in (old_mode.lstrip(":"), mode)
                commit.edits.append(Edit(status[0], next(fields), old_path, *blobs, submodule))
                continue
            if commit:
                yield commit
            time, sha, *parents = field.split(" ")
            when = int(time) if time.isdigit() else 0
            commit = LoggedCommit(sha, [*filter(None, parents)], when, next(fields), [])
        if commit:
            yield commit


def read_edited_lines(
    repo: Repository, commits: list[str], most: int, excluded: str
) -> Iterator[tuple[str, list[list[str]]]]:
    """Each commit's added and removed lines, marks included: a list a file, in the order of its
    `edits`, of `most` lines at most."""
    options = ("-p", "-U0", "-M", "--no-ext-diff", "--no-textconv", "--submodule=short")
    each = ("--stdin", "--always", "--format=commit %H")
    arguments = (*each, *options, *_EVERY_FILE, "--", excluding(excluded))
    with repo.stream("diff-tree", *arguments, stdin=as_input(commits), env=_AS_COMMITTED) as output:
        sha, header, in_hunk = "", b"", False
        files: list[list[str]] = []
        for row in output:
            if row.startswith(b"commit "):
                if sha:
                    yield sha, files
                sha, header, files = decode(row[7:]).strip(), b"", []
            elif row.startswith(b"diff --git "):
                if row != header:  # a change of type repeats its header
                    files.append([])
                header, in_hunk = row, False
            elif row.startswith(b"@@"):
                in_hunk = True
            elif in_hunk and row[:1] in b"+-" and len(files[-1]) < most:
                files[-1].append(decode(row).rstrip())
        if sha:
            yield sha, files


def _fields(output: IO[bytes]) -> Iterator[str]:
    pending = bytearray()
    while chunk := output.read(_CHUNK):
        pending += chunk
        if b"\0" in chunk:
            whole, _, pending = pending.rpartition(b"\0")
            yield from decode(bytes(whole)).split("\0")
