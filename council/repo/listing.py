"""Asks git which files and folders a repository has, and where it was cloned from."""

from council.repo.repository import (
    Repository,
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
