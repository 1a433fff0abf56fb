"""Reading the log: `list`, `show`, `diff`, `stats` and `export`."""

from dataclasses import asdict
from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from council.cli.commands import options as opt

app = typer.Typer()
_DAY = ["%Y-%m-%d"]
Output = Annotated[
    Path | None,
    Option("--output", metavar="DIR", help="By default, your folder of ADRs or else doc/adr."),
]


@app.command("list")
def list_decisions(
    query: Annotated[
        str,
        Argument(metavar="QUERY", help="Words that the record must hold.", show_default=False),
    ] = "",
    statuses: Annotated[
        list[str] | None, Option("--status", metavar="STATUS", help="Only this status. Repeatable.")
    ] = None,
    path: Annotated[str | None, Option(metavar="PATH", help="Only those about this path.")] = None,
    since: Annotated[
        datetime | None, Option(formats=_DAY, metavar="DATE", help="On or after.")
    ] = None,
    until: Annotated[
        datetime | None, Option(formats=_DAY, metavar="DATE", help="On or before.")
    ] = None,
    as_json: opt.Json = False,
) -> None:
    """List and search decisions, existing ADRs included."""
    from council.app.log.listing import list_decisions
    from council.app.workspace import Workspace
    from council.cli import screen
    from council.cli.views.listing import show_decisions

    filters = (query, statuses or (), path, opt.day(since), opt.day(until))
    listing = list_decisions(Workspace.open(), *filters)
    screen.warn_of_damage(listing.damage, more=listing.warnings)
    if as_json:
        screen.as_json([decision.as_json() for decision in listing.decisions])
    elif listing.decisions:
        show_decisions(listing.decisions)
    else:
        screen.line(
            "No decision matches." if any(filters) else "No decisions yet. Run `council decide`."
        )


@app.command()
def show(reference: opt.Id, as_json: opt.Json = False) -> None:
    """Show a decision's whole timeline."""
    from council.app.log.timeline import show
    from council.app.workspace import Workspace
    from council.cli import screen
    from council.cli.views.timeline import show_timeline

    timeline = show(Workspace.open(), reference)
    screen.warn_of_damage(timeline.damage, more=timeline.warnings)
    if as_json:
        screen.as_json(timeline.as_json())
    else:
        show_timeline(timeline)


@app.command()
def diff(
    reference: opt.Id,
    then: Annotated[
        str | None,
        Option("--from", metavar="VERDICT", help="A verdict's number from 1, or part of its id."),
    ] = None,
    now: Annotated[
        str | None, Option("--to", metavar="VERDICT", help="Likewise; the latest by default.")
    ] = None,
    as_json: opt.Json = False,
) -> None:
    """Compare two verdicts of a decision."""
    from council.app.log.timeline import diff
    from council.app.workspace import Workspace
    from council.cli import screen
    from council.cli.views.comparison import show_comparison

    comparison = diff(Workspace.open(), reference, then, now)
    if as_json:
        screen.as_json(comparison.as_json())
    else:
        screen.line(("Then against now", "bold"), "  ", screen.toned(comparison.ruling or ""))
        show_comparison(comparison)


@app.command()
def stats(as_json: opt.Json = False) -> None:
    """Score each seat, the vote and the chair against outcomes."""
    from council.app.log.read import read_log
    from council.app.log.stats import score_seats
    from council.app.workspace import Workspace
    from council.cli import screen
    from council.cli.views.stats import show_scores

    log = read_log(workspace := Workspace.open())
    scores = score_seats(workspace, log)
    screen.warn_of_damage(log.damage)
    if as_json:
        screen.as_json([score.as_json() for score in scores])
    elif scores:
        show_scores(scores)
    else:
        screen.line("No panel has deliberated here yet. Run `council decide`.")


@app.command()
def export(output: Output = None, as_json: opt.Json = False) -> None:
    """Write the decisions as numbered ADR files for other tools."""
    from council.app.log.export import export
    from council.app.workspace import Workspace
    from council.cli import screen
    from council.model.text import count

    done = export(Workspace.open(), output)
    screen.warn_of_damage(done.damage)
    for file in done.files:
        if file.action == "edited":
            screen.warn(f"{file.path} was left as it is: it has been edited since its export.")
    for path in done.orphans:
        screen.warn(f"{path} was left as it is: its decision is not in the log.")
    if as_json:
        screen.as_json(asdict(done))
    elif not done.files:
        screen.line("council has recorded no decision here, so there is nothing to export.")
    else:
        written = [file for file in done.files if file.action in ("created", "updated")]
        screen.table([[file.action, (file.path, "id")] for file in written])
        screen.line(
            f"{count(len(done.files), 'decision')} in {done.folder}; {len(written)} written."
        )
