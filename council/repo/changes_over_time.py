"""Finds the commits that changed a text, a line or a set of paths, and measures them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from council.model.errors import CouncilError
from council.repo.objects import as_input
from council.repo.repository import GitError, Repository, decode, excluding, literal, to_os_path


class BlamedLine(NamedTuple):
    """The commit that last wrote a line, and where the line was in that commit."""

    sha: str
    path: str
    line: int
    text: str


@dataclass
class CommitSize:
    time: int = 0  # when it was committed
    parent: str = ""  # empty for a root commit
    lines: int = 0  # added and removed
    paths: list[str] = field(default_factory=list)


def main_line(repo: Repository, tip: str, pathspecs: Sequence[str], most: int) -> list[str]:
    """The newest commits of the first-parent line that touch the paths, oldest first."""
    options = ("--first-parent", "--reverse", f"--max-count={most}")
    return repo.text("rev-list", *options, tip, "--", *pathspecs).split()


def changing_text(
    repo: Repository, commits: Sequence[str], pathspecs: Sequence[str], text: str
) -> list[str]:
    """Those of the commits that add the text to one of the files, or remove it."""
    return _log(repo, commits, pathspecs, "--format=%H", "--no-patch", "-M", f"-S{text}").split()


def adding_or_deleting(
    repo: Repository, commits: Sequence[str], pathspecs: Sequence[str]
) -> list[str]:
    """Those of the commits that add or delete one of the files."""
    return _log(repo, commits, pathspecs, "--format=%H", "--no-patch", "--diff-filter=AD").split()


def commit_sizes(
    repo: Repository, shas: Sequence[str], pathspecs: Sequence[str], *filters: str
) -> dict[str, CommitSize]:
    """Each commit's size against its first parent, counting only the files of the pathspecs."""
    sizes = {sha: CommitSize() for sha in shas}
    options = ("-z", "--numstat", "--no-ext-diff", "--no-textconv", "--diff-algorithm=myers")
    listed = _log(repo, shas, pathspecs, *options, *filters, "--format=%H %ct %P")
    size = CommitSize()
    for row in listed.split("\0")[:-1]:
        if "\t" in row:
            *counts, path = row.lstrip("\n").split("\t", 2)
            size.lines += sum(int(each) for each in counts if each.isdigit())
            size.paths.append(path)
        else:
            sha, time, parent, *_ = row.split(" ")
            size = sizes[sha] = CommitSize(int(time or 0), parent)
    return sizes


def edited_lines(
    repo: Repository, commits: Sequence[str], pathspecs: Sequence[str]
) -> list[tuple[int, int]]:
    """Each commit's time, and the lines that it added to or removed from existing files."""
    sizes = commit_sizes(repo, commits, pathspecs, "--diff-filter=M")
    return [(each.time, each.lines) for each in sizes.values() if each.paths]


def merged_commits(repo: Repository, merge: str) -> list[str]:
    """A merge and the commits that it brought in."""
    return repo.text("rev-list", f"{merge}^..{merge}", allow=(128,)).split()


def line_history(repo: Repository, tip: str, path: str, line: int) -> list[str]:
    """The commits that edited a line of the tip's file, newest first."""
    options = ("--format=%x00%H", "--no-patch", f"-L{line},{line}:{to_os_path(path)}")
    return [each.split()[0] for each in repo.text("log", *options, tip).split("\0")[1:]]


def files_changing_text(repo: Repository, tip: str, paths: Sequence[str], text: str) -> list[str]:
    """The commits that added the text to one of the files or removed it, newest first."""
    return repo.text("log", "--format=%H", f"-S{text}", tip, "--", *map(literal, paths)).split()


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


def blame_line(repo: Repository, path: str, line: int) -> BlamedLine | None:
    """None if the line is not committed, or if git cannot read the history behind it."""
    options = ("--porcelain", "-w", "--ignore-revs-file=", f"-L{line},{line}")
    try:
        blamed = repo.run("blame", *options, "--", to_os_path(path))
    except GitError as error:
        if "has only" in error.stderr:
            raise CouncilError(f"{path} has no line {line}.") from None
        if "no such path" not in error.stderr and (repo.root / to_os_path(path)).is_file():
            repo.damage_seen = bool(repo.head())
        return None
    first, *_, filename, text = decode(blamed).removesuffix("\n").split("\n")
    sha, number = first.split()[:2]
    found = BlamedLine(sha, filename.removeprefix("filename "), int(number), text[1:])
    return found if sha.strip("0") else None


def _log(repo: Repository, commits: Sequence[str], pathspecs: Sequence[str], *options: str) -> str:
    if not commits:
        return ""
    each_alone = ("--no-walk=unsorted", "--first-parent", "-m", "--no-renames", "--stdin")
    return decode(repo.run("log", *each_alone, *options, "--", *pathspecs, stdin=as_input(commits)))
