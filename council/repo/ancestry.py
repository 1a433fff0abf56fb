"""Streams a commit's whole ancestry, with the files that each commit touched."""

from collections.abc import Iterable, Iterator
from typing import IO, NamedTuple

from council.repo.repository import Repository, decode, excluding

# Replacements can be added and dropped at any time, and what is read here is cached.
_AS_COMMITTED = {"GIT_NO_REPLACE_OBJECTS": "1", "GIT_FLUSH": "0"}
_EVERY_FILE = ("-l400", "--ignore-submodules=none")
_CHUNK = 1 << 14  # less than a pipe holds, so that git goes on while this much is used


class Edit(NamedTuple):
    status: str  # A, D, M, T, or R with `old_path`
    path: str
    old_path: str | None
    before: str | None  # blob ids
    after: str | None


class LoggedCommit(NamedTuple):
    sha: str
    parents: list[str]
    time: int  # when it was committed
    message: str
    edits: list[Edit]  # none for a merge


def read_ancestry(
    repo: Repository, tip: str, known: Iterable[str], excluded: str | None = None
) -> Iterator[LoggedCommit]:
    """Parents first, leaving out the ancestors of those `known` commits that still exist, and
    any edit within the `excluded` folder."""
    revisions = "".join([f"{tip}\n", *(f"^{sha}\n" for sha in known)]).encode()
    order = ("--reverse", "--topo-order", "--ignore-missing", "--stdin", "--")
    commits = repo.run("rev-list", *order, stdin=revisions, env=_AS_COMMITTED)
    # Telling a rename from an addition takes both files, which a partial clone would fetch.
    renames = "-M100%" if repo.partial else "-M"
    # Given a path, `git log` would compare every commit twice, and choose among them.
    edits = ("diff-tree", "--always", "-r", "--root", "--no-abbrev", renames, *_EVERY_FILE)
    arguments = (
        *(("log", "--no-walk=unsorted") if repo.treeless else edits),
        *("--stdin", "-z", "--format=%ct %H %P%x00%B", "--"),
        *([excluding(excluded)] if excluded and not repo.treeless else []),
    )
    if not commits:
        return
    with repo.stream(*arguments, stdin=commits, env=_AS_COMMITTED) as output:
        commit, fields = None, _fields(output)
        for field in fields:
            if commit and field[:1] in "\n:":
                _, _, before, after, status = field.split()
                old_path = next(fields) if status[0] == "R" else None
                blobs = (before if status != "A" else None, after if status != "D" else None)
                commit.edits.append(Edit(status[0], next(fields), old_path, *blobs))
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
    request = "".join(f"{sha}\n" for sha in commits).encode()
    with repo.stream("diff-tree", *arguments, stdin=request, env=_AS_COMMITTED) as output:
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
