"""The standing decisions that a change touches, and the tripwires that it trips."""

from collections.abc import Sequence
from datetime import date

from council.app.staleness.watch import Watch
from council.app.workspace import Workspace
from council.evidence.aftermath.signs import changed_lines
from council.evidence.tripwires import Code, well_formed, wire_reason
from council.model.evidence import AnchoredFile, Fact
from council.model.globs import PathSet
from council.model.state import Decision
from council.model.synthesis import Tripwire
from council.model.text import clip
from council.repo.subject import Subject


def governance_facts(
    workspace: Workspace,
    subject: Subject,
    files: Sequence[AnchoredFile],
    decisions: Sequence[Decision],
) -> list[Fact]:
    """Tripwires first. A wire that was already tripped at the base is not this change's doing."""
    standing = [decision for decision in decisions if decision.stands]
    if not (standing and files and subject.base):
        return []
    names = {name: file for file in files for name in (file.path, file.old_path) if name}
    changed = PathSet(names)
    with Watch(workspace, Subject(subject.base, subject.base, None, "")) as before:
        trips = _trips(workspace, before, subject.tree, names, standing)
        touched = []
        for decision in standing:
            patterns = map(before.renamed, decision.paths)
            if path := next((path for each in patterns for path in changed.matching(each)), None):
                contested = ", contested" * (decision.status == "contested")
                title = clip(decision.title, 100)
                text = f'{path} is governed by "{title}" ({decision.id}{contested}).'
                touched.append(Fact(kind="decision", text=text, path=path, decision=decision.id))
    redact = workspace.redact
    return [fact.model_copy(update={"text": redact(fact.text)}) for fact in [*trips, *touched]]


def _trips(
    workspace: Workspace,
    before: Watch,
    tree: str,
    names: dict[str, AnchoredFile],
    standing: list[Decision],
) -> list[Fact]:
    changed = PathSet(names)
    near = [
        (decision, assumption, wire)
        for decision in standing
        for assumption, wire in decision.wires
        if wire.kind != "date" and well_formed(wire) and changed.matching(before.renamed(wire.glob))
    ]

    def renamed_by_change(glob: str) -> str:
        name = before.renamed(glob)
        return names[name].path if name in names else name

    wires = [wire for _, _, wire in near]
    already = before.code.tripped(wires, date.today(), before.renamed)
    after = Code(workspace.repo, tree, workspace.settings.records)
    trips = after.tripped([w for w in wires if w not in already], date.today(), renamed_by_change)
    facts = []
    for decision, assumption, wire in near:
        paths = changed.matching(before.renamed(wire.glob))
        if wire in trips or _passes_churn(
            before, decision, wire, {names[p].path: names[p] for p in paths}
        ):
            trip = trips.get(wire)
            path, line = (trip.path, trip.line) if trip and trip.path else (paths[0], None)
            reason = wire_reason(assumption, wire, f"at {path}:{line}" if line else f"at {path}")
            text = f'{reason.text} See "{clip(decision.title, 100)}" ({decision.id}).'
            facts.append(
                Fact(kind="tripwire", text=text, path=path, line=line, decision=decision.id)
            )
    return facts


def _passes_churn(
    before: Watch, decision: Decision, wire: Tripwire, files: dict[str, AnchoredFile]
) -> bool:
    if wire.kind != "churn":
        return False
    start = None if decision.operative is decision.change else decision.operative
    so_far = changed_lines(before.past.of(decision, start, [wire.glob]))
    return so_far <= int(wire.value) < so_far + sum(f.added + f.removed for f in files.values())
