"""Measures commits against their first parents."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from council.repo.repository import Repository, decode

_OPTIONS = (
    *("-z", "--no-walk", "--first-parent", "-m", "--no-renames", "--numstat"),
    *("--no-ext-diff", "--no-textconv", "--diff-algorithm=myers", "--format=%H %P"),
)


@dataclass
class CommitSize:
    parent: str = ""  # empty for a root commit
    lines: int = 0  # added and removed
    paths: list[str] = field(default_factory=list)


def commit_sizes(repo: Repository, shas: Sequence[str], excluded: str) -> dict[str, CommitSize]:
    """Each commit's size, not counting the files in the `excluded` folder."""
    sizes = {sha: CommitSize() for sha in shas}
    output = repo.run("log", *_OPTIONS, "--stdin", stdin="\n".join(shas).encode()) if shas else b""
    size = CommitSize()
    for row in decode(output).split("\0")[:-1]:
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
