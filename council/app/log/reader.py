"""Answers repeated reads in a process that stays up, redoing only what may have changed."""

from collections.abc import Callable
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Any, TypeVar, cast

from council.app.log.read import read_log, redacted
from council.app.requests import SubjectRequest
from council.app.staleness.check import Checked, check
from council.app.staleness.due import DueReport, due
from council.app.workspace import Workspace
from council.evidence.privacy.ignore import IGNORE_FILE
from council.repo.repository import excluding
from council.store.adrs.find import find_adrs
from council.store.adrs.sources import stamps_of
from council.store.rescan import Rescanner

T = TypeVar("T")


class Reader:
    """Keeps each answer beside what it was worked out from, and compares that on every call.

    The basis is taken before the answer, so a change in between costs only a second reading.
    """

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._entries = Rescanner()
        self._kept: dict[str, tuple[object, Any]] = {}

    def open(self) -> Workspace:
        """With today's settings, and paths counted from the repository's root."""
        workspace = Workspace.open(self._folder)
        return replace(workspace, cwd=workspace.repo.root.resolve())

    def with_log(self) -> Workspace:
        """For use cases that add nothing to the log."""
        workspace = self.open()
        repo, settings, branches = workspace.repo, workspace.settings, workspace.default_branches
        basis = (
            repo.root,
            settings,
            self._entries.scan(repo.root, settings.records),
            find_adrs(repo, settings.records, settings.adr_folders),
            branches,
            branches and repo.text("rev-parse", *branches, "--"),
        )
        return replace(
            workspace,
            log=self._recall("log", basis, lambda: redacted(workspace, read_log(workspace))),
        )

    def due(self) -> DueReport:
        workspace = self.with_log()
        return self._recall("due", _checkout(workspace), lambda: due(workspace))

    def check(self, request: SubjectRequest) -> Checked:
        workspace = self.with_log()
        repo = workspace.repo
        basis = (
            _checkout(workspace, request.staged),
            request,
            request.base and repo.resolve(request.base),
            repo.branch(),
            stamps_of(repo, [IGNORE_FILE]),
        )
        return self._recall("check", basis, lambda: check(workspace, request))

    def _recall(self, name: str, basis: object, work_out: Callable[[], T]) -> T:
        kept = self._kept.get(name)
        if kept is None or kept[0] != basis:
            kept = self._kept[name] = basis, work_out()
        return cast(T, kept[1])


def _checkout(workspace: Workspace, staged: bool = False) -> object:
    """Differs whenever the log, the history, the tracked code or the day does."""
    repo, head = workspace.repo, workspace.repo.head()
    edits = repo.run(
        *("diff-index", "--patch", "--full-index", *["--cached"] * staged),
        *(head or repo.empty_tree, "--", excluding(workspace.settings.records)),
    )
    # Deepening a shallow clone changes its history and nothing else.
    cut_at = repo.shallow and (repo.common_dir / "shallow").read_bytes()
    return workspace.log, head, edits, cut_at, date.today()
