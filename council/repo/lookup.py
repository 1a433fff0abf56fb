"""Small questions about files: which hold a text, which are in a folder, what a file's id is."""

from collections.abc import Iterable
from datetime import datetime
from typing import NamedTuple

from council.repo.repository import Repository, decode, excluding, literal, to_os_path


class BlamedLine(NamedTuple):
    """The commit that last wrote a line, and where the line was in that commit."""

    sha: str  # all zeros if it is not committed
    path: str
    line: int
    text: str


def files_containing(
    repo: Repository, tree: str, text: str, *pathspecs: str, whole_word: bool = False
) -> list[str]:
    """The paths of the tree's files that hold this literal text."""
    options = ("-z", "-l", "-F", *["-w"] * whole_word)
    found = repo.run("grep", *options, "-e", text, tree, "--", *pathspecs, allow=(1,))
    return [name.removeprefix(f"{tree}:") for name in decode(found).split("\0")[:-1]]


def children_of(repo: Repository, commit: str, folders: Iterable[str]) -> set[str]:
    """The paths of the files and folders directly inside these folders of a commit."""
    pathspecs = {f"{literal(folder)}/" for folder in folders}
    return set(repo.names("ls-tree", "-z", "--name-only", commit, "--", *pathspecs))


def folder_listing(repo: Repository, tree: str, folder: str) -> str:
    """A folder's line in a tree's listing. It is the same wherever the folder's content is."""
    return repo.text("ls-tree", tree, "--", literal(folder))


def blob_content(repo: Repository, blob: str) -> bytes:
    return repo.run("cat-file", "blob", blob)


def paths_changed_by(repo: Repository, commit: str) -> list[str]:
    """The paths that differ between a commit and its first parent."""
    return repo.names("diff-tree", "-r", "-z", "--name-only", f"{commit}^", commit)


def last_commit_outside(repo: Repository, tip: str, folder: str) -> str:
    """The newest commit behind `tip` that changed anything outside the folder, or else empty."""
    return repo.text("rev-list", "-1", tip, "--", excluding(folder), allow=(128,))


def first_written(repo: Repository, path: str) -> datetime | None:
    """When the oldest commit that touched the path was written, or None if there is none."""
    dates = repo.text("log", "--format=%aI", "--", literal(path), allow=(128,))
    return datetime.fromisoformat(dates.split()[-1]) if dates else None


def blame_line(repo: Repository, path: str, line: int) -> BlamedLine:
    options = ("--porcelain", "-w", "--ignore-revs-file=", f"-L{line},{line}")
    blamed = repo.run("-c", "core.quotePath=false", "blame", *options, "--", to_os_path(path))
    first, *_, filename, text = decode(blamed).removesuffix("\n").split("\n")
    sha, number = first.split()[:2]
    return BlamedLine(sha, filename.removeprefix("filename "), int(number), text[1:])
