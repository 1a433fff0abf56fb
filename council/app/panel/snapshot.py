"""The disposable copy of the subject that CLI seats may read."""

import errno
import posixpath
import threading
from functools import cache
from pathlib import Path

from council.evidence.readable import ReadableFiles
from council.evidence.request import EvidenceRequest
from council.model.errors import CouncilError
from council.repo.repository import Repository, decode, to_os_path
from council.seats.agents.scratch import Scratch

_DISK_FULL = (errno.ENOSPC, errno.EDQUOT)


class Snapshot:
    """A copy of the code for CLI seats. It is made on first use, so other panels never pay."""

    def __init__(self, repo: Repository, evidence_request: EvidenceRequest) -> None:
        self._files = ReadableFiles(repo, evidence_request)
        self._content = cache(self._files.get)
        self._scratch: Scratch | None = None
        self._writing = threading.Lock()
        self._closed = False

    def folder(self) -> Path:
        """The copy's folder. It blocks while the files are written, and is safe in threads."""
        with self._writing:
            if not self._scratch:
                scratch = Scratch()
                try:
                    self._write(scratch.path)
                except BaseException:
                    scratch.close()
                    raise
                self._scratch = scratch
            return self._scratch.path

    def read(self, path: str) -> str | None:
        """A file as a seat would have seen it; None if the snapshot has no such file.

        It comes from git, so it needs no folder, and nothing that a seat wrote can be cited.
        """
        content = self._content(posixpath.normpath(path))
        return None if content is None else decode(content)

    def close(self) -> None:
        self._closed = True
        with self._writing:
            if self._scratch:
                self._scratch.close()
                self._scratch = None

    def _write(self, root: Path) -> None:
        make_folder = cache(lambda folder: (root / folder).mkdir(parents=True, exist_ok=True))
        for path, content in self._files:
            if self._closed:
                break
            name = to_os_path(path)
            try:
                make_folder(posixpath.dirname(name))
                with open(f"{root}/{name}", "xb") as file:  # noqa: PTH123
                    file.write(content)
            except OSError as error:  # other than these, a name that this system cannot hold
                if error.errno in _DISK_FULL:
                    remedy = "Free some space, or point TMPDIR at a larger disk."
                    raise CouncilError(f"There is no room in {root.parent}.", remedy) from None
        if self._closed:
            raise CouncilError("The run has ended.")
