"""Reads the decision log."""

import difflib
from dataclasses import dataclass

from council.app.workspace import Workspace
from council.model.entry import Damage, Entry
from council.model.errors import CouncilError
from council.model.state import Decision, Header, replay
from council.store.entries import DamagedEntry, read_entry
from council.store.index import read_index

_CANDIDATES_SHOWN = 8


@dataclass(frozen=True)
class Log:
    decisions: list[Decision]  # newest first
    damage: list[Damage]
    stamps: dict[str, str]  # by entry path; a stamp changes whenever the entry's files do

    def find(self, reference: str) -> Decision:
        """By full id, any unique part of it, a record's path, or `last`."""
        wanted = reference.strip().removesuffix("/README.md").rstrip("/").lower()
        if wanted == "last" and self.decisions:
            recorded = [each for each in self.decisions if each.entries]
            return max(recorded, key=lambda each: each.entries[-1].time, default=self.decisions[0])
        searches = (
            lambda each: wanted in (each.id.lower(), each.path.lower()),
            lambda each: wanted in each.id.lower(),
            lambda each: any(wanted in entry.path.lower() for entry in each.entries[1:]),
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
                return CouncilError(f"{damage.path} cannot be read: {damage.problem}.")
        if not self.decisions:
            return CouncilError("No decision is recorded here yet.", "Run `council decide`.")
        by_id = {each.id: each for each in self.decisions}
        close = [by_id[key] for key in difflib.get_close_matches(wanted, by_id, cutoff=0.5)]
        lead = "The closest:" if close else "The newest:"
        return CouncilError(
            f"No decision matches `{reference}`. {lead}", _listed(close or self.decisions)
        )


def read_log(workspace: Workspace) -> Log:
    repo = workspace.repo
    indexed = read_index(repo.root, workspace.settings.records, repo.git_dir / "council")
    return Log(replay(indexed.headers), indexed.damage, indexed.stamps)


def load_entry(workspace: Workspace, header: Header) -> Entry:
    try:
        return read_entry(workspace.repo.root, header.path)
    except DamagedEntry as error:
        remedy = "Restore it with git."
        raise DamagedEntry(f"{header.path} cannot be read: {error.message}.", remedy) from None


def _listed(decisions: list[Decision]) -> str:
    shown = "".join(f"\n  {each.id}  {each.title}" for each in decisions[:_CANDIDATES_SHOWN])
    return shown + ("\n  …" if len(decisions) > _CANDIDATES_SHOWN else "")
