"""`council due`."""

import typer

from council.cli.commands import options as opt

app = typer.Typer()


@app.command()
def due(as_json: opt.Json = False) -> None:
    """List the decisions that need another look, and why."""
    from council.app.due import due
    from council.app.workspace import Workspace
    from council.cli import screen
    from council.cli.views.findings import show_due
    from council.cli.views.progress import PlainProgress

    report = due(Workspace.open(), PlainProgress())
    screen.warn_of_damage(report.damage, report.history_gap)
    for notice in report.unchecked:
        screen.warn(notice)
    if as_json:
        screen.as_json([each.as_json() for each in report.due])
    else:
        show_due(report)
