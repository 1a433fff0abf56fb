"""Writes the decisions as flat ADR files, for the tools that read those."""

import os
from dataclasses import dataclass
from pathlib import Path

from council.adrs.flat import Action, FlatFolder, default_folder
from council.app.log.read import load_entry, read_adrs, read_log
from council.app.workspace import Workspace
from council.model.entry import DamagedEntry, Entry, UnreadableEntry
from council.model.errors import CouncilError
from council.model.state import Decision
from council.render.templates import render
from council.repo.files import inside, is_inside
from council.repo.repository import to_os_path


@dataclass(frozen=True)
class ExportedFile:
    id: str
    path: str
    action: Action


@dataclass(frozen=True)
class Export:
    folder: str  # relative to the repository's root, unless it is outside
    files: list[ExportedFile]
    orphans: list[str]  # earlier exports of decisions that are no longer in the log
    damage: list[UnreadableEntry]


def export(workspace: Workspace, output: Path | None = None) -> Export:
    log = read_log(workspace)
    folder = _destination(workspace, output)
    damage = list(log.damage)
    # An ADR that a panel revisited has entries, but is a flat file already.
    exported = [each for each in log.decisions if any(e.id == each.id for e in each.entries)]
    root = workspace.repo.root.resolve()
    shown = folder.relative_to(root) if folder.is_relative_to(root) else folder
    try:
        flat = FlatFolder(folder)
        for decision in reversed(exported):
            flat.reserve(decision.id, decision.title)
        pages, files = _Pages(root, folder, flat, log.decisions), []
        for decision in reversed(exported):
            summary = decision.latest or decision.entries[0]
            try:
                text = pages.text(decision, load_entry(workspace, summary, whole=False))
            except DamagedEntry as error:
                damage.append(error.unreadable)
                continue
            path = (shown / flat.names[decision.id]).as_posix()
            files.append(ExportedFile(decision.id, path, flat.write(decision.id, text)))
    except OSError as error:
        problem = f"Cannot export to {error.filename or shown}: {str(error.strerror).lower()}."
        raise CouncilError(problem, "Choose another folder with --output.") from None
    gone = flat.names.keys() - {each.id for each in exported}
    orphans = sorted((shown / flat.names[key]).as_posix() for key in gone)
    return Export(shown.as_posix(), files, orphans, damage)


def _destination(workspace: Workspace, output: Path | None) -> Path:
    repo, settings = workspace.repo, workspace.settings
    root = repo.root.resolve()
    if output is None:
        adrs, _ = read_adrs(workspace)
        wanted = root / to_os_path(default_folder(repo, adrs))
    else:
        wanted = Path(os.path.normpath(workspace.cwd / output))
    if wanted.is_relative_to(root):
        inside(root, wanted.relative_to(root))
    folder = wanted.resolve()
    reserved = (root / settings.records, repo.common_dir, root / ".git")
    if any(is_inside(each, folder) for each in reserved):
        raise CouncilError(
            f"{output or wanted.relative_to(root)} belongs to the decision log or to git.",
            "Choose another folder with --output.",
        )
    return folder


class _Pages:
    def __init__(self, root: Path, folder: Path, flat: FlatFolder, log: list[Decision]) -> None:
        self._root, self._folder, self._flat = root, folder, flat
        self._by_id = {each.id: each for each in log}
        self._predecessors: dict[str | None, list[Decision]] = {}
        for each in reversed(log):
            self._predecessors.setdefault(each.superseded_by, []).append(each)

    def text(self, decision: Decision, entry: Entry) -> str:
        return render(
            "export/adr.md",
            decision=decision,
            entry=entry,
            meta=entry.meta,
            synthesis=entry.synthesis,
            successor=self._by_id.get(decision.superseded_by or ""),
            predecessors=self._predecessors.get(decision.id, []),
            flat=self._flat,
            relative=self._relative,
        )

    def _relative(self, path: str) -> str | None:
        """The link to a file in the repository, or None if the export is outside it."""
        if not self._folder.is_relative_to(self._root):
            return None
        return Path(os.path.relpath(self._root / path, self._folder)).as_posix()
