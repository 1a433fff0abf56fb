"""Prints a newly added entry, and where it was saved."""

from council.app.log.recording import Recorded
from council.cli import screen
from council.cli.views.timeline import show_entry
from council.cli.views.verdict import spending


def show_recorded(recorded: Recorded, as_json: bool) -> None:
    entry, committed = recorded.entry, recorded.committed
    if as_json:
        screen.as_json(recorded.as_json())
    else:
        show_entry(entry, recorded.earlier, recorded.timeline)
        screen.line()
        where = f"  committed as {committed.sha[:7]}" if committed and committed.sha else ""
        screen.line("Record  ", (f"{entry.path}/README.md", "id"), (where, "dim"))
        if entry.meta.kind == "decide" and entry.meta.ballot != "change":
            screen.line(
                (f"It stands once you run: council accept {entry.meta.decision[-6:]}", "dim")
            )
        if recorded.reused and not entry.meta.panel:
            screen.line(("This was already recorded, so nothing was added.", "dim"))
        elif recorded.reused:
            screen.line(
                ("Nothing has changed since, so no model was called. --fresh asks again.", "dim")
            )
        elif entry.meta.calls:
            screen.line((spending(entry), "dim"))
    if committed and committed.advice:
        screen.warn(f"The record is saved but not committed: {committed.advice}")
