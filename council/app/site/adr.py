"""Resolves the relative addresses of an existing ADR's images and links."""

import posixpath
from base64 import b64encode
from collections.abc import Container
from contextlib import suppress
from urllib.parse import unquote, urlsplit

from council.adrs.sources import WorkTree
from council.app.workspace import Workspace
from council.model.adr import Adr, adr_id
from council.model.errors import CouncilError
from council.render.html.page_data import page_name
from council.render.urls import RepositoryUrls
from council.repo.listing import would_be_committed

_IMAGE_TYPES = {name: name for name in ("png", "gif", "webp", "avif", "jpeg")} | {
    "jpg": "jpeg",
    "svg": "svg+xml",
}
_MOST_IMAGE_BYTES = 16_000_000  # on one page
_MOST_IMAGES = 200
_MOST_ANCHOR_WORDS = 30


class AdrResources:
    """Serves one ADR. `pages` holds the ids of the decisions that have a page beside its own."""

    def __init__(
        self, workspace: Workspace, adr: Adr, urls: RepositoryUrls, pages: Container[str]
    ) -> None:
        self._workspace, self._adr, self._urls, self._pages = workspace, adr, urls, pages
        self._bytes_left, self._images = _MOST_IMAGE_BYTES, 0

    def image(self, address: str) -> str | None:
        """Returns the image as a data URI, or None if it may not or cannot be embedded."""
        path = self._path(address) or ""
        kind = _IMAGE_TYPES.get(path.rpartition(".")[2].lower())
        self._images += 1
        if not kind or self._images > _MOST_IMAGES:
            return None
        with suppress(OSError, ValueError, CouncilError):
            workspace = self._workspace
            if workspace.screen.ignored(path) or not would_be_committed(workspace.repo, path):
                return None
            content = WorkTree(workspace.repo).content(path, self._bytes_left)
            if 0 < len(content) <= self._bytes_left:
                self._bytes_left -= len(content)
                if kind == "svg+xml":
                    content = workspace.redact(content.decode(errors="replace")).encode()
                return f"data:image/{kind};base64,{b64encode(content).decode()}"
        return None

    def link(self, address: str) -> str | None:
        """Returns the address of the linked ADR's page, or of the linked file on the forge."""
        file, _, section = address.partition("#")
        if not (path := self._path(file) if file else self._adr.path):
            return None
        words = section.split("-")[:_MOST_ANCHOR_WORDS]
        for length in range(len(words), 0, -1):  # `#adr-3-use-x` leads to the record `#adr-3`
            if (record := adr_id(path, "-".join(words[:length]))) in self._pages and section:
                return page_name(record)
        if path not in self._pages:
            return self._urls.file("HEAD", path) if file else None
        return page_name(path) + (f"#adr-{section}" if section else "")

    def _path(self, address: str) -> str | None:
        """The repository path that a relative address names."""
        try:
            parts = urlsplit(address)
        except ValueError:
            return None
        if parts.scheme or parts.netloc or not parts.path:
            return None
        joined = posixpath.join(posixpath.dirname(self._adr.path), unquote(parts.path))
        path = posixpath.normpath(joined.lstrip("/"))
        return None if path.split("/")[0] == ".." else path
