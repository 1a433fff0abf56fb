"""Reads the decision log: council's entries and the team's existing ADRs.

Secrets and ignored files are removed from whatever is read here, so callers need not do it.
"""

import difflib
import re
from dataclasses import dataclass
from datetime import UTC, datetime, time

from council.adrs.find import adr_text, find_adrs
from council.app.log.merged import merged_decisions
from council.app.workspace import Workspace
from council.model.adr import Adr, cited_number
from council.model.entry import FORMAT, DamagedEntry, Entry, Meta, UnreadableEntry
from council.model.errors import CouncilError
from council.model.state import Decision, EntrySummary, replay
from council.model.synthesis import Synthesis
from council.privacy.screen import for_index
from council.repo.changes_over_time import first_written
from council.store.entries import read_entry
from council.store.history import entry_at
from council.store.index import EntryIndex

_CANDIDATES_SHOWN = 8


class UnknownDecision(CouncilError):
    """No decision in the work tree has that id."""


@dataclass(frozen=True)
class Log:
    decisions: list[Decision]  # newest first
    damage: list[UnreadableEntry]
    index: EntryIndex

    def find(self, reference: str) -> Decision:
        """Finds a decision by its id, a unique part of it, its path or ADR number, or `last`."""
        wanted = reference.strip().rstrip("/").lower()
        if wanted == "last" and self.decisions:
            recorded = [each for each in self.decisions if each.entries]
            return max(recorded, key=lambda each: each.entries[-1].time, default=self.decisions[0])
        folder = wanted.removesuffix("/readme.md")
        number = cited_number(wanted)
        # `ADR-16` must not find ADR-160.
        part = re.compile(re.escape(wanted) + (r"(?!\d)" if number and wanted[0].isalpha() else ""))
        searches = (
            lambda each: wanted == each.id.lower() or folder == each.path.lower(),
            lambda each: number is not None and each.adr and each.adr.number == number,
            lambda each: part.search(each.id.lower()),
            lambda each: any(folder in entry.path.lower() for entry in each.entries),
        )
        found = next(filter(None, (list(filter(test, self.decisions)) for test in searches)), [])
        if wanted and len(found) == 1:
            return found[0]
        if found:
            raise CouncilError(f"`{reference}` matches {len(found)} decisions:", _listed(found))
        raise self._unknown(reference, wanted)

    def _unknown(self, reference: str, wanted: str) -> CouncilError:
        for damage in self.damage:
            if wanted == "last" or wanted in damage.path.lower():
                return DamagedEntry(damage.path, damage.problem)
        if not self.decisions:
            return UnknownDecision("No decision is recorded here yet.", "Run `council decide`.")
        by_id = {each.id: each for each in self.decisions[:2000]}
        close = [by_id[key] for key in difflib.get_close_matches(wanted, by_id, cutoff=0.5)]
        lead = f"No decision matches `{reference}`. The {'closest' if close else 'newest'}:"
        return UnknownDecision(lead, _listed(close or self.decisions))


def read_log(workspace: Workspace, with_merges: bool = True) -> Log:
    """Reads the log from the work tree, or from the commit that the workspace is pinned to.

    Without `with_merges`, a decision's status is right only after `replayed`.
    """
    index = entry_index(workspace)
    if workspace.pinned:
        committed, damage = workspace.pinned_summaries
        trusted = workspace.screen.summaries([*map(EntrySummary.of, workspace.trusted_entries)])
        summaries = [*committed, *trusted]
    else:
        on_disk, damage = summaries_on_disk(workspace, index)
        summaries = [*on_disk.values()]
    narrowed = workspace.pinned and workspace.pinned.folder
    adrs, unreadable = ([], []) if narrowed else read_adrs(workspace)
    merged = merged_decisions(workspace, summaries) if with_merges else ()
    return Log(replay(summaries, adrs, merged), [*damage, *unreadable], index)


def replayed(workspace: Workspace, log: Log, decision: Decision, *added: EntrySummary) -> Decision:
    """Works out one decision's state from its own entries, its successors', and those added."""
    involved = [decision]
    involved += [d for d in log.decisions if any(decision.id in x.supersedes for x in d.entries)]
    summaries = [*(entry for each in involved for entry in each.entries), *added]
    merged = merged_decisions(workspace, summaries) | {each.id for each in involved if each.merged}
    decisions = replay(summaries, [each.adr for each in involved if each.adr], merged)
    return next(each for each in decisions if each.id == decision.id)


def entry_index(workspace: Workspace) -> EntryIndex:
    return EntryIndex(workspace.repo, workspace.settings.records, for_index)


def summaries_on_disk(
    workspace: Workspace, index: EntryIndex
) -> tuple[dict[str, EntrySummary], list[UnreadableEntry]]:
    """Returns the work tree's entries by content key, and those that cannot be read."""
    indexed, damage = index.summaries()
    screened = workspace.screen.indexed_summaries([*indexed.values()])
    return dict(zip(indexed, screened, strict=True)), damage


def read_adrs(workspace: Workspace) -> tuple[list[Adr], list[UnreadableEntry]]:
    settings, at = workspace.settings, workspace.read_at_commit
    adrs, unreadable = find_adrs(
        workspace.repo, settings.records, settings.adr_folders, at, workspace.redact
    )
    return workspace.screen.adrs(adrs), unreadable


def read_adr_text(workspace: Workspace, adr: Adr) -> str:
    if adr.withheld:
        return adr.title
    return workspace.redact(adr_text(workspace.repo, adr, workspace.read_at_commit))


def load_entry(workspace: Workspace, summary: EntrySummary, whole: bool = True) -> Entry:
    """Reads and redacts one entry. Without `whole`, opinions and reviews may be left unread."""
    for entry in workspace.trusted_entries:
        if entry.path == summary.path:
            return entry
    try:
        if workspace.read_at_commit:
            return workspace.screen.stored(
                entry_at(workspace.repo, workspace.read_at_commit, summary.path)
            )
        return workspace.screen.stored(read_entry(workspace.repo.root, summary.path, whole))
    except DamagedEntry as error:
        raise DamagedEntry(summary.path, error.unreadable.problem, "Restore it with git.") from None


def load_timeline(
    workspace: Workspace, decision: Decision
) -> tuple[list[Entry], list[UnreadableEntry]]:
    """Reads a decision's entries in order. An existing ADR comes first, as an entry."""
    entries = [_adr_entry(workspace, decision.adr)] if decision.adr else []
    damage = []
    for summary in decision.entries:
        try:
            entries.append(load_entry(workspace, summary))
        except DamagedEntry as error:
            damage.append(error.unreadable)
    return entries, damage


def _adr_entry(workspace: Workspace, adr: Adr) -> Entry:
    if adr.date:
        written = datetime.combine(adr.date, time(), UTC)
    else:
        written = first_written(workspace.repo, adr.path) or datetime.now(UTC)
    meta = Meta(
        format=FORMAT,
        id=adr.id,
        decision=adr.id,
        kind="record",
        time=written,
        author="",
        title=adr.title,
        paths=adr.paths,
    )
    synthesis = Synthesis(
        title=adr.title, verdict=adr.status, recommendation=adr.summary, confidence="high"
    )
    return Entry(adr.path, meta, synthesis)


def _listed(decisions: list[Decision]) -> str:
    shown = "".join(f"\n  {each.id}  {each.title}" for each in decisions[:_CANDIDATES_SHOWN])
    return shown + ("\n  …" if len(decisions) > _CANDIDATES_SHOWN else "")
