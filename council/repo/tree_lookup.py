"""Finds single paths in many commits, through one git process."""

import re
from collections.abc import Callable
from functools import cache

from council.repo.objects import MissingBlob, ReadBlob
from council.repo.repository import Repository, decode


class TreeLookup:
    """Reads only the folders that lead to a path, and each of them once."""

    def __init__(self, repo: Repository, read_object: ReadBlob, submodules: bool = True) -> None:
        """With `submodules`, one counts as a file. Git does not check what its id names."""
        self._submodules = submodules
        id_bytes = len(repo.empty_tree) // 2  # 20 for SHA-1, and 32 for SHA-256
        self._row = re.compile(rb"(\d+) ([^\0]+)\0(.{%d})" % id_bytes, re.DOTALL)
        self.read_object = read_object
        self._children = cache(self._read_children)

    def has_commit(self, commit: str) -> bool:
        return self.read_object(f"{commit}^{{commit}}") is not None

    def has_folder(self, commit: str, path: str) -> bool:
        return self._find(commit, path, "/") is not None

    def blob(self, commit: str, path: str) -> str | None:
        """Returns the id of the file's content, or None if the commit has no such file."""
        return self._find(commit, path, "")

    def changed(self, commit: str, but: str) -> list[str]:
        """The files that differ from the commit's first parent, outside the folder `but`."""
        found = []
        pending: list[tuple[str | None, str | None, str]]
        pending = [(f"{commit}^^{{tree}}", f"{commit}^{{tree}}", "")]
        for *trees, folder in pending:
            old, new = (self._children(tree) if tree else {} for tree in trees)
            for name in {name for name, _ in old.items() ^ new.items()}:
                if not name.endswith("/"):
                    found.append(folder + name)
                elif folder + name != f"{but}/":
                    pending.append((old.get(name), new.get(name), folder + name))
        return found

    def search(self, wanted: Callable[[str], bool], but: str) -> Callable[[str], dict[str, str]]:
        """Gives a function from a commit to the blobs of its wanted files, by path.

        A folder that several commits share is searched once, and the folder `but` never.
        """

        is_wanted = cache(wanted)

        @cache
        def files_in(tree: str, folder: str = "") -> dict[str, str]:
            found: dict[str, str] = {}
            for name, child in self._read_children(tree).items():
                if name.endswith("/"):
                    found |= {} if folder + name == f"{but}/" else files_in(child, folder + name)
                elif is_wanted(folder + name):
                    found[folder + name] = child
            return found

        return lambda commit: files_in(f"{commit}^{{tree}}")

    def _find(self, commit: str, path: str, suffix: str) -> str | None:
        *parents, name = path.split("/")
        children = self._children(f"{commit}^{{tree}}")
        for parent in parents:
            if f"{parent}/" not in children:
                return None
            children = self._children(children[f"{parent}/"])
        return children.get(name + suffix)

    def _read_children(self, tree: str) -> dict[str, str]:
        """Maps the names in a tree to their ids. A folder's name ends with a slash."""
        if (content := self.read_object(tree)) is None:
            raise MissingBlob(tree)
        return {
            decode(name) + ("/" if int(mode) == 40000 else ""): child.hex()
            for mode, name, child in self._row.findall(content)
            if self._submodules or int(mode) != 160000
        }
