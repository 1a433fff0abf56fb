"""Where records are read from: the work tree, or a commit. Neither follows a link."""

import os
import stat
from abc import ABC, abstractmethod
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from council.model.errors import CouncilError
from council.model.text_files import read_limited
from council.repo.files import is_inside
from council.repo.listing import folders_below, work_tree_files
from council.repo.objects import find_files, read_blobs
from council.repo.repository import Repository, to_os_path

MAX_ADR_BYTES = 4_000_000
_SUBMODULE_MODE = "160000"
_LINK = "it is a link, and council follows none"
_TOO_LARGE = f"it is larger than {MAX_ADR_BYTES // 1_000_000} MB"


class Unreadable(CouncilError):
    pass


class Gone(Unreadable):
    """Git lists the file, but it has been deleted or is outside a sparse checkout."""


class Source(ABC):
    """Lists and reads files. `files` may leave out council's own entries, which are not ADRs."""

    files: list[str]

    def has_folder(self, folder: str) -> bool:
        """Whether it holds a file at any depth. The root is the empty string."""
        return not folder or any(path.startswith(f"{folder}/") for path in self.files)

    def prepare(self, paths: Iterable[str]) -> None:  # noqa: B027
        """Lets the source fetch, in one go, the files that are about to be read."""

    @abstractmethod
    def folders_in(self, path: str) -> set[str]:
        """The names of the folders below this one, at any depth."""

    @abstractmethod
    def leads_elsewhere(self, path: str) -> bool:
        """Whether a listed path is really a folder that this repository does not hold."""

    def text(self, path: str) -> str:
        content = self.content(path)
        if len(content) > MAX_ADR_BYTES:
            raise Unreadable(_TOO_LARGE)
        text = content.decode("utf-8-sig", errors="replace")
        if "\0" in text:
            raise Unreadable("it is not UTF-8 text")
        return text.replace("\r\n", "\n").replace("\r", "\n")

    @abstractmethod
    def content(self, path: str) -> bytes: ...


class CommitTree(Source):
    def __init__(self, repo: Repository, commit: str, *pathspecs: str) -> None:
        if not (tree := repo.resolve(commit, "tree")):
            raise CouncilError(f"`{commit}` is not a commit in this repository.")
        self._repo, self._id = repo, tree
        self._tree = find_files(repo, tree, *pathspecs)
        self._blobs: dict[str, bytes] = {}
        self.files = list(self._tree)

    def prepare(self, paths: Iterable[str]) -> None:
        wanted = (self._tree[path].blob for path in paths)
        for blob, content in read_blobs(self._repo, wanted):
            self._blobs[blob] = content[: MAX_ADR_BYTES + 1]

    def folders_in(self, path: str) -> set[str]:
        return {each.rpartition("/")[2] for each in folders_below(self._repo, self._id, path)}

    def leads_elsewhere(self, path: str) -> bool:
        return self._tree[path].mode == _SUBMODULE_MODE

    def content(self, path: str) -> bytes:
        if not (file := self._tree.get(path)):
            raise Gone("it is not in that commit")
        if not file.regular:
            raise Unreadable(_LINK)
        if file.blob not in self._blobs:
            self.prepare([path])
        if file.blob not in self._blobs:
            raise Unreadable("this clone lacks its content")
        return self._blobs[file.blob]


class WorkTree(Source):
    """Tracked files, and untracked ones that are not ignored."""

    def __init__(self, repo: Repository, records: str = "") -> None:
        self._repo = repo
        self._records = records
        self._root = repo.root.resolve()

    @cached_property
    def files(self) -> list[str]:  # type: ignore[override]
        return work_tree_files(self._repo, self._records)

    def folders_in(self, path: str) -> set[str]:
        return {name for _, names, _ in os.walk(self._root / to_os_path(path)) for name in names}

    def leads_elsewhere(self, path: str) -> bool:
        location = self._repo.root / to_os_path(path)
        if not location.is_symlink():
            return location.is_dir()
        return not is_inside(self._repo.root, location)

    def content(self, path: str, limit: int = MAX_ADR_BYTES) -> bytes:
        file = self._root / to_os_path(path)
        try:
            if Path(os.path.realpath(file)) != file or not file.is_relative_to(self._root):
                raise Unreadable(_LINK)
            if not stat.S_ISREG(file.lstat().st_mode):
                raise Unreadable("it is not a file")
            return read_limited(file, limit)
        except (FileNotFoundError, NotADirectoryError):
            raise Gone("it no longer exists") from None
        except OSError as error:
            raise Unreadable(str(error.strerror).lower()) from None
