"""The site's folder, and what is known to be current in it."""

import os
from collections.abc import Iterable
from pathlib import Path

from council.app.site import output
from council.model.base import digest
from council.model.errors import CouncilError
from council.repo import memo
from council.repo.files import file_stamp
from council.repo.repository import Repository

_SUBFOLDERS = ("assets", "decisions", "search")


class SiteFolder:
    """A file is current while its stamp, which sums up its sources, and the file are unchanged."""

    def __init__(self, repo: Repository, chosen: Path | None) -> None:
        """By default it is under the git directory, which is council's and is never committed."""
        self.path = path = chosen or repo.worktree_cache / "site"
        self._shared = chosen is not None
        self.written = 0
        self._repo = repo
        self._memo = f"site-{digest(str(path))[:12]}"
        known = memo.recall(repo, self._memo)
        self._built: dict[str, str] = known.get("built", {})
        self.sources: dict[str, list[str]] = known.get("sources", {})  # files that an ADR names
        self._present = dict(self._survey())

    def is_current(self, name: str, stamp: str) -> bool:
        return self._built.get(name) == f"{stamp} {self._present.get(name)}"

    def is_intact(self, name: str) -> bool:
        return self._built.get(name, "").partition(" ")[2] == self._present.get(name)

    def claim(self, names: Iterable[str]) -> None:
        """Fails, with nothing written, if any of these is someone else's file."""
        doubtful = (name for name in names if name in self._present and not self.is_intact(name))
        if self._shared:
            output.refuse_foreign(self.path / name for name in doubtful)
        for name in _SUBFOLDERS:
            (self.path / name).mkdir(parents=True, exist_ok=True)

    def write(self, name: str, text: str) -> None:
        output.write(self.path / name, text, "site")

    def note(self, name: str, stamp: str) -> None:
        self._built[name] = f"{stamp} {file_stamp(os.lstat(f'{self.path}/{name}'))}"
        self.written += 1

    def finish(self, wanted: set[str]) -> None:
        """Removes the site's own files that no longer belong to it."""
        for name in self._present.keys() - wanted:
            found = name.endswith((".html", ".js", ".css")) and output.sealed(self.path / name)
            if found and found[0] == "site":
                (self.path / name).unlink(missing_ok=True)
        if self.written:
            built = {name: self._built[name] for name in wanted}
            sources = {name: files for name, files in self.sources.items() if name in wanted}
            memo.remember(self._repo, self._memo, {"built": built, "sources": sources})

    def _survey(self) -> Iterable[tuple[str, str]]:
        for name in ("", *_SUBFOLDERS):
            folder = self.path / name
            if (name and folder.is_symlink()) or (folder.exists() and not folder.is_dir()):
                problem = f"{folder} is {'a link' if folder.is_symlink() else 'a file'}."
                raise CouncilError(problem, "For the whole log, --output names a folder.")
            if folder.exists():
                with os.scandir(folder) as files:
                    for file in files:
                        path = f"{name}/{file.name}" if name else file.name
                        yield path, file_stamp(file.stat(follow_symlinks=False))
