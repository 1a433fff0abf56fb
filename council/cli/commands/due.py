"""`council due`."""

from contextlib import closing
from typing import Annotated

import typer

from council.cli.commands import options as opt

app = typer.Typer()


@app.command()
def due(
    everything: Annotated[
        bool, typer.Option("--all", help="Show every one in full, however many screens it takes.")
    ] = False,
    owner: opt.Owner = None,
    as_json: opt.Json = False,
) -> None:
    """List the decisions that need another look, and why."""
    from council.app.due import due
    from council.app.workspace import Workspace
    from council.cli import screen
    from council.cli.views.bars import job_progress
    from council.cli.views.due import show_due

    with closing(job_progress()) as progress:
        report = due(Workspace.open(), progress, owner)
    screen.warn_of_damage(report.damage, report.history_gap)
    for notice in report.unchecked:
        screen.warn(notice)
    if as_json:
        screen.as_json([each.as_json() for each in report.due])
    else:
        show_due(report, everything)
