"""Reads commits, trees and blobs."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from council.repo.repository import Repository, decode


@dataclass(frozen=True)
class Commit:
    sha: str
    date: str
    subject: str
    body: str


@dataclass(frozen=True)
class TreeFile:
    path: str
    mode: str
    blob: str

    @property
    def regular(self) -> bool:
        """Neither a link nor a submodule."""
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


def read_blobs(repo: Repository, blobs: Iterable[str]) -> Iterator[tuple[str, bytes]]:
    """Each blob id with its content. Blobs that this clone lacks are skipped."""
    wanted = list(dict.fromkeys(blobs))
    if not wanted:
        return
    request = "".join(f"{blob}\n" for blob in wanted).encode()
    with repo.stream("cat-file", "--batch", stdin=request) as output:
        for blob in wanted:
            size = decode(output.readline()).rstrip().rpartition(" ")[2]
            if size.isdigit():
                yield blob, output.read(int(size) + 1)[:-1]
