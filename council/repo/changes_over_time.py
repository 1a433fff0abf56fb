"""Finds the commits that changed a text, a line, a set of paths or a number of lines."""

from collections.abc import Sequence

from council.repo.repository import Repository, decode, literal, to_os_path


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


def line_history(repo: Repository, tip: str, path: str, line: int) -> list[str]:
    """The commits that edited a line of the tip's file, newest first."""
    options = ("--format=%x00%H", "--no-patch", f"-L{line},{line}:{to_os_path(path)}")
    return [each.split()[0] for each in repo.text("log", *options, tip).split("\0")[1:]]


def files_changing_text(repo: Repository, tip: str, paths: Sequence[str], text: str) -> list[str]:
    """The commits that added the text to one of the files or removed it, newest first."""
    return repo.text("log", "--format=%H", f"-S{text}", tip, "--", *map(literal, paths)).split()


def _log(repo: Repository, commits: Sequence[str], pathspecs: Sequence[str], *options: str) -> str:
    if not commits:
        return ""
    each_alone = ("--no-walk=unsorted", "--first-parent", "-m", "--no-renames", "--stdin")
    request = "".join(f"{sha}\n" for sha in commits).encode()
    return decode(repo.run("log", *each_alone, *options, "--", *pathspecs, stdin=request))
