"""Works out which files a record's mention of a path meant, and where they are now."""

import posixpath
import re
from functools import cached_property

from council.adrs.mentions import MentionResolver
from council.history import History
from council.repo.source_tree import SourceTree
from council.source.kinds import folder_of

_MODULE = re.compile(r"[a-z_]\w*(?:\.[a-z_]\w*)+")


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
        """A bare file name means every file so named, unless the root has one."""
        ending = posixpath.normpath(mention).lstrip("/")
        nearest = "/" in ending or "." not in ending or ending in self._present
        return self._mentions.fitting(home, mention, nearest)

    @cached_property
    def _mentions(self) -> MentionResolver:
        return MentionResolver(self._present.union(self._history.every_path))
