"""The disposable copy of the subject that CLI seats may read."""

import tempfile
from pathlib import Path

from council.evidence.inquiry import Inquiry
from council.repo.repository import Repository


class Snapshot:
    """Made on first use, so that a panel without CLI seats never pays for it."""

    def __init__(self, repo: Repository, inquiry: Inquiry) -> None:
        self._scratch: tempfile.TemporaryDirectory[str] | None = None

    def folder(self) -> Path:
        self._scratch = self._scratch or tempfile.TemporaryDirectory(prefix="council-")
        return Path(self._scratch.name)

    def read(self, path: str) -> str | None:
        """A file as a seat would have seen it; None if the snapshot has no such file."""
        return None

    def close(self) -> None:
        if self._scratch:
            self._scratch.cleanup()
