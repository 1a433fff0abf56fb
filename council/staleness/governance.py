"""The decisions that bear on a change, and the tripwires that it trips."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field

from council.model.evidence import AnchoredFile, Fact
from council.model.globs import PathSet
from council.model.state import Decision
from council.model.synthesis import Tripwire
from council.privacy.screen import Screen
from council.relevance.explain import decision_fact
from council.relevance.focus import Focus
from council.relevance.ranking import LEADING, Ranked, rank
from council.repo.diff import FileChange
from council.repo.gaps import history_gap, skipping_unreadable_history
from council.repo.repository import Repository
from council.repo.source_tree import SourceTree
from council.repo.subject import Subject
from council.repo.trees import apply_edits
from council.staleness.checker import StalenessChecker
from council.staleness.tripwires import (
    Trip,
    WireChecker,
    see_decision,
    unchecked_notice,
    utf16_cause,
    well_formed,
    wire_reason,
)


@dataclass(frozen=True)
class Governed:
    facts: list[Fact] = field(default_factory=list)  # tripwires, then decisions by relevance
    unchecked: list[str] = field(default_factory=list)  # a notice for each wire that has no answer


def govern(
    repo: Repository,
    records: str,
    screen: Screen,
    subject: Subject,
    changes: Sequence[FileChange],
    decisions: Sequence[Decision],
    adrs_at: str | None,
) -> Governed:
    """Checks the change against its base, and against each target that has moved on since.

    A wire that was already tripped there is not this change's doing.
    """
    standing = [decision for decision in decisions if decision.stands]
    live = [each for each in decisions if each.stands or (each.adr and not each.has_ended)]
    if not (live and changes and subject.base):
        return Governed()
    files = [change.anchored for change in changes]
    wired = any(decision.wires for decision in standing)
    trips: dict[tuple[str, Tripwire], Fact | str] = {}
    ranked: list[Ranked] = []
    for commit in dict.fromkeys([subject.base, *(subject.targets if wired else ())]):
        base = Subject(commit, commit, None, "")
        with StalenessChecker(repo, base, records, screen, adrs_at) as before:
            change = _AppliedChange(before, commit, subject, files)
            trips = dict(change.trips(standing)) | trips
            if commit == subject.base:
                ranked = rank(before.decision_code(live), Focus.of(changes, screen.ignored), live)
    redact = screen.redact
    facts = [each for each in trips.values() if isinstance(each, Fact)]
    facts += [decision_fact(each, redact, place < LEADING) for place, each in enumerate(ranked)]
    return Governed(
        [fact.model_copy(update={"text": redact(fact.text)}) for fact in facts],
        [redact(each) for each in trips.values() if isinstance(each, str)],
    )


class _AppliedChange:
    """The change, applied to one commit."""

    def __init__(
        self,
        before: StalenessChecker,
        commit: str,
        subject: Subject,
        files: Sequence[AnchoredFile],
    ) -> None:
        self._repo, self._before, self._commit = before.code.repo, before, commit
        self._subject, self._files = subject, files
        self._names = {name: file for file in files for name in (file.path, file.old_path) if name}
        for file in files:
            if file.before:  # the target may have moved it
                self._names.setdefault(before.renamed(file.old_path or file.path), file)
        self._changed = PathSet(self._names)

    def trips(self, standing: list[Decision]) -> Iterator[tuple[tuple[str, Tripwire], Fact | str]]:
        """By decision and wire: a fact if it trips, or a sentence if that cannot be told."""
        near = [
            (decision, assumption, wire)
            for decision in standing
            for assumption, wire in decision.wires
            if wire.kind != "date" and well_formed(wire) and self._edited(wire.glob)
        ]
        if not near:
            return
        wires = [wire for _, _, wire in near]
        already = self._before.wires.tripped(wires)
        after = WireChecker(self._tree_after(), self._renamed, proposed=self._names)
        trips = after.tripped(wire for wire in wires if wire not in already)
        for decision, assumption, wire in near:
            key = decision.id, wire
            tripped = self._churns(decision, wire) if wire.kind == "churn" else wire in trips
            if tripped is None:
                gap = history_gap(self._repo)
                yield key, unchecked_notice(decision, wire, gap.notice if gap else "")
            elif tripped:
                trip = trips.get(wire, Trip())
                trip = trip if trip.path else Trip(self._edited(wire.glob)[0])
                reason = wire_reason(assumption, wire, f"at {trip.place}")
                text = f"{reason.text} {see_decision(decision)}"
                yield key, Fact(kind="tripwire", text=text, decision=decision.id, **asdict(trip))
            elif unread := [path for path in after.unchecked.get(wire, ()) if path in self._names]:
                yield key, unchecked_notice(decision, wire, utf16_cause(unread[0]))

    def _edited(self, pattern: str) -> list[str]:
        """The changed files under the pattern's present name, or else under the name as written."""
        renamed = self._before.renamed(pattern)
        return self._changed.matching(renamed) or self._changed.matching(pattern)

    def _renamed(self, glob: str) -> str:
        name = self._before.renamed(glob)
        file = self._names.get(name)
        return file.path if file and file.old_path else name

    def _tree_after(self) -> SourceTree:
        repo, tree = self._repo, self._subject.tree
        if self._commit != self._subject.base:
            tree = apply_edits(repo, self._commit, tree, self._files, self._before.renamed)
        return SourceTree(repo, tree, self._before.code.records)

    def _churns(self, decision: Decision, wire: Tripwire) -> bool | None:
        """Whether this change passes the limit. None if the lines so far cannot be counted."""
        repo, past, limit = self._repo, self._before.past, int(wire.value)
        files = {self._names[path].path: self._names[path] for path in self._edited(wire.glob)}
        own = sum(file.added + file.removed for file in files.values())
        with skipping_unreadable_history(repo):
            span = past.churn_span(decision, wire.glob)
            so_far = span.changed_lines()
            if so_far + own > limit:
                return so_far <= limit
            if past.history.complete or past.history.knows_all_after(span.landing):
                return False
        return None
