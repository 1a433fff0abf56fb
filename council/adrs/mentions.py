"""Finds the repository's files and folders that a record names."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from urllib.parse import unquote

from council.source.kinds import folder_of, name_of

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
    """Finds what a mention may mean, among some files and the folders that hold them."""

    def __init__(self, files: Iterable[str]) -> None:
        self._files = files

    def fitting(self, home: str, mention: str, nearest: bool = True) -> list[str]:
        """The paths that end so. `nearest` first tries the root, then each folder down to `home`,
        which holds the record."""
        ending = posixpath.normpath(mention).lstrip("/")
        named = self._by_name.get(name_of(ending))
        if not named or ending.lower() in _IN_EVERY_REPOSITORY:
            return []
        bases = [folder := home]
        while folder and not mention.startswith("../"):
            bases.append(folder := folder_of(folder))
        for base in reversed(bases) if nearest else ():
            if (path := posixpath.normpath(posixpath.join(base, ending))) in named:
                return [path]
        if "/" not in ending and not (mention.endswith("/") or _FILE_NAME.search(ending)):
            return []  # "/api" is more often a URL than a folder somewhere
        return sorted(path for path in named if f"/{path}".endswith(f"/{ending}"))

    def paths(self, record: str, mentions: Iterable[str]) -> set[str]:
        """Those that only one path fits, without the folders that hold the record itself."""
        found = (self.fitting(folder_of(record), mention) for mention in mentions)
        return {x[0] for x in found if len(x) == 1 and not record.startswith(f"{x[0]}/")}

    @cached_property
    def _by_name(self) -> dict[str, set[str]]:
        found: dict[str, set[str]] = defaultdict(set)
        for path in self._files:
            while path and path not in (named := found[name_of(path)]):
                named.add(path)
                path = folder_of(path)
        return found
