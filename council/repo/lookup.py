"""Small questions about files: which of them hold a text, and which are in a folder."""

from collections.abc import Iterable

from council.repo.repository import Repository, decode, literal


def files_containing(repo: Repository, tree: str, text: str, *pathspecs: str) -> list[str]:
    """The paths of the tree's files that hold this literal text."""
    found = repo.run("grep", "-z", "-l", "-F", "-e", text, tree, "--", *pathspecs, allow=(1,))
    return [name.removeprefix(f"{tree}:") for name in decode(found).split("\0")[:-1]]


def children_of(repo: Repository, commit: str, folders: Iterable[str]) -> set[str]:
    """The paths of the files and folders directly inside these folders of a commit."""
    pathspecs = {f"{literal(folder)}/" for folder in folders}
    return set(repo.names("ls-tree", "-z", "--name-only", commit, "--", *pathspecs))
