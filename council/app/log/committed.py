"""Reads the log from commits as well as the work tree, so that a change cannot hide an entry."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from council.app.log.merged import merged_decisions
from council.app.log.read import Log, entry_index, read_adrs, summaries_on_disk
from council.app.workspace import Workspace
from council.config.load import REPOSITORY_FILE, settings_with
from council.model.entry import UnreadableEntry
from council.model.settings import Settings
from council.model.state import EntrySummary, replay
from council.repo.listing import folder_listing
from council.repo.objects import list_tree, read_blob
from council.repo.repository import literal
from council.repo.subject import default_branches
from council.store.history import summaries_at


def with_records_of(workspace: Workspace, tree: str) -> Workspace:
    """The workspace with the `records` setting that this commit or tree has."""
    committed = None if workspace.read_at_commit else _settings_at(workspace, tree)
    return _with_settings(workspace, records=committed.records) if committed else workspace


def with_trusted_base(workspace: Workspace) -> Workspace:
    """The workspace with the `base` setting of the default branch that git itself names.

    Otherwise a change could name its own branch as the base, and so seem to be empty.
    """
    if workspace.read_at_commit or not (workspace.settings.base and workspace.default_branches):
        return workspace
    if not (tips := list(default_branches(workspace.repo).values())):
        return workspace
    committed = _settings_at(workspace, tips[0])
    return _with_settings(workspace, base=committed.base if committed else None)


def _settings_at(workspace: Workspace, tree: str) -> Settings | None:
    """None if the tree's settings file is a link, or is invalid."""
    file = list_tree(workspace.repo, tree, literal(REPOSITORY_FILE)).get(REPOSITORY_FILE)
    if file and not file.regular:
        return None
    content = read_blob(workspace.repo, file.blob) if file else b""
    return settings_with(workspace.environ, content)


def _with_settings(workspace: Workspace, **changed: str | None) -> Workspace:
    settings = workspace.settings.model_copy(update=changed)
    return replace(workspace, configuration=replace(workspace.configuration, settings=settings))


def read_log_with(
    workspace: Workspace, bases: Sequence[str], own: str, staged: bool = False
) -> Log:
    """Reads the entries of the `bases`, the work tree and the `own` tree. The first copy counts.

    So a change can add entries to a base's decision, or repair one, but not edit or remove any.
    If it is `staged`, an entry that is not staged alters no decision that git knows.
    """
    index = entry_index(workspace)
    by_content, damage_on_disk = summaries_on_disk(workspace, index)
    read = _committed(workspace, [*bases, own], by_content)
    on_disk = [*by_content.values()]
    in_bases = [summary for base in bases for summary in read[base][0]]
    in_own = list(read[own][0])
    if staged:
        known = {summary.decision for summary in [*in_bases, *in_own]}
        on_disk = [each for each in on_disk if known.isdisjoint([each.decision, *each.supersedes])]
    summaries = {each.id: each for each in reversed([*in_bases, *on_disk, *in_own])}

    repaired = {summary.path for summary in [*on_disk, *in_own]}
    damage = [each for _, found in read.values() for each in found if each.path not in repaired]
    present, unreadable = read_adrs(workspace)
    adrs = {adr.id: adr for adr in present}
    # Only an ADR with entries has tripwires, and finding ADRs in a commit is slow.
    if any(summary.decision not in summaries for summary in summaries.values()):
        for commit in reversed(bases or [own]):
            found, _ = read_adrs(workspace.at(commit))
            adrs |= {adr.id: adr for adr in found}
    merged = merged_decisions(workspace, summaries.values())
    pending = [summary for summary in in_bases if summary.decision not in merged]
    merged |= merged_decisions(workspace, pending, into=bases[:1]) if bases else set()
    by_path = {each.path: each for each in [*damage, *damage_on_disk, *unreadable]}
    return Log(replay(summaries.values(), adrs.values(), merged), [*by_path.values()], index)


def _committed(
    workspace: Workspace, trees: Sequence[str], known: Mapping[str, EntrySummary]
) -> dict[str, tuple[list[EntrySummary], list[UnreadableEntry]]]:
    """Reads each tree's entries, from its own records folder and today's. Copies are read once."""
    repo, by_content = workspace.repo, {}
    found: dict[str, tuple[list[EntrySummary], list[UnreadableEntry]]] = {
        tree: ([], []) for tree in trees
    }
    for tree, (summaries, damage) in found.items():
        named = (with_records_of(workspace, tree), workspace)
        for folder in dict.fromkeys(each.settings.records for each in named):
            content = folder_listing(repo, tree, folder)
            if content not in by_content:
                by_content[content] = summaries_at(
                    repo, tree, folder, workspace.screen.summaries, known
                )
            summaries += by_content[content][0]
            damage += by_content[content][1]
    return found
