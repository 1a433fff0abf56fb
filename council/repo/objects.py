"""Reads commits, trees and blobs."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from typing import IO, NamedTuple

from council.repo.repository import GitError, Repository, decode, to_os_path

ReadBlob = Callable[[str], bytes | None]


class MissingBlob(GitError):
    def __init__(self, blob: str) -> None:
        super().__init__("cat-file", f"{blob} is missing from this clone. Run `git fsck`.")


class Commit(NamedTuple):
    sha: str
    date: str
    subject: str
    body: str


class TreeFile(NamedTuple):
    path: str
    mode: str
    blob: str

    @property
    def regular(self) -> bool:
        """Whether it is a plain file, rather than a link or a submodule."""
        return self.mode.startswith("100")


def read_commits(repo: Repository, *arguments: str) -> list[Commit]:
    """The commits that `git log` selects with these arguments."""
    fields = repo.names("log", "-z", "--format=%H%x00%as%x00%s%x00%b", *arguments)
    return [Commit(*fields[start : start + 4]) for start in range(0, len(fields), 4)]


def list_tree(repo: Repository, tree: str, *pathspecs: str) -> dict[str, TreeFile]:
    files = {}
    for row in repo.names("ls-tree", "-r", "-z", tree, "--", *pathspecs):
        details, _, path = row.partition("\t")
        mode, _, blob = details.split()
        files[path] = TreeFile(path, mode, blob)
    return files


def find_files(
    repo: Repository, tree: str, *pathspecs: str, unlike: str | None = None
) -> Mapping[str, TreeFile]:
    """Like `list_tree`, but the pathspecs may be globs and exclusions. `unlike` leaves out the
    files that another tree has too, which is quick when the two are close.

    The last few answers are kept, so name each tree by an id and not by a ref.
    """
    files: Mapping[str, TreeFile] = repo.cached(_new_in, tree, unlike or repo.empty_tree, pathspecs)
    return files


def _new_in(
    repo: Repository, tree: str, other: str, pathspecs: tuple[str, ...]
) -> Mapping[str, TreeFile]:
    options = ("-r", "-z", "--ignore-submodules=none", "--diff-filter=d")
    fields = repo.names("diff-tree", *options, other, tree, "--", *pathspecs)
    return {
        path: TreeFile(path, details[8:14], details.split()[3])
        for details, path in zip(fields[::2], fields[1::2], strict=True)
    }


def read_blob(repo: Repository, blob: str) -> bytes:
    return repo.run("cat-file", "blob", blob)


def read_blobs(repo: Repository, blobs: Iterable[str]) -> Iterator[tuple[str, bytes]]:
    """Each blob id with its content. Blobs that this clone lacks are skipped."""
    wanted = list(dict.fromkeys(blobs))
    for blob, content in zip(wanted, read_blob_sequence(repo, wanted), strict=True):
        if content is not None:
            yield blob, content


def paths_by_blob(files: Iterable[TreeFile]) -> dict[str, list[str]]:
    """Where each blob is. Links and submodules are left out."""
    paths: dict[str, list[str]] = {}
    for file in files:
        if file.regular:
            paths.setdefault(file.blob, []).append(file.path)
    return paths


def read_files(repo: Repository, files: Iterable[TreeFile]) -> Iterator[tuple[str, bytes]]:
    """Each path with its content. Links, submodules and blobs that are missing are skipped."""
    paths = paths_by_blob(files)
    return ((path, content) for blob, content in read_blobs(repo, paths) for path in paths[blob])


def read_blob_sequence(repo: Repository, blobs: list[str]) -> Iterator[bytes | None]:
    """The content of each blob in turn, or None for one that this clone lacks."""
    if blobs:
        with repo.stream("cat-file", "--batch", "--buffer", stdin=as_input(blobs)) as output:
            for _ in blobs:
                yield _next_blob(output)


def blob_start(repo: Repository, blob: str) -> bytes:
    """The first bytes, which tell a file's type, however large it is."""
    with repo.stream("cat-file", "blob", blob) as output:
        return output.read(16)


def blob_sizes(repo: Repository, blobs: Iterable[str]) -> dict[str, int]:
    if not (request := as_input(blobs)):
        return {}
    output = repo.run("cat-file", "--batch-check", "--buffer", stdin=request)
    rows = (row.split() for row in decode(output).splitlines())
    return {row[0]: int(row[-1]) for row in rows if row[-1].isdigit()}


def absent_blobs(repo: Repository, tree: str) -> set[str]:
    """The blobs of a tree that a partial clone would have to fetch, one request each."""
    if not repo.partial:
        return set()
    rows = repo.text("rev-list", "--objects", "--missing=print", tree).splitlines()
    return {row[1:] for row in rows if row.startswith("?")}


def objects_within(repo: Repository, tree: str, most_bytes: int) -> set[str]:
    """A tree's objects, but for larger blobs. Those that a partial clone lacks are not fetched."""
    limit = f"--filter=blob:limit={most_bytes + 1}"
    options = ("--objects", "--no-object-names", "--missing=allow-any", limit)
    return set(repo.text("rev-list", *options, tree).split())


def worktree_blob(repo: Repository, path: str) -> str:
    """The id that a file of the work tree would have if it were added. Nothing is stored."""
    return repo.text("hash-object", "--", to_os_path(path))


@contextmanager
def blob_reader(repo: Repository) -> Iterator[ReadBlob]:
    """One git process for many reads, started at the first. An unreadable object gives None."""
    with ExitStack() as running:

        @cache
        def pipes() -> tuple[IO[bytes], IO[bytes]]:
            return running.enter_context(repo.interactive("cat-file", "--batch"))

        def read(blob: str) -> bytes | None:
            requests, output = pipes()
            with suppress(BrokenPipeError, EOFError):
                os.write(requests.fileno(), as_input([blob]))
                return _next_blob(output)
            running.close()  # git exits on a corrupt object, and on one that it cannot fetch
            pipes.cache_clear()
            return None

        yield read


def as_input(ids: Iterable[str]) -> bytes:
    """One to a line, as git reads them from standard input."""
    return "".join(f"{each}\n" for each in ids).encode()


def _next_blob(output: IO[bytes]) -> bytes | None:
    if not (header := output.readline()):
        raise EOFError
    size = header.rstrip().rpartition(b" ")[2]
    if not size.isdigit():
        return None
    content = output.read(int(size) + 1)
    if len(content) <= int(size):
        raise EOFError
    return content[:-1]
