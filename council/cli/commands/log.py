"""`council list` and `council show`."""

import typer

from council.cli import options as opt

app = typer.Typer()


@app.command("list")
def list_decisions(as_json: opt.Json = False) -> None:
    """List the decisions."""
    from council.app.log import read_log
    from council.app.workspace import Workspace
    from council.cli import screen

    log = read_log(Workspace.open())
    screen.warn_of_damage(log.damage)
    if as_json:
        screen.as_json(
            [
                {"id": d.id, "title": d.title, "status": d.status, "date": d.date, "path": d.path}
                for d in log.decisions
            ]
        )
    else:
        screen.table([[(d.id, "id"), screen.toned(d.status), d.title] for d in log.decisions])


@app.command()
def show(reference: opt.Id) -> None:
    """Show a decision."""
    from council.app.log import load_entry, read_log
    from council.app.workspace import Workspace
    from council.cli.views.verdict import show_verdict

    workspace = Workspace.open()
    for header in read_log(workspace).find(reference).verdicts:
        entry = load_entry(workspace, header)
        if entry.synthesis:
            show_verdict(entry, entry.synthesis, full=True)
