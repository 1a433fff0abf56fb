"""Answers repeated reads in a process that stays up, redoing only what may have changed."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Any, TypeVar, cast

from council.app.inquiry import subject_of
from council.app.log.read import Log, read_adrs, read_log
from council.app.requests import SubjectRequest
from council.app.staleness.check import Checked, check
from council.app.staleness.due import DueReport, due
from council.app.staleness.watch import Watch
from council.app.workspace import Workspace
from council.evidence.privacy.ignore import IGNORE_FILE
from council.repo.repository import Repository
from council.repo.subject import Subject
from council.store.adrs.sources import stamps_of
from council.store.rescan import Rescanner

T = TypeVar("T")


class Reader:
    """Keeps each answer beside what it was worked out from, and compares that on every call.

    The basis is taken before the answer, so a change in between costs only a second reading.
    """

    def __init__(self, folder: Path, cwd: Path | None = None) -> None:
        """Paths are counted from `cwd`; by default, from the repository's root."""
        self._folder, self._cwd = folder, cwd
        self._repo: Repository | None = None
        self._entries = Rescanner()
        self._kept: dict[str, tuple[object, Any]] = {}

    def open(self) -> Workspace:
        """With today's settings."""
        repo = self._repo
        if not (repo and repo.git_dir.exists()):
            repo = self._repo = Workspace.open(self._folder).repo
        return Workspace.of(repo, self._cwd or repo.root.resolve(), os.environ)

    def with_log(self) -> Workspace:
        """For use cases that add nothing to the log."""
        workspace = self.open()
        return replace(workspace, log=self._log(workspace))

    def due(self) -> DueReport:
        workspace, subject = self._with_log_and(Workspace.code_today)
        workspace = replace(workspace, today=subject)

        def trips() -> object:
            with Watch(workspace) as watch:
                return watch.tripped([x for x in read_log(workspace).decisions if x.stands])

        # Edits that are not committed matter only through the wires that they trip.
        past = _past(workspace, subject)
        tripped = self._recall("trips", (past, subject.tree), trips)
        return self._recall("due", (past, tripped), lambda: due(workspace))

    def check(self, request: SubjectRequest) -> Checked:
        workspace, subject = self._with_log_and(lambda each: subject_of(each, request))
        basis = (_past(workspace, subject), subject, stamps_of(workspace.repo, [IGNORE_FILE]))
        request = replace(request, subject=subject)
        return self._recall("check", basis, lambda: check(workspace, request))

    def _with_log_and(self, look: Callable[[Workspace], Subject]) -> tuple[Workspace, Subject]:
        """Git looks at the code while Python looks at the log."""
        workspace = self.open()
        with ThreadPoolExecutor() as pool:
            subject = pool.submit(look, workspace)
            return replace(workspace, log=self._log(workspace)), subject.result()

    def _log(self, workspace: Workspace) -> Log:
        repo, settings = workspace.repo, workspace.settings
        basis = (
            settings,
            workspace.default_branches,
            self._entries.scan(repo.root, settings.records),
            read_adrs(workspace),
        )
        return self._recall("log", basis, lambda: read_log(workspace))

    def _recall(self, name: str, basis: object, work_out: Callable[[], T]) -> T:
        kept = self._kept.get(name)
        if kept is None or kept[0] != basis:
            kept = self._kept[name] = basis, work_out()
        return cast(T, kept[1])


def _past(workspace: Workspace, subject: Subject) -> object:
    """Differs whenever the log, the history or the day does."""
    repo = workspace.repo
    # Deepening a shallow clone changes its history and nothing else.
    cut_at = repo.shallow and (repo.common_dir / "shallow").read_bytes()
    return workspace.log, subject.head, cut_at, date.today()
