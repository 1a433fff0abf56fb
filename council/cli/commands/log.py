"""Reading the log: `list`, `show`, `diff`, `why` and `stats`."""

from datetime import datetime
from typing import Annotated

import typer
from typer import Argument, Option

from council.cli.commands import options as opt

app = typer.Typer()
_DAY = ["%Y-%m-%d"]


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
    from council.app.log.browse import list_decisions
    from council.app.workspace import Workspace
    from council.cli import screen
    from council.cli.views.listing import show_decisions

    filters = (query, statuses or (), path, opt.day(since), opt.day(until))
    listing = list_decisions(Workspace.open(), *filters)
    screen.warn_of_damage(listing.damage)
    for warning in listing.warnings:
        screen.warn(warning)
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
    from council.app.log.browse import show
    from council.app.workspace import Workspace
    from council.cli import screen
    from council.cli.views.timeline import show_timeline

    timeline = show(Workspace.open(), reference)
    screen.warn_of_damage(timeline.damage)
    for warning in timeline.warnings:
        screen.warn(warning)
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
    from council.app.log.browse import diff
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
def why(
    place: Annotated[str, Argument(metavar="PATH[:LINE]", help="A file, a folder, or one line.")],
    history: Annotated[
        bool, Option("--history", help="Show a line's commits and reverts, and not its decisions.")
    ] = False,
    as_json: opt.Json = False,
) -> None:
    """Show the decisions behind some code."""
    from council.app.log.why import why
    from council.app.workspace import Workspace
    from council.cli import screen
    from council.cli.views.listing import show_explanation, show_line_history

    explanation = why(Workspace.open(), place, history)
    screen.warn_of_damage(explanation.damage, explanation.history_gap)
    for warning in explanation.warnings:
        screen.warn(warning)
    if as_json:
        found = explanation.history if history else explanation.links
        screen.as_json([each.as_json() for each in found])
    elif history:
        show_line_history(explanation)
    else:
        show_explanation(explanation)


@app.command()
def stats(as_json: opt.Json = False) -> None:
    """Score each seat, the vote and the chair against outcomes."""
    from council.app.log.browse import stats
    from council.app.workspace import Workspace
    from council.cli import screen
    from council.cli.views.stats import show_scores

    scores, damage = stats(Workspace.open())
    screen.warn_of_damage(damage)
    if as_json:
        screen.as_json([score.as_json() for score in scores])
    elif scores:
        show_scores(scores)
    else:
        screen.line("No panel has deliberated here yet. Run `council decide`.")
