"""The standing decisions that a change touches, and the tripwires that it trips."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date

from council.app.staleness.watch import StalenessChecker
from council.app.workspace import Workspace
from council.model.evidence import AnchoredFile, Fact
from council.model.globs import PathSet
from council.model.state import Decision
from council.model.synthesis import Tripwire
from council.model.text import clip
from council.repo.gaps import history_gap, skipping_unreadable_history
from council.repo.merging import apply_edits
from council.repo.subject import Subject
from council.staleness.evaluate import churn_span
from council.staleness.rules import changed_lines
from council.staleness.tripwires import SourceTree, well_formed, wire_reason


@dataclass(frozen=True)
class Governed:
    facts: list[Fact] = field(default_factory=list)  # tripwires first
    unchecked: list[str] = field(default_factory=list)  # the wires that history cannot answer for


def governance_facts(
    workspace: Workspace,
    subject: Subject,
    files: Sequence[AnchoredFile],
    decisions: Sequence[Decision],
) -> list[Fact]:
    return govern(workspace, subject, files, decisions).facts


def govern(
    workspace: Workspace,
    subject: Subject,
    files: Sequence[AnchoredFile],
    decisions: Sequence[Decision],
) -> Governed:
    """Holds the change against its base, and against each target that has moved on since.

    A wire that was already tripped there is not this change's doing.
    """
    standing = [decision for decision in decisions if decision.stands]
    if not (standing and files and subject.base):
        return Governed()
    wired = any(decision.wires for decision in standing)
    trips: dict[tuple[str, Tripwire], Fact | str] = {}
    touched: list[Fact] = []
    for commit in dict.fromkeys([subject.base, *(subject.targets if wired else ())]):
        with StalenessChecker(workspace, Subject(commit, commit, None, "")) as before:
            trial = _Trial(workspace, before, commit, subject, files)
            trips = dict(trial.trips(standing)) | trips
            touched = touched or list(trial.touched(standing))
    facts = [*(each for each in trips.values() if isinstance(each, Fact)), *touched]
    redact = workspace.redact
    return Governed(
        [fact.model_copy(update={"text": redact(fact.text)}) for fact in facts],
        [redact(each) for each in trips.values() if isinstance(each, str)],
    )


class _Trial:
    """The change, applied to one commit."""

    def __init__(
        self,
        workspace: Workspace,
        before: StalenessChecker,
        commit: str,
        subject: Subject,
        files: Sequence[AnchoredFile],
    ) -> None:
        self._workspace, self._before, self._commit = workspace, before, commit
        self._subject, self._files = subject, files
        self._names = {name: file for file in files for name in (file.path, file.old_path) if name}
        for file in files:
            if file.before:  # the target may have moved it
                self._names.setdefault(before.renamed(file.old_path or file.path), file)
        self._changed = PathSet(self._names)

    def touched(self, standing: list[Decision]) -> Iterator[Fact]:
        for decision in standing:
            if paths := [path for each in decision.paths for path in self._edited(each)]:
                contested = ", contested" * (decision.status == "contested")
                title = clip(decision.title, 100)
                text = f'{paths[0]} is governed by "{title}" ({decision.id}{contested}).'
                yield Fact(kind="decision", text=text, path=paths[0], decision=decision.id)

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
        wires, today = [wire for _, _, wire in near], date.today()
        already = self._before.code.tripped(wires, today, self._before.renamed)
        trips = self._after().tripped([w for w in wires if w not in already], today, self._renamed)
        for decision, assumption, wire in near:
            tripped = self._churns(decision, wire) if wire.kind == "churn" else wire in trips
            source = f'See "{clip(decision.title, 100)}" ({decision.id}).'
            if tripped is None:
                gap = history_gap(self._workspace.repo)
                text = f"It is unknown whether {wire.description}. {source} {gap and gap.notice}"
                yield (decision.id, wire), text
            elif tripped:
                trip, first = trips.get(wire), self._edited(wire.glob)[0]
                path, line = (trip.path, trip.line) if trip and trip.path else (first, None)
                reason = wire_reason(assumption, wire, f"at {path}" + f":{line}" * bool(line))
                text = f"{reason.text} {source}"
                fact = Fact(kind="tripwire", text=text, path=path, line=line, decision=decision.id)
                yield (decision.id, wire), fact

    def _edited(self, pattern: str) -> list[str]:
        """Under the pattern as written too: a file may return to a path that it was moved from."""
        renamed = self._before.renamed(pattern)
        return self._changed.matching(renamed) or self._changed.matching(pattern)

    def _renamed(self, glob: str) -> str:
        name = self._before.renamed(glob)
        file = self._names.get(name)
        return file.path if file and file.old_path else name

    def _after(self) -> SourceTree:
        repo, tree = self._workspace.repo, self._subject.tree
        if self._commit != self._subject.base:
            tree = apply_edits(repo, self._commit, tree, self._files, self._before.renamed)
        return SourceTree(repo, tree, self._workspace.settings.records)

    def _churns(self, decision: Decision, wire: Tripwire) -> bool | None:
        """Whether this change passes the limit. None if the lines so far cannot be counted."""
        repo, past, limit = self._workspace.repo, self._before.past, int(wire.value)
        files = {self._names[path].path: self._names[path] for path in self._edited(wire.glob)}
        own = sum(file.added + file.removed for file in files.values())
        with skipping_unreadable_history(repo):
            span = churn_span(past, decision, wire)
            so_far = changed_lines(span)
            if so_far + own > limit:
                return so_far <= limit
            if past.history.complete or past.history.knows_all_after(span.landing):
                return False
        return None
