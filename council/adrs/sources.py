"""Where records are read from: the work tree, or a commit. Neither follows a link."""

import os
import re
import stat
import time
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from council.model.errors import CouncilError
from council.model.text_files import read_limited
from council.repo.files import file_stamp, is_inside
from council.repo.objects import find_files, read_blobs
from council.repo.repository import (
    Repository,
    literal,
    skipping_default_records,
    skipping_entries,
    to_os_path,
)

MAX_ADR_BYTES = 4_000_000
_WATCHED_FOLDERS = 600  # of those with no bearing on records: the shallowest
_DOCUMENTATION = r"(?i)docs?|documentation|architecture|design|adrs?|decisions"
_SETTLED_NS = 20_000_000
_SETTLED_IN_WHOLE_SECONDS_NS = 2_000_000_000
_UNSETTLED = "unsettled"
_INDEX = "/index"  # no path in the work tree starts with a slash
_EXCLUDES = "/exclude"
_SUBMODULE_MODE = "160000"
_LINK = "it is a link, and council follows none"
_TOO_LARGE = f"it is larger than {MAX_ADR_BYTES // 1_000_000} MB"


class Unreadable(CouncilError):
    pass


class Gone(Unreadable):
    """Git lists the file, but it has been deleted or is outside a sparse checkout."""


class Source(ABC):
    """Its `files` may leave out council's own entries, which are many and are never ADRs."""

    files: list[str]

    @cached_property
    def folders(self) -> set[str]:
        """Every folder that holds a file at any depth; the root is the empty string."""
        found = {""}
        for folder in {path.rpartition("/")[0] for path in self.files}:
            while folder not in found:
                found.add(folder)
                folder = folder.rpartition("/")[0]
        return found

    def stamp(self, path: str) -> str:
        """Changes when the file does; empty if that cannot be promised."""
        return ""

    def prepare(self, paths: Iterable[str]) -> None:  # noqa: B027
        """Announces the files about to be read."""

    @abstractmethod
    def folders_in(self, path: str) -> set[str]:
        """The names of the folders below this one, at any depth."""

    @abstractmethod
    def leads_elsewhere(self, path: str) -> bool:
        """Whether a listed path is really a folder that this repository does not hold."""

    def text(self, path: str) -> str:
        content = self._bytes(path)
        if len(content) > MAX_ADR_BYTES:
            raise Unreadable(_TOO_LARGE)
        text = content.decode("utf-8-sig", errors="replace")
        if "\0" in text:
            raise Unreadable("it is not UTF-8 text")
        return text.replace("\r\n", "\n").replace("\r", "\n")

    @abstractmethod
    def _bytes(self, path: str) -> bytes: ...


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
        options = ("-r", "-d", "-z", "--name-only", self._id, "--", literal(path))
        return {each.rpartition("/")[2] for each in self._repo.names("ls-tree", *options)}

    def leads_elsewhere(self, path: str) -> bool:
        return self._tree[path].mode == _SUBMODULE_MODE

    def _bytes(self, path: str) -> bytes:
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
        self._started = time.time_ns()
        self._consulted: set[str] = set()
        self._real_folders: set[str] = {""}

    @cached_property
    def files(self) -> list[str]:  # type: ignore[override]
        options = ("--cached", "--others", "--exclude-standard", *skipping_entries(self._records))
        listed = self._repo.names(
            "ls-files", "-z", *options, "--", *skipping_default_records(self._records)
        )
        return list(dict.fromkeys(listed))  # a conflicted file is listed once for each side

    def stamp(self, path: str) -> str:
        self._consulted.add(path)
        stamp = stamps_of(self._repo, [path])[path]
        return stamp if self._settled(stamp) else ""

    def folders_in(self, path: str) -> set[str]:
        self._consulted.add(path)
        return {
            name for _, names, _ in os.walk(self._repo.root / to_os_path(path)) for name in names
        }

    def leads_elsewhere(self, path: str) -> bool:
        location = self._repo.root / to_os_path(path)
        if not location.is_symlink():
            self._consulted.add(path)
            return location.is_dir()
        return not is_inside(self._repo.root, location)

    def watch(self, homes: Iterable[str]) -> dict[str, str]:
        """Stamps of everything whose change could change what was found.

        Asking git for untracked files walks the whole tree, which is too slow for every command.
        A new file changes its folder's stamp instead, and `git add` changes the index's.
        """
        shallowest = sorted(self.folders, key=lambda each: (each.count("/"), each))
        documentation = re.compile(_DOCUMENTATION)
        likely = {each for each in self.folders if documentation.fullmatch(each.rpartition("/")[2])}
        watched = {"", *likely, *homes}
        watched |= {child for folder in watched for child in self._unlisted(folder)}
        watched |= {*shallowest[:_WATCHED_FOLDERS], *self._consulted, _INDEX, _EXCLUDES}
        watched |= {
            path
            for path in self.files
            if path.endswith(".gitignore") and path.rpartition("/")[0] in watched
        }
        stamps = stamps_of(self._repo, watched)
        return {path: each if self._settled(each) else _UNSETTLED for path, each in stamps.items()}

    def _unlisted(self, folder: str, depth: int = 3) -> Iterator[str]:
        """Folders that git does not list because they are still empty."""
        with suppress(OSError), os.scandir(self._repo.root / to_os_path(folder)) as children:
            for child in children:
                path = f"{folder}/{child.name}".lstrip("/")
                if path in self.folders or not child.is_dir(follow_symlinks=False):
                    continue
                if depth and (folder or re.fullmatch(_DOCUMENTATION, path)) and path.isprintable():
                    yield path
                    yield from self._unlisted(path, depth - 1)

    def _settled(self, stamp: str) -> bool:
        """A file written just now could change again within one tick of the file system's clock."""
        modified = int(stamp.partition(":")[0])
        tick = _SETTLED_NS if modified % 1_000_000_000 else _SETTLED_IN_WHOLE_SECONDS_NS
        return not self._started - tick < modified < time.time_ns() + tick

    def _bytes(self, path: str) -> bytes:
        self._consulted.add(path)
        file = self._repo.root / to_os_path(path)
        try:
            mode = file.lstat().st_mode
            if stat.S_ISLNK(mode) or not self._really_inside(path.rpartition("/")[0]):
                raise Unreadable(_LINK)
            if not stat.S_ISREG(mode):
                raise Unreadable("it is not a file")
            return read_limited(file, MAX_ADR_BYTES)
        except (FileNotFoundError, NotADirectoryError):
            raise Gone("it no longer exists") from None
        except OSError as error:
            raise Unreadable(str(error.strerror).lower()) from None

    def _really_inside(self, folder: str) -> bool:
        if folder not in self._real_folders:
            root, relative = self._repo.root.resolve(), Path(to_os_path(folder))
            if relative.is_absolute() or Path(os.path.realpath(root / relative)) != root / relative:
                return False
            self._real_folders.add(folder)
        return True


def stamps_of(repo: Repository, paths: Iterable[str]) -> dict[str, str]:
    root = f"{repo.root}/"
    special = {_INDEX: repo.git_dir / "index", _EXCLUDES: repo.common_dir / "info" / "exclude"}
    stamps = {}
    for path in paths:
        try:
            status = os.lstat(
                special.get(path) or root + (to_os_path(path) if "\\" in path else path)
            )
            stamps[path] = file_stamp(status)
        except (OSError, ValueError):
            stamps[path] = "0"
    return stamps
