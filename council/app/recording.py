"""Adds an entry to the log, and commits it."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from council.app.workspace import Workspace
from council.model.base import digest
from council.model.entry import FORMAT, Entry, Kind, Meta
from council.model.state import Decision
from council.model.text import clip, slug
from council.render.record import entry_readme
from council.repo.commit import Committed, commit_paths, is_committed
from council.store.entries import entry_files, new_id, write_folder


@dataclass(frozen=True)
class Recorded:
    entry: Entry
    committed: Committed | None = None  # None when no commit was wanted or needed
    reused: bool = False  # the entry existed already, so no model was called

    def as_json(self) -> dict[str, Any]:
        meta, said = self.entry.meta, self.entry.synthesis
        return {
            **(said.model_dump(mode="json") if said else {"title": meta.title}),
            "id": meta.decision,
            "entry": meta.id,
            "kind": meta.kind,
            "path": self.entry.path,
            "commit": self.committed and self.committed.sha,
            "not_committed": self.committed.advice or None if self.committed else None,
            "reused": self.reused,
            "facts": [fact.model_dump(mode="json") for fact in meta.facts],
            "usage": meta.usage.model_dump(),
        }


def start_entry(
    workspace: Workspace,
    kind: Kind,
    title: str,
    decision: Decision | None,
    label: str = "",
    **fields: Any,
) -> tuple[str, Meta]:
    """The path and meta of a new decision, or of the next entry of `decision`."""
    now = datetime.now(UTC).astimezone()
    records = workspace.settings.records
    if decision is None:
        entry_id = new_id(now, title)
        path = f"{records}/{entry_id}"
    else:
        entry_id = new_id(now, f"{kind} {label}")
        path = f"{_folder(records, decision)}/{entry_id}"
    return path, Meta(
        format=FORMAT,
        id=entry_id,
        decision=decision.id if decision else entry_id,
        kind=kind,
        parents=decision.heads if decision else [],
        time=now,
        author=workspace.redact(workspace.repo.author()),
        title=title,
        **fields,
    )


def save_entry(workspace: Workspace, entry: Entry, **context: object) -> None:
    """`context` goes to the README's template."""
    repo = workspace.repo
    files = entry_files(entry, entry_readme(entry, **context))
    write_folder(repo.root, entry.path, files, staging=repo.git_dir / "council")


def commit_entry(
    workspace: Workspace, entry: Entry, wanted: bool, reused: bool = False
) -> Recorded:
    repo = workspace.repo
    if not (wanted and workspace.settings.commit) or (
        reused and is_committed(repo, f"{entry.path}/meta.json")
    ):
        return Recorded(entry, None, reused)
    # The subject holds no verdict: commit messages are evidence when the decision is revisited.
    noun = {
        "decide": "decision",
        "record": "decision",
        "accept": "ruling",
        "reject": "ruling",
        "retire": "ruling",
    }
    message = (
        f"docs(council): record {noun.get(entry.meta.kind, entry.meta.kind)} {entry.meta.decision}"
    )
    return Recorded(entry, commit_paths(repo, [entry.path], clip(message, 200)), reused)


def _folder(records: str, decision: Decision) -> str:
    if decision.adr is None:
        return decision.path
    name = decision.id.removesuffix("/README.md").rpartition("/")[2].rsplit(".", 1)[0]
    return f"{records}/{slug(name, 40) or 'adr'}-{digest(decision.id)[:6]}"
