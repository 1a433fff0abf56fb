"""What today's code says about the decisions on show."""

from dataclasses import dataclass, field, replace

from council.app.due import checker_for, due_among
from council.app.log.read import Log
from council.app.site.tied_code import tied_code
from council.app.workspace import Workspace
from council.model.due import DueReason
from council.model.errors import CouncilError
from council.model.state import Decision
from council.model.synthesis import Tripwire
from council.render.html.page_data import DriftNote, DueRow, Health, TiedCode, WireState
from council.repo.gaps import skipping_unreadable_history
from council.staleness.checker import StalenessChecker
from council.staleness.tripwires import Trip, wire_reason

_QUIET, _SETTLED, _UNCHECKED = WireState("quiet"), WireState("settled"), WireState("unchecked")


@dataclass(frozen=True)
class StalenessReport:
    due: list[DueRow] = field(default_factory=list)  # most urgent first
    health: dict[str, Health] = field(default_factory=dict)  # by decision
    caveat: str = ""
    tree: str = ""  # the code that was checked, with any uncommitted edits
    folders: frozenset[str] = frozenset()  # those of the decisions' paths that are folders today


def check_staleness(
    workspace: Workspace, log: Log, only: Decision | None = None
) -> StalenessReport:
    """Checks every decision, or the `only` one, against today's code.

    If git fails on the work tree, the report says so, since the log can still be shown.
    """
    log = replace(log, decisions=[only]) if only else log
    try:
        with checker_for(workspace) as checker:
            record_log = None if only else checker.record_log
            proposed = [each for each in log.decisions if each.status == "proposed" and each.wires]
            trips = checker.tripped([*proposed, *(each for each in log.decisions if each.stands)])
            report = due_among(workspace, checker, log, record_log)
            notes = {each.decision.id: _notes(checker, each.reasons) for each in report.due}
            code = _code_of_adrs(workspace, checker, log)
            paths = {path for each in log.decisions for path in each.recorded_paths}
            folders = frozenset(x for x in paths if checker.code.paths.matching(x) not in ([], [x]))
    except CouncilError as error:
        return StalenessReport(caveat=workspace.redact(f"Today's code was not checked. {error}"))
    reasons = {each.decision.id: each.reasons for each in report.due}
    health = {}
    for each in log.decisions:
        found, wires = reasons.get(each.id, []), []
        if each.stands:
            wires = _standing_wires(each, found, report.history_known)
        elif each.status == "proposed":
            wires = _proposed_wires(each, trips)
        health[each.id] = Health(found, wires, notes.get(each.id, []), code.get(each.id, []))
    rows = [DueRow(each.decision, each.reasons, each.decision.id in health) for each in report.due]
    caveat = report.history_gap.notice if report.history_gap else ""
    return StalenessReport(rows, health, caveat, checker.code.id, folders)


def _notes(checker: StalenessChecker, reasons: list[DueReason]) -> list[DriftNote]:
    return [
        DriftNote(x.name, x.line, x.commit, checker.past.named(commit), reason.kind == "shipped")
        for reason in reasons
        for x in reason.names
        if (commit := checker.past.history.commit(x.commit))
    ]


def _code_of_adrs(
    workspace: Workspace, checker: StalenessChecker, log: Log
) -> dict[str, list[TiedCode]]:
    found = {}
    if adrs := [each for each in log.decisions if each.adr]:
        code = checker.decision_code(adrs)
        for each in adrs:
            with skipping_unreadable_history(workspace.repo):
                found[each.id] = tied_code(code, each, workspace.screen)
    return found


def _standing_wires(
    decision: Decision, reasons: list[DueReason], history_known: bool
) -> list[WireState]:
    settled = {key for entry in decision.entries for key in entry.settles}
    tripped, states = {each.key: each for each in reasons if each.kind == "tripwire"}, []
    for assumption, wire in decision.wires:
        key = wire_reason(assumption, wire).key if tripped or settled else ""
        if reason := tripped.get(key):
            states.append(_tripped(Trip(reason.path, reason.line)))
        elif key in settled:
            states.append(_SETTLED)
        else:
            states.append(_QUIET if history_known or wire.kind != "churn" else _UNCHECKED)
    return states


def _proposed_wires(decision: Decision, trips: dict[Tripwire, Trip]) -> list[WireState]:
    """Gives each tripwire's state. Churn is unchecked, since a proposal has not taken effect."""
    return [
        _tripped(trips[wire]) if wire in trips else _UNCHECKED if wire.kind == "churn" else _QUIET
        for _, wire in decision.wires
    ]


def _tripped(trip: Trip) -> WireState:
    return WireState("tripped", f"{trip.path}:{trip.line}" if trip.line else trip.path or "")
