"""Works out which files a record's mention of a path meant, and where they are now."""

import posixpath
import re
from collections import defaultdict
from functools import cached_property

from council.history import History
from council.repo.source_tree import SourceTree
from council.source.kinds import folder_of, name_of

_MODULE = re.compile(r"[a-z_]\w*(?:\.[a-z_]\w*)+")
_IN_EVERY_REPOSITORY = ("readme.md", "index.md", "license", "node.js")


class PathResolver:
    def __init__(self, history: History, tree: SourceTree) -> None:
        self._history = history
        self._present = set(tree.files)
        self._now = tree.paths
        self._meant: dict[tuple[str, str], list[str]] = {}
        self._files_now: dict[str, list[str]] = {}

    def meant_by(self, record: str, mention: str) -> list[str]:
        """The files or folders, present or past, that fit. A bare file name may fit several."""
        if (key := (folder_of(record), mention)) not in self._meant:
            self._meant[key] = self._resolve(*key)
        return self._meant[key]

    def _resolve(self, home: str, mention: str) -> list[str]:
        """The folders that hold the record are not its subject."""
        spellings = [mention]
        if _MODULE.fullmatch(mention):
            folder = mention.replace(".", "/")
            spellings += [f"{folder}.py", folder]
        found = next(filter(None, (self._fitting(home, each) for each in spellings)), [])
        return [path for path in found if not f"{home}/".startswith(f"{path}/")]

    def files_now(self, pattern: str) -> list[str]:
        """Today's files for a file, folder or glob, followed through renames."""
        if pattern not in self._files_now:
            files = self._now.matching(pattern)
            if not files:
                renamed = {
                    self._history.renames.get(x) for x in self._history.paths_matching(pattern)
                }
                files = sorted(self._present.intersection(renamed))
            self._files_now[pattern] = files
        return self._files_now[pattern]

    def _fitting(self, home: str, mention: str) -> list[str]:
        """From the root, then from each folder above the record, then as an ending."""
        ending = posixpath.normpath(mention).lstrip("/")
        named = self._by_name.get(name_of(ending))
        if not named or ending.lower() in _IN_EVERY_REPOSITORY:
            return []
        bases = [folder := home]
        while folder and not mention.startswith("../"):
            bases.append(folder := folder_of(folder))
        if "/" in ending or "." not in ending or ending in self._present:
            for base in reversed(bases):
                if (path := posixpath.normpath(posixpath.join(base, ending))) in named:
                    return [path]
        if "/" not in ending and "." not in ending and not mention.endswith("/"):
            return []  # "/api" is more often a URL than a folder somewhere
        return sorted(path for path in named if f"/{path}".endswith(f"/{ending}"))

    @cached_property
    def _by_name(self) -> dict[str, set[str]]:
        found: dict[str, set[str]] = defaultdict(set)
        for path in self._present.union(self._history.every_path):
            while path and path not in (named := found[name_of(path)]):
                named.add(path)
                path = folder_of(path)
        return found
