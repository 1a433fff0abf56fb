"""Finds the commits that changed a text, a line or a set of paths, and measures them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from council.repo.objects import as_input
from council.repo.repository import Repository, decode, literal, to_os_path


@dataclass
class CommitSize:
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
    return _log(repo, commits, pathspecs, "--format=%H", "--no-patch", f"-S{text}").split()


def adding_or_deleting(
    repo: Repository, commits: Sequence[str], pathspecs: Sequence[str]
) -> list[str]:
    """Those of the commits that add or delete one of the files."""
    return _log(repo, commits, pathspecs, "--format=%H", "--no-patch", "--diff-filter=AD").split()


def edited_lines(
    repo: Repository, commits: Sequence[str], pathspecs: Sequence[str]
) -> list[tuple[int, int]]:
    """Each commit's time, and the lines that it added to or removed from existing files."""
    listed = _log(repo, commits, pathspecs, "--format=%x00%ct", "--numstat", "--diff-filter=M")
    edits = []
    for commit in listed.split("\0")[1:]:
        time, *rows = commit.splitlines()
        counts = [field for row in rows for field in row.split("\t")[:2] if field.isdecimal()]
        edits.append((int(time), sum(map(int, counts))))
    return edits


def commit_sizes(repo: Repository, shas: Sequence[str], excluded: str) -> dict[str, CommitSize]:
    """Each commit's size against its first parent, without the files in the `excluded` folder."""
    sizes = {sha: CommitSize() for sha in shas}
    options = ("-z", "--numstat", "--no-ext-diff", "--no-textconv", "--diff-algorithm=myers")
    size = CommitSize()
    for row in _log(repo, shas, (), *options, "--format=%H %P").split("\0")[:-1]:
        if "\t" not in row:
            sha, parent, *_ = [*row.split(), ""]
            size = sizes[sha] = CommitSize(parent)
            continue
        *counts, path = row.lstrip("\n").split("\t", 2)
        if not path.startswith(f"{excluded}/"):
            size.lines += sum(int(each) for each in counts if each.isdigit())
            size.paths.append(path)
    return sizes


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


def all_to_change_text(
    repo: Repository, text: str, commits: Iterable[str], paths: Iterable[str]
) -> list[str]:
    """Like `changing_text`, but a merge, or a rename among the paths, changes nothing."""
    search = ("--no-walk=unsorted", "--format=%H", f"-S{text}", *commits)
    return repo.text("log", *search, "--", *map(literal, paths)).split()


def _log(repo: Repository, commits: Sequence[str], pathspecs: Sequence[str], *options: str) -> str:
    if not commits:
        return ""
    each_alone = ("--no-walk=unsorted", "--first-parent", "-m", "--no-renames", "--stdin")
    return decode(repo.run("log", *each_alone, *options, "--", *pathspecs, stdin=as_input(commits)))
