"""`council export`."""

from pathlib import Path
from typing import Annotated

import typer

from council.cli.commands import options as opt

app = typer.Typer()

Output = Annotated[
    Path | None,
    typer.Option(
        "--output", metavar="DIR", help="By default, your folder of ADRs or else doc/adr."
    ),
]


@app.command()
def export(output: Output = None, as_json: opt.Json = False) -> None:
    """Write the decisions as numbered ADR files for other tools."""
    from dataclasses import asdict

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
