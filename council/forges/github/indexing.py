"""Builds a new runner's indexes side by side."""

from contextlib import ExitStack

from council.app.aside import aside
from council.app.log.read import read_log
from council.app.workspace import Workspace
from council.evidence.collect import index_code
from council.evidence.request import EvidenceRequest
from council.history import History
from council.repo.subject import Subject


class Indexing:
    """History is the slowest, so it starts on another core before it is known to be needed."""

    def __init__(self, workspace: Workspace, subject: Subject) -> None:
        def index_history() -> None:
            with History(workspace.repo, subject.base, workspace.settings.records) as history:
                history.prepare()

        self._workspace = workspace
        self._running = ExitStack()
        self._await_history = self._running.enter_context(aside(index_history))

    def finish(self, evidence_request: EvidenceRequest) -> None:
        index_code(self._workspace.repo, evidence_request)
        read_log(self._workspace)
        self._await_history()

    def close(self) -> None:
        self._running.close()
