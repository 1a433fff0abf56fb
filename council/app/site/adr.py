"""An existing ADR as HTML, with its images embedded and its links leading somewhere."""

import posixpath
from base64 import b64encode
from collections.abc import Container
from contextlib import suppress
from urllib.parse import unquote, urlsplit

from council.app.log.read import read_adr_text
from council.app.workspace import Workspace
from council.model.adr import Adr
from council.model.errors import CouncilError
from council.render.html.document import document_html
from council.render.html.links import page_name
from council.render.urls import RepositoryUrls
from council.repo.repository import literal, to_os_path

_IMAGE_TYPES = {name: name for name in ("png", "gif", "webp", "avif", "jpeg")} | {
    "jpg": "jpeg",
    "svg": "svg+xml",
}
_MOST_IMAGE_BYTES = 16_000_000  # on one page
_MOST_IMAGES = 200


class AdrDocument:
    """`pages` holds the ids of the decisions that have a page beside this one."""

    def __init__(
        self, workspace: Workspace, adr: Adr, urls: RepositoryUrls, pages: Container[str]
    ) -> None:
        self._workspace, self._adr, self._urls, self._pages = workspace, adr, urls, pages
        self._room, self._images = _MOST_IMAGE_BYTES, 0
        self.files = [adr.path]  # whatever the HTML depends on, present or not
        self.text = read_adr_text(workspace, adr)
        self.html = document_html(adr, self.text, self._image, self._link)

    def _image(self, address: str) -> str | None:
        path = self._path(address) or ""
        kind = _IMAGE_TYPES.get(path.rpartition(".")[2].lower())
        self._images += 1
        if not kind or self._images > _MOST_IMAGES:
            return None
        self.files.append(path)
        with suppress(OSError, ValueError, CouncilError):
            if not self._workspace.screen.ignored(path) and (content := self._read(path)):
                if kind == "svg+xml":
                    content = self._workspace.redact(content.decode(errors="replace")).encode()
                self._room -= len(content)
                return f"data:image/{kind};base64,{b64encode(content).decode()}"
        return None

    def _read(self, path: str) -> bytes | None:
        """Only a file that git would commit, reached through no link."""
        repo = self._workspace.repo
        file = repo.root.resolve() / to_os_path(path)
        if file.resolve() != file or not file.is_file() or file.stat().st_size > self._room:
            return None
        listed = ("-z", "--cached", "--others", "--exclude-standard", "--", literal(path))
        return file.read_bytes() if repo.names("ls-files", *listed) else None

    def _link(self, address: str) -> str | None:
        if not (path := self._path(address)):
            return None
        self.files.append(path)
        if path not in self._pages:
            return self._urls.file("HEAD", path)
        section = address.partition("#")[2]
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
