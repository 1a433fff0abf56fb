"""Works out which of the code that a record names has gone since, and which has arrived."""

from calendar import timegm
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from council.history import PastCommit
from council.history.commits import DefinitionChange
from council.model.events import Emit
from council.model.state import Decision
from council.relevance.mentions import Mention
from council.relevance.ties import DecisionCode, is_code
from council.source.kinds import is_executable_code, is_source, role
from council.staleness.history_reader import HistoryReader

# How far a record relies on a name, by the way it uses it. It does not rely on the other uses.
WEIGHTS = {"decision": 1.0, "prose": 1.0, "example": 0.5, "background": 0.5}
_CARRIED_OUT_WITHIN = 180 * 86_400
_FILES_EXAMINED = 30  # for one name


@dataclass(frozen=True)
class NameEvent:
    """The commit in which something that a record names came or went."""

    mention: Mention
    commit: PastCommit
    path: str


class NamedCode:
    def __init__(
        self, code: DecisionCode, past: HistoryReader, decisions: Sequence[Decision], emit: Emit
    ) -> None:
        self.code, self._past, self._decisions, self._emit = code, past, decisions, emit
        self._history = past.history
        self._relied_on: dict[str, list[tuple[Mention, list[str]]]] = {}

    def present(self, decision: Decision) -> list[Mention]:
        """The repository's own code among what the record relies on."""
        found = (each for each, files in self._named(decision) if any(map(is_code, files)))
        return [each for each in found if each.is_path or self.code.is_declared(each.name)]

    def absent(self, decision: Decision) -> list[Mention]:
        return [each for each, files in self._named(decision) if not files]

    def gone(self, decision: Decision) -> list[NameEvent]:
        """What the record relies on and a later commit removed, the firmest mention first."""
        absent = self.absent(decision)
        if not absent or (written := self._written(decision)) is None:
            return []
        removals = filter(None, (self._removal(decision, each) for each in absent))
        return [
            x for x in removals if x.commit.clock > written and self._is_unforeseen(decision, x)
        ]

    def arrived(self, decision: Decision) -> list[NameEvent]:
        """What the record names, the code has today, and no file had before the record."""
        if (written := self._written(decision)) is None:
            return []
        proposed = [(x, files) for x, files in self._named(decision) if x.use != "background"]
        arrivals = (self._arrival(each, files, written) for each, files in proposed if files)
        return list(filter(None, arrivals))

    def _named(self, decision: Decision) -> list[tuple[Mention, list[str]]]:
        """Each mention that the record relies on, with the files where it is today."""
        if decision.id not in self._relied_on:
            mentions = [each for each in self.code.mentions(decision) if each.use in WEIGHTS]
            found = [(each, self.code.files_named(decision, each)) for each in mentions]
            self._relied_on[decision.id] = found
        return self._relied_on[decision.id]

    def _written(self, decision: Decision) -> int | None:
        """The clock of the commit with which the record came; None if it is not committed.

        History shows no such commit for an ADR that a merge added, so its own date stands in.
        """
        if decision.adr:
            commit = self.code.origin(decision)
            if not commit and decision.date and decision.path in self.code.files:
                return timegm(decision.date.timetuple())
        else:
            commit = self._history.commit(self._past.of(decision).landing or "")
        return commit.clock if commit else None

    def _removal(self, decision: Decision, mention: Mention) -> NameEvent | None:
        """A name that this repository never declared is an example, or another project's."""
        if not mention.is_path:
            changes = self._definitions.get(mention.name)
            if not changes or changes[-1].added:
                return None
            return NameEvent(mention, changes[-1].commit, changes[-1].path)
        meant = self.code.paths_meant(decision, mention)
        if not _is_certain(mention.name, meant):
            return None
        files = [x for each in meant for x in self._history.paths_matching(each) if is_code(x)]
        fates = {path: self._history.fate(path) for path in files[:_FILES_EXAMINED]}
        ends = [(fate.commit, path) for path, fate in fates.items() if fate.commit]
        if not ends or any(fate.path for fate in fates.values()):
            return None
        return NameEvent(mention, *max(ends))

    def _is_unforeseen(self, decision: Decision, removal: NameEvent) -> bool:
        """False if the removal carried the record out, or the record was edited to tell of it."""
        commit, use = removal.commit, removal.mention.use
        if (
            use == "background"
            and commit.clock - (self._written(decision) or 0) < _CARRIED_OUT_WITHIN
        ):
            return False
        if use != "decision" and commit in self.code.citing_commits(decision):
            return False
        versions = self._history.lineage(decision.path) if decision.adr else []
        earlier = [each for each in versions if each.commit < commit and each.after]
        if not earlier or earlier[0] == versions[0]:
            return True
        return self._past.has_text(earlier[0].after, removal.mention.name) is not False

    def _arrival(self, mention: Mention, files: list[str], written: int) -> NameEvent | None:
        if mention.is_path:
            is_one_file = len(files) == 1 and is_executable_code(files[0])
            touches = self._history.lineage(files[0]) if is_one_file else []
            is_new = touches and touches[-1].commit.clock >= written
            return NameEvent(mention, touches[-1].commit, files[0]) if is_new else None
        changes = (x for x in self._definitions.get(mention.name, []) if x.commit.clock >= written)
        first = next(changes, None)
        if not first or not first.added or self._was_in_use(mention.name, first.commit, files):
            return None
        return NameEvent(mention, first.commit, first.path)

    def _was_in_use(self, name: str, commit: PastCommit, files: list[str]) -> bool:
        """Whether a file had the name before a commit, which then only declared it once more."""
        for path in files[:_FILES_EXAMINED]:
            versions = (each.after for each in self._history.lineage(path) if each.commit < commit)
            if (blob := next(versions, None)) and self._past.has_text(blob, name):
                return True
        return False

    @cached_property
    def _definitions(self) -> dict[str, list[DefinitionChange]]:
        """Reads history only as far back as the oldest record that raises a question."""
        names: set[str] = set()
        starts = []
        for decision in self._decisions:
            is_proposal = decision.adr and decision.status == "proposed"
            asked = self.absent(decision) + (self.present(decision) if is_proposal else [])
            identifiers = [each.name for each in asked if not each.is_path]
            if identifiers and (written := self._written(decision)) is not None:
                names.update(identifiers)
                starts.append(written)
        return self._history.definition_changes(names, min(starts), self._emit) if starts else {}


def _is_certain(mention: str, meant: list[str]) -> bool:
    """A bare `config.toml` may be a file that the program writes, with samples among the tests."""
    if "/" in mention.strip("/") or is_source(mention):
        return True
    if mention.endswith("/"):
        return meant == [mention.strip("/")]
    return len(meant) == 1 and role(meant[0]) != "test"
