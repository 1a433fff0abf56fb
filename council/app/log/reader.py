"""Answers reads in a process that stays up, reading the log again only if it has changed."""

from dataclasses import replace
from pathlib import Path

from council.app.check import Checked, check
from council.app.due import DueReport, due
from council.app.log.read import Log, read_adrs, read_log
from council.app.requests import SubjectRequest
from council.app.workspace import Workspace
from council.repo.gaps import history_gap
from council.store.rescan import Rescanner


class Reader:
    """Keeps the log beside what it was worked out from, and compares that on every call.

    The basis is taken before the log, so a change in between costs only a second reading.
    """

    def __init__(self, folder: Path, cwd: Path | None = None) -> None:
        """Paths are counted from `cwd`; by default, from the repository's root."""
        self._folder, self._cwd = folder, cwd
        self._entries = Rescanner()
        self._kept: tuple[object, Log] | None = None

    def open(self) -> Workspace:
        """With today's settings."""
        workspace = Workspace.open(self._folder)
        return replace(workspace, cwd=self._cwd or workspace.repo.root.resolve())

    def with_log(self) -> Workspace:
        """For use cases that add nothing to the log."""
        workspace = self.open()
        return replace(workspace, log=self._log(workspace))

    def due(self) -> DueReport:
        return due(self.with_log())

    def check(self, request: SubjectRequest) -> Checked:
        return check(self.with_log(), request)

    def _log(self, workspace: Workspace) -> Log:
        repo, settings = workspace.repo, workspace.settings
        basis = (
            settings,
            workspace.default_branches,
            history_gap(repo),
            self._entries.scan(repo.root, settings.records),
            read_adrs(workspace),
        )
        kept = self._kept
        if kept is None or kept[0] != basis:
            kept = self._kept = basis, read_log(workspace)
        return kept[1]
