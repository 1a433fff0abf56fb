"""Asks git which files a repository has, which hold a text, and where it was cloned from."""

import re
from collections import defaultdict
from collections.abc import Iterable

from council.repo.repository import (
    Repository,
    decode,
    literal,
    skipping_default_records,
    skipping_entries,
    to_os_path,
)

_NOT_IGNORED = ("ls-files", "-z", "--cached", "--others", "--exclude-standard")


def work_tree_files(repo: Repository, records: str) -> list[str]:
    """Lists tracked files and untracked ones that are not ignored, without council's entries."""
    options = (*skipping_entries(records), "--", *skipping_default_records(records))
    listed = repo.names(*_NOT_IGNORED, *options)
    return list(dict.fromkeys(listed))  # a conflicted file is listed once for each side


def would_be_committed(repo: Repository, path: str) -> bool:
    """Tells whether a file is tracked, or is untracked and not ignored."""
    return bool(repo.names(*_NOT_IGNORED, "--", literal(path)))


def folders_below(repo: Repository, tree: str, path: str) -> list[str]:
    """Lists the folders at any depth below `path` in a tree, and those that lead to it."""
    return repo.names("ls-tree", "-r", "-d", "-z", "--name-only", tree, "--", literal(path))


def origin_url(repo: Repository) -> str:
    """Returns the address of the remote `origin`, or an empty string."""
    return repo.text("config", "--get", "remote.origin.url", allow=(1,))


def is_ignored(repo: Repository, path: str) -> bool:
    """Whether git's ignore rules cover this path, tracked or not."""
    return bool(repo.text("check-ignore", "--no-index", "--", to_os_path(f"./{path}"), allow=(1,)))


def files_containing(
    repo: Repository, tree: str, text: str, *pathspecs: str, whole_word: bool = False
) -> list[str]:
    """The paths of the tree's files that hold this literal text."""
    options = ("-z", "-l", "-F", *["-w"] * whole_word)
    found = repo.run("grep", *options, "-e", text, tree, "--", *pathspecs, allow=(1,))
    return [name.removeprefix(f"{tree}:") for name in decode(found).split("\0")[:-1]]


def checked_out_files_naming(
    repo: Repository, names: Iterable[str], *pathspecs: str
) -> dict[str, set[str]]:
    """The tracked files on disk that hold each word. That is far quicker than searching a tree."""
    found: dict[str, set[str]] = defaultdict(set)
    if patterns := [word for name in names for word in ("-e", name)]:
        options = ("-a", "-o", "-z", "-w", "-F", "--no-line-number", "--no-column")
        rows = decode(repo.run("grep", *options, *patterns, "--", *pathspecs, allow=(1,)))
        for path, name in re.findall(r"([^\0]+)\0(.*)\n", rows):
            found[name].add(path)
    return found


def children_of(repo: Repository, commit: str, folders: Iterable[str]) -> set[str]:
    """The paths of the files and folders directly inside these folders of a commit."""
    pathspecs = {f"{literal(folder)}/" for folder in folders}
    return set(repo.names("ls-tree", "-z", "--name-only", commit, "--", *pathspecs))


def folder_listing(repo: Repository, tree: str, folder: str) -> str:
    """A folder's line in a tree's listing. It is the same wherever the folder's content is."""
    return repo.text("ls-tree", tree, "--", literal(folder))
