"""Whether a recorded pass may still open the gate."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from council.app.workspace import Workspace
from council.model.base import digest
from council.model.entry import STATUS_AFTER, Entry, UnreadableEntry
from council.model.state import Decision, EntrySummary
from council.model.synthesis import Gate, Notice
from council.repo.patch import Patch


def mark_gate_passed_locally(workspace: Workspace, entry: Entry) -> None:
    """Remembers that a passed gate came from a deliberation in this clone."""
    if entry.synthesis and entry.synthesis.gate and entry.synthesis.gate.passed:
        with suppress(OSError):
            (mark := _mark(workspace, entry)).parent.mkdir(parents=True, exist_ok=True)
            mark.touch()


def is_gate_trusted(workspace: Workspace, entry: Entry) -> bool:
    """Whether the entry's gate result may be believed.

    Anyone who can commit can write a record, so a pass counts only if it was earned here.
    """
    gate = entry.verdict.gate
    if not gate:
        return False
    return not gate.passed or entry in workspace.trusted_entries or _mark(workspace, entry).exists()


def objections(
    decision: Decision, patch: Patch, damage: Sequence[UnreadableEntry], verdict_id: str
) -> list[str]:
    """Why the pass in one of the decision's entries does not open the gate for this patch.

    A person may have ruled against the change, another verdict may object to it, or an entry that
    cannot be read may do either.
    """
    on_change = [entry for entry in decision.verdicts if patch.was_reviewed_in(entry.anchor)]
    reasons = _ruling_objections(decision, on_change)
    if own := next((entry for entry in on_change if entry.id == verdict_id), None):
        answered = {own.id, *decision.earlier_ids(own)}
        reasons += [
            f"{entry.id} says {entry.verdict} to this change"
            for entry in on_change
            if entry.objects and entry.id not in answered
        ]
        reasons += [
            f"{each.path} may overrule this verdict, and cannot be read ({each.problem})"
            for each in damage
            if each.path.startswith(f"{decision.path}/")
        ]
    return reasons


def with_gate_closed(entry: Entry, reasons: list[str]) -> Entry:
    """The entry as it is to be shown now. What is stored does not change."""
    synthesis = entry.verdict
    if not (reasons and synthesis.gate):
        return entry
    notices = [Notice(kind="overruled", text=f"The gate is closed: {each}.") for each in reasons]
    closed = {
        "gate": Gate(passed=False, reasons=[*reasons, *synthesis.gate.reasons]),
        "notices": [*notices, *synthesis.notices],
    }
    return replace(entry, synthesis=synthesis.model_copy(update=closed))


def _ruling_objections(decision: Decision, on_change: Sequence[EntrySummary]) -> list[str]:
    """A reason for each person's ruling against this change that no acceptance has lifted."""
    rulings = [entry for entry in decision.entries if entry.kind in ("accept", "reject", "retire")]
    reasons = []
    for ruling in decision.newest(rulings):
        known = decision.earlier_ids(ruling)
        ruled_on = decision.newest([entry for entry in decision.verdicts if entry.id in known])
        if ruling.kind != "accept" and any(entry in on_change for entry in ruled_on):
            verb = STATUS_AFTER[ruling.kind]
            reasons.append(f"{ruling.author} {verb} this change, and `council accept` lifts that")
    return reasons


def _mark(workspace: Workspace, entry: Entry) -> Path:
    meta = entry.meta
    name = digest(meta.id, meta.input_key, meta.anchor.patch, meta.anchor.base)
    return workspace.repo.cache_dir / "passed" / name
