"""Prints which seats are ready, and what the others lack."""

from dataclasses import asdict

from council.app.setup.doctor import Report, SeatCheck
from council.cli import screen
from council.render.units import duration
from council.seats.discovery import WAYS_TO_GET_A_SEAT

_DOCUMENTED_ONLY = "Known from documentation only, and seated only on request"
_GROUPS = {
    "configured": "Your seats",
    "cli": "Coding agents",
    "http": "APIs and servers",
    "local": "Embedded",
}


def show_report(report: Report, whole: bool, as_json: bool) -> None:
    if as_json:
        fields = asdict(report)
        screen.as_json(fields if whole else {"seats": fields["seats"]})
        return
    if not whole:
        screen.table([_row(check) for check in report.seats])
        return
    place = "in a repository" if report.in_repository else "not in a repository"
    screen.table(
        [
            [("git", "bold"), f"{report.git}, {place}" if report.git else "not found"],
            [("Settings", "bold"), report.user_file],
            [("Panel", "bold"), ", ".join(report.panel) or "no seat was found"],
        ]
    )
    for group, title in _GROUPS.items():
        if checks := [each for each in report.seats if _group(each) == group]:
            screen.heading(title)
            _show_group(checks)
    if not report.panel:
        screen.heading("To get a seat")
        for way in WAYS_TO_GET_A_SEAT:
            screen.line(f"- {way}", indent=2)


def _show_group(checks: list[SeatCheck]) -> None:
    """Agents that are neither installed nor wanted share one line."""
    absent = [each for each in checks if _is_absent_agent(each)]
    screen.table([_row(check) for check in checks if check not in absent], indent=2)
    if absent:
        names = ", ".join(each.spec for each in absent)
        screen.paragraph(f"Not installed: {names}.", indent=2)
        screen.line(("`council seats install` shows how to install each.", "dim"), indent=2)
    if untried := ", ".join(each.spec for each in absent if each.documented_only):
        screen.paragraph(f"{_DOCUMENTED_ONLY}: {untried}.", "dim", indent=2)


def _is_absent_agent(check: SeatCheck) -> bool:
    wanted = check.configured or check.on_panel or check.resting or check.ping
    return check.kind == "cli" and check.installed is False and not wanted


def _group(check: SeatCheck) -> str:
    return "configured" if check.configured else check.kind


def _row(check: SeatCheck) -> list[screen.Piece]:
    state = ("ready", "good") if check.ready else ("no", "dim")
    sentences = [f"{check.detail}.", check.remedy]
    if (check.on_panel or check.configured) and not check.ready:
        state = ("broken", "bad")
    if check.resting:
        state = ("resting", "warn")
        sentences.append("It failed its last three runs; `council doctor --ping` wakes it.")
    if check.ping and check.ping.ok:
        sentences = [f"answered in {duration(check.ping.seconds)}."]
    elif check.ping:
        state, sentences = ("failed", "bad"), [check.ping.detail, check.ping.remedy]
    if check.documented_only:
        sentences.append(f"{_DOCUMENTED_ONLY}.")
    elif check.on_request and check.ready and not check.configured:
        sentences.append("Seated only on request.")
    return [(check.spec, "bold" if check.ready else ""), state, " ".join(filter(None, sentences))]
