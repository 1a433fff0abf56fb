"""Finds the repository's files and folders that a record names."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from urllib.parse import unquote

from council.adrs.sources import Source

_MOST_MENTIONS = 500
_TOKEN = re.compile(r"[\w@%+./\\-]+(?:(?<=/)[\[(])?")  # `web/[id]` does not name `web/`
_CODE = re.compile(r"`([^`\n]{1,200})`")
_HOSTED = re.compile(r"/(?:blob|tree)/[^/]+/([^/]+/.+)")
_FILE_NAME = re.compile(r"\w\.[A-Za-z]\w{0,9}$|^\.\w\w|^[A-Z][a-z]+file$")
_PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp")
_IN_EVERY_REPOSITORY = ("readme.md", "index.md", "license", "node.js")


def mentions_in(text: str) -> list[str]:
    spans = [span for span in _CODE.findall(text) if "/" in span]  # may hold spaces or brackets
    found: dict[str, None] = {}
    for token in dict.fromkeys(spans + _TOKEN.findall(text)):
        if len(token) > 300 or (token.isalpha() and not token.endswith("file")):
            continue
        token = token.rstrip(".").replace("\\_", "_").replace("\\", "/")
        if token.startswith("//"):
            token = hosted[1] if (hosted := _HOSTED.search(token)) else ""
        if ("/" in token or _FILE_NAME.search(token)) and not token.lower().endswith(_PICTURES):
            found[unquote(token)] = None
    return list(found)[:_MOST_MENTIONS]


class MentionResolver:
    def __init__(self, source: Source) -> None:
        self._source = source

    def paths(self, record: str, mentions: Iterable[str]) -> set[str]:
        """Resolves mentions to paths, leaving out the folders that hold the record itself."""
        found = (self._resolve(record, mention) for mention in mentions)
        return {path for path in found if path and not record.startswith(f"{path}/")}

    def _resolve(self, record: str, mention: str) -> str | None:
        """Tries the root, then each folder above the record, then a unique end of a path."""
        bases = [folder := posixpath.dirname(record)]
        if not mention.startswith("../"):
            while folder:
                bases.append(folder := posixpath.dirname(folder))
        ending = posixpath.normpath(mention).lstrip("/")
        named = self._by_name.get(posixpath.basename(ending))
        if not named or ending.lower() in _IN_EVERY_REPOSITORY:
            return None
        for base in reversed(bases):
            if (path := posixpath.normpath(posixpath.join(base, ending))) in named:
                return path
        if "/" not in ending and not _FILE_NAME.search(ending):
            return None  # "/api" is more often a URL than a folder somewhere
        matches = [path for path in named if path.endswith(f"/{ending}")]
        return matches[0] if len(matches) == 1 else None

    @cached_property
    def _by_name(self) -> dict[str, set[str]]:
        found = defaultdict(set)
        for path in (*self._source.files, *self._source.folders):
            found[path.rpartition("/")[2]].add(path)
        return found
