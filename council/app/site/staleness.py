"""What today's code says about the decisions on show."""

from dataclasses import replace

from council.app.due import checker_for, due_among
from council.app.log.read import Log
from council.app.site.tied_code import tied_code
from council.app.workspace import Workspace
from council.model.due import DueReason
from council.model.errors import CouncilError
from council.model.state import Decision
from council.model.synthesis import Tripwire
from council.render.html.page_data import DriftNote, Health, StalenessReport, TiedCode, WireState
from council.repo.gaps import skipping_unreadable_history
from council.staleness.checker import StalenessChecker
from council.staleness.tripwires import Trip, wire_reason

NOT_CHECKED = StalenessReport(caveat="Today's code was not checked. `council view` does that.")


def check_staleness(
    workspace: Workspace, log: Log, only: Decision | None = None
) -> StalenessReport:
    """Checks every decision, or the `only` one, against today's code.

    If git fails on the work tree, the report says so, since the log can still be shown.
    """
    log = replace(log, decisions=[only]) if only else log
    try:
        with checker_for(workspace) as checker:
            return _report(workspace, checker, log, whole=only is None)
    except CouncilError as error:
        return StalenessReport(caveat=workspace.redact(f"Today's code was not checked. {error}"))


def _report(
    workspace: Workspace, checker: StalenessChecker, log: Log, whole: bool
) -> StalenessReport:
    watched = [each for each in log.decisions if each.stands or each.status == "proposed"]
    trips = checker.tripped(watched)
    report = due_among(workspace, checker, log, checker.record_log if whole else None)
    reasons = {each.decision.id: each.reasons for each in report.due}
    code = _code_of_adrs(workspace, checker, log)
    health = {}
    for each in log.decisions:
        found = reasons.get(each.id, [])
        wires = _wire_states(each, found, trips, report.history_known)
        health[each.id] = Health(found, wires, _notes(checker, found), code.get(each.id, []))
    due = [(each.decision, each.reasons) for each in report.due]
    caveat = report.history_gap.notice if report.history_gap else ""
    paths = {path for each in log.decisions for path in each.recorded_paths}
    folders = {x for x in paths if checker.code.paths.matching(x) not in ([], [x])}
    return StalenessReport(due, health, caveat, checker.code.id, folders)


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


def _wire_states(
    decision: Decision, reasons: list[DueReason], trips: dict[Tripwire, Trip], history_known: bool
) -> dict[Tripwire, WireState]:
    """A proposal has not taken effect, so it has no churn, and no reasons to be due."""
    if not decision.stands and decision.status != "proposed":
        return {}
    settled = {key for entry in decision.entries for key in entry.settles if decision.stands}
    due = {each.key: each for each in reasons if each.kind == "tripwire"}
    states = {}
    for assumption, wire in decision.wires:
        key = wire_reason(assumption, wire).key if due or settled else ""
        if trip := due.get(key) if decision.stands else trips.get(wire):
            place = f"{trip.path}:{trip.line}" if trip.line else trip.path or ""
            states[wire] = WireState("tripped", place)
        elif key in settled:
            states[wire] = WireState("settled")
        else:
            checked = wire.kind != "churn" or (decision.stands and history_known)
            states[wire] = WireState("quiet" if checked else "unchecked")
    return states
