"""Keeps a decision's top README up to date, on disk or among files that are to be committed."""

from collections.abc import Iterable, Mapping
from contextlib import suppress

from council.app.workspace import Workspace
from council.model.entry import DamagedEntry, Entry
from council.model.errors import CouncilError
from council.model.state import EntrySummary, causal_order
from council.render.front_page import updated_readme
from council.render.record import entry_readme
from council.repo.files import inside, write_whole
from council.repo.repository import to_os_path
from council.store.entries import UNION_MERGE, read_entry, scan_entries

_README, _ATTRIBUTES = "README.md", ".gitattributes"


def front_page_changes(entries: Iterable[Entry], files: Mapping[str, bytes]) -> dict[str, bytes]:
    """The files that one decision's entries change, by their paths from the repository's root.

    An existing ADR has no first entry, and its text is the team's, so nothing changes for it.
    """
    ordered = in_order(entries)
    if len(ordered) < 2 or ordered[0].meta.id != ordered[0].meta.decision:
        return {}
    readme, attributes = (f"{ordered[0].path}/{name}" for name in (_README, _ATTRIBUTES))
    text = files.get(readme, b"").decode(errors="surrogateescape")
    text = updated_readme(text or entry_readme(ordered[0], None, None), ordered)
    wanted = {readme: text.encode(errors="surrogateescape")}
    if UNION_MERGE.encode() not in (rules := files.get(attributes, b"")):
        wanted[attributes] = b"\n".join([*rules.splitlines(), UNION_MERGE.encode(), b""])
    return {path: content for path, content in wanted.items() if content != files.get(path)}


def update_front_page(workspace: Workspace, entries: list[Entry]) -> list[str]:
    """Rewrites the files on disk, and returns the paths to commit. A link is left alone."""
    if len(entries) < 2 or entries[0].meta.id != entries[0].meta.decision:
        return []
    paths = [f"{entries[0].path}/{name}" for name in (_README, _ATTRIBUTES)]
    files = {path: workspace.repo.root / to_os_path(path) for path in paths}
    if any(file.is_symlink() for file in files.values()):
        return []
    try:
        present = {path: file.read_bytes() for path, file in files.items() if file.exists()}
        for path, content in front_page_changes(entries, present).items():
            write_whole(inside(workspace.repo.root, files[path]), content)
    except OSError as error:
        cause = f"The entry is saved, but {paths[0]} could not be updated: {error.strerror}."
        raise CouncilError(cause, "Fix that and run the same command.") from None
    return paths


def entries_beside(workspace: Workspace, entry: Entry) -> list[Entry]:
    """The entry and the others of its decision in the same folder, in order. Damage is skipped."""
    found, root = [*workspace.trusted_entries, entry], workspace.repo.root
    if entry.meta.id != entry.meta.decision:
        for path in scan_entries(root, entry.path.rpartition("/")[0]).keys() - {entry.path}:
            with suppress(DamagedEntry):
                found.append(workspace.screen.stored(read_entry(root, path)))
    return in_order(each for each in found if each.meta.decision == entry.meta.decision)


def in_order(entries: Iterable[Entry]) -> list[Entry]:
    by_id = {entry.meta.id: entry for entry in entries}
    summaries = {key: EntrySummary.of(entry) for key, entry in by_id.items()}
    return [by_id[summary.id] for summary in causal_order(summaries)]
