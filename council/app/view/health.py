"""What today's code says about the decisions on show."""

from contextlib import nullcontext
from dataclasses import dataclass, field

from council.app.due import Due, due
from council.app.log import Log
from council.app.watch import Watch
from council.app.workspace import Workspace
from council.evidence.tripwires import Trip, wire_reason
from council.model.due import Reason
from council.model.errors import CouncilError
from council.model.state import Decision
from council.model.synthesis import Tripwire
from council.render.html.dossier import Health, WireState

_SHALLOW = "This clone is shallow, so reverts, fixes and churn may have been missed."
_QUIET, _SETTLED, _UNCHECKED = WireState("quiet"), WireState("settled"), WireState("unchecked")


@dataclass(frozen=True)
class Checkup:
    due: list[Due] = field(default_factory=list)
    health: dict[str, Health] = field(default_factory=dict)  # by decision
    caveat: str = ""


def check_up(workspace: Workspace, log: Log) -> Checkup:
    """A log can be read even when the code cannot be checked, as in the middle of a merge."""
    proposed = [each for each in log.decisions if each.status == "proposed" and each.wires]
    try:
        with Watch(workspace) if proposed else nullcontext() as watch:
            report = due(workspace, log, watch)
            trips = watch.tripped(proposed) if watch else {}
    except CouncilError as error:
        return Checkup(caveat=workspace.redact(f"Today's code was not checked. {error}"))
    reasons = {each.decision.id: each.reasons for each in report.due}
    health = {each.id: Health([], _proposed_wires(each, trips)) for each in proposed}
    for each in log.decisions:
        if each.stands:
            found = reasons.get(each.id, [])
            health[each.id] = Health(found, _standing_wires(each, found, report.history_known))
    return Checkup(report.due, health, "" if report.history_known else _SHALLOW)


def _standing_wires(
    decision: Decision, reasons: list[Reason], history_known: bool
) -> dict[Tripwire, WireState]:
    settled = {key for entry in decision.entries for key in entry.settles}
    by_key, states = {reason.key: reason for reason in reasons}, {}
    for assumption, wire in decision.wires:
        key = wire_reason(assumption, wire).key if by_key or settled else ""
        if reason := by_key.get(key):
            states[wire] = _tripped(Trip(reason.path, reason.line))
        elif key in settled:
            states[wire] = _SETTLED
        else:
            states[wire] = _QUIET if history_known or wire.kind != "churn" else _UNCHECKED
    return states


def _proposed_wires(decision: Decision, trips: dict[Tripwire, Trip]) -> dict[Tripwire, WireState]:
    """Churn is counted from when a decision takes effect, which a proposal has not."""
    return {
        wire: _tripped(trips[wire]) if wire in trips else _QUIET
        for _, wire in decision.wires
        if wire.kind != "churn"
    }


def _tripped(trip: Trip) -> WireState:
    return WireState("tripped", f"{trip.path}:{trip.line}" if trip.line else trip.path or "")
