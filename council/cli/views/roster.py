"""Prints the panel's seats, and the commands that install coding agents."""

from dataclasses import asdict

from council.app.setup.roster import Roster, RosterRow
from council.app.setup.vendors import VendorCommand
from council.cli import screen

_COLUMNS = ("seat", "model", "role", "last peer rank", "the code goes to")


def show_roster(panel: Roster, as_json: bool) -> None:
    if as_json:
        screen.as_json(asdict(panel))
        return
    if panel.seats:
        origin = "found on this machine" if panel.origin == "found" else f"from {panel.origin}"
        screen.line(("Panel", "bold"), f"  {origin}")
        rows = [[(name, "dim") for name in _COLUMNS], *map(_row, panel.seats)]
        screen.table(rows, indent=2)
        if not any(row.chair for row in panel.seats):
            screen.line("The fastest seat chairs.", indent=2)
    for text in [*panel.notes, *(panel.problem or "").splitlines()]:
        screen.line(text)


def show_initialised(steps: list[str], panel: Roster, as_json: bool) -> None:
    if as_json:
        screen.as_json({"steps": steps, "panel": asdict(panel)})
        return
    for row in "\n".join(steps).splitlines():
        screen.line(row)
    screen.line()
    show_roster(panel, as_json=False)
    if not panel.problem:
        screen.line()
        screen.line("Commit any new files, then run `council decide` on a branch.")
        screen.line("For a coding agent: `claude mcp add council -- council mcp`, or its like.")


def show_commands(commands: list[VendorCommand], applied: bool, as_json: bool) -> None:
    if as_json:
        screen.as_json([asdict(each) | {"applied": applied} for each in commands])
        return
    screen.table(
        [
            [(each.provider, "bold"), each.action, "free tier" * each.free_tier, each.typed]
            for each in commands
        ]
    )
    screen.line()
    if applied:
        screen.line("Done. Sign in with `council seats login AGENT`.")
    else:
        screen.line("Nothing was run. To run one: `council seats install AGENT --apply`.")


def _row(row: RosterRow) -> list[tuple[str, str]]:
    chair = "chair" if row.votes else "chair only"
    rank = row.last_rank
    return [
        (row.name, "bold"),
        (":".join(filter(None, [row.provider, row.model])), ""),
        (", ".join(filter(None, [row.perspective, chair * row.chair])) or "-", ""),
        (f"{rank.rank} of {rank.of}" if rank else "-", ""),
        (row.recipient or "-", ""),
    ]
