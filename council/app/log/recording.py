"""Adds an entry to the log, and commits it."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, TypedDict

from council.app.log.front_page import entries_beside, update_front_page
from council.app.workspace import Workspace
from council.model.base import digest
from council.model.comparison import Comparison, compare
from council.model.entry import FORMAT, Entry, Kind
from council.model.errors import CouncilError
from council.model.state import Decision
from council.model.text import slug
from council.render.record import entry_readme
from council.repo.commit import Committed, commit_paths, is_committed
from council.store.entries import entry_files, new_id, write_folder

_NOUNS = dict.fromkeys(("decide", "record"), "decision") | dict.fromkeys(
    ("accept", "reject", "retire"), "ruling"
)


@dataclass(frozen=True)
class Recorded:
    entry: Entry
    earlier: Entry | None = None  # the verdict that the entry is measured against
    committed: Committed | None = None  # None when no commit was wanted or needed
    reused: bool = False  # the entry existed already, so no model was called
    timeline: Sequence[Entry] = ()  # the decision's entries, in order

    @property
    def comparison(self) -> Comparison | None:
        if not (self.earlier and self.entry.synthesis):
            return None
        return compare(self.earlier, self.entry, self.timeline)

    @property
    def readme(self) -> str:
        return entry_readme(self.entry, self.earlier, self.comparison)

    def as_json(self) -> dict[str, Any]:
        meta, synthesis, committed = self.entry.meta, self.entry.synthesis, self.committed
        comparison, predicted = self.comparison, None if synthesis else self.earlier
        return {
            **(synthesis.model_dump(mode="json") if synthesis else {"title": meta.title}),
            "id": meta.decision,
            "entry": meta.id,
            "kind": meta.kind,
            "path": self.entry.path,
            "text": meta.text,
            "rating": meta.rating,
            "commit": committed and committed.sha,
            "not_committed": committed.advice or None if committed else None,
            "reused": self.reused,
            "facts": [fact.model_dump(mode="json") for fact in meta.facts],
            "usage": meta.usage.model_dump(),
            "diff": comparison and comparison.as_json(),
            "predicted": predicted and predicted.verdict.model_dump(mode="json"),
        }


class EntryIdentity(TypedDict):
    """The fields of `Meta` that every kind of entry fills in the same way."""

    format: int
    id: str
    decision: str
    kind: Kind
    parents: list[str]
    time: datetime
    author: str
    title: str


def start_entry(
    workspace: Workspace,
    kind: Kind,
    title: str,
    decision: Decision | None,
    label: str = "",
    author: str | None = None,
) -> tuple[str, EntryIdentity]:
    """The path and identity of a new decision, or of the next entry of `decision`."""
    now = datetime.now(UTC).astimezone()
    records = workspace.settings.records
    # An id respells its words, after which a secret among them would not be recognised.
    entry_id = new_id(now, workspace.redact(f"{kind} {label}" if decision else title))
    return f"{_folder(records, decision) if decision else records}/{entry_id}", EntryIdentity(
        format=FORMAT,
        id=entry_id,
        decision=decision.id if decision else entry_id,
        kind=kind,
        parents=decision.heads if decision else [],
        time=now,
        author=author or workspace.repo.author(),
        title=title,
    )


def ensure_writable(workspace: Workspace) -> None:
    """Fails if no record can be written. It runs before any call, so that nothing is wasted."""
    folder = workspace.repo.root / workspace.settings.records
    nearest = next(each for each in (folder, *folder.parents) if each.exists())
    for place in (nearest, workspace.repo.git_dir, workspace.repo.objects_dir):
        if not (place.is_dir() and os.access(place, os.W_OK)):
            cause = f"No record can be written: {place} is read-only, or not a folder."
            raise CouncilError(cause, "Run council in a writable clone.")


def save_entry(workspace: Workspace, entry: Entry, earlier: Entry | None = None) -> None:
    """Redacts an entry and writes it. Every new entry goes through here."""
    repo, entry = workspace.repo, workspace.screen(entry)
    readme = Recorded(entry, earlier, timeline=entries_beside(workspace, entry)).readme
    write_folder(repo.root, entry.path, entry_files(entry, readme), repo.worktree_cache)


def commit_entry(
    workspace: Workspace,
    entry: Entry,
    wanted: bool,
    earlier: Entry | None = None,
    reused: bool = False,
) -> Recorded:
    entry = workspace.screen(entry)  # the caller is given what was saved
    repo, meta = workspace.repo, entry.meta
    timeline = entries_beside(workspace, entry)
    if reused and is_committed(repo, f"{entry.path}/meta.json"):
        return Recorded(entry, earlier, None, reused, timeline)
    # A pinned commit's README is not on disk; whoever carries the record updates it.
    front_page = [] if workspace.pinned else update_front_page(workspace, timeline)
    if not (wanted and workspace.settings.commit):
        return Recorded(entry, earlier, None, reused, timeline)
    # An entry means nothing without its decision, which may be restored or not yet committed.
    parent = entry.path.rpartition("/")[0]
    alone = meta.id == meta.decision or is_committed(repo, f"{parent}/meta.json")
    message = commit_message(meta.decision, meta.kind)
    committed = commit_paths(repo, [entry.path, *front_page] if alone else [parent], message)
    return Recorded(entry, earlier, committed, reused, timeline)


def commit_message(decision: str, kind: Kind = "decide") -> str:
    return f"docs(council): record {_NOUNS.get(kind, kind)} {decision}"


def _folder(records: str, decision: Decision) -> str:
    if decision.adr is None:
        first = decision.entries[0]
        return first.path if first.id == decision.id else first.path.rpartition("/")[0]
    name = decision.id.removesuffix("/README.md").rpartition("/")[2].rsplit(".", 1)[0]
    name = decision.adr.anchor or name
    return f"{records}/{slug(name, 40) or 'adr'}-{digest(decision.id)[:6]}"
