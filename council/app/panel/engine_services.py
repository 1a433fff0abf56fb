"""The engine's access to templates, the spool, the redactor and the snapshot."""

from council.app.panel.snapshot import Snapshot
from council.model.deliberation import SpooledReply
from council.privacy.redaction import Redactor
from council.render.templates import render
from council.store.spool import Spool


class RepositoryServices:
    def __init__(self, spool: Spool, redactor: Redactor, snapshot: Snapshot) -> None:
        self._spool = spool
        self._redactor = redactor
        self._snapshot = snapshot

    def prompt(self, name: str, **context: object) -> str:
        return render(f"prompts/{name}.txt", **context)

    def redact(self, text: str) -> str:
        return self._redactor(text)

    def read_snapshot(self, path: str) -> str | None:
        return self._snapshot.read(path)

    def recall(self, key: str) -> SpooledReply | None:
        return self._spool.recall(key)

    def keep(self, key: str, spooled: SpooledReply) -> None:
        self._spool.keep(key, spooled)

    def forget(self, key: str) -> None:
        self._spool.forget(key)
