"""The commands that need no model to check code: `check`, `due`, `why` and `context`."""

from contextlib import closing
from typing import Annotated

import typer
from typer import Argument, Option

from council.cli.commands import options as opt

app = typer.Typer()


@app.command()
def check(
    base: opt.Base = None,
    staged: opt.Staged = False,
    gate: Annotated[
        bool, Option("--gate", help="Exit with 1 if a tripwire trips or cannot be checked.")
    ] = False,
    as_json: opt.Json = False,
) -> None:
    """Say what history and standing decisions make of this change."""
    from council.app.check import check
    from council.app.requests import SubjectRequest
    from council.app.workspace import Workspace
    from council.cli import screen
    from council.cli.views.check import show_checked

    checked = check(Workspace.open(), SubjectRequest(base=base, staged=staged))
    screen.warn_of_damage(checked.damage, checked.history_gap)
    if as_json:
        screen.as_json(checked.as_json())
    else:
        show_checked(checked)
    if gate and not checked.passed:
        tripped = "Revisit or retire the decision, or change the code."
        remedy = "Not every tripwire could be checked." if checked.unchecked else tripped
        screen.warn(f"The gate did not pass. {remedy}")
        raise typer.Exit(1)


@app.command()
def due(
    everything: Annotated[
        bool, Option("--all", help="Show every one in full, however many screens it takes.")
    ] = False,
    owner: opt.Owner = None,
    as_json: opt.Json = False,
) -> None:
    """List the decisions that need another look, and why."""
    from council.app.due import due
    from council.app.workspace import Workspace
    from council.cli import screen
    from council.cli.views.board import progress_display
    from council.cli.views.due import show_due

    with closing(progress_display()) as progress:
        report = due(Workspace.open(), progress, owner)
    screen.warn_of_damage(report.damage, report.history_gap, report.unchecked)
    if as_json:
        screen.as_json([each.as_json() for each in report.due])
    else:
        show_due(report, everything)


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
    from council.cli.views.why import show_explanation, show_line_history

    explanation = why(Workspace.open(), place, history)
    screen.warn_of_damage(explanation.damage, explanation.history_gap, explanation.warnings)
    if as_json:
        found = explanation.history if history else explanation.links
        screen.as_json([each.as_json() for each in found])
    elif history:
        show_line_history(explanation)
    else:
        show_explanation(explanation)


@app.command()
@opt.with_groups
def context(
    subject: opt.SubjectOptions,
    panel: opt.SeatOptions,
    options: opt.Choices = None,
    research: opt.Research = False,
    full: Annotated[bool, Option("--full", help="Print each item's text too.")] = False,
    as_json: opt.Json = False,
) -> None:
    """Show what `decide` would send, to whom, and at what cost."""
    from council.app.deliberate.plan import preview
    from council.app.requests import DecideRequest, Observer
    from council.app.workspace import Workspace
    from council.cli import screen
    from council.cli.views.context import show_preview
    from council.cli.views.progress import PlainProgress

    request = DecideRequest(subject.request(), panel.request(research), options or ())
    result = preview(Workspace.open(), request, Observer(PlainProgress()))
    if as_json:
        screen.as_json(result.as_json())
    else:
        show_preview(result, full)
