"""`council check`."""

from typing import Annotated

import typer

from council.cli.commands import options as opt

app = typer.Typer()


@app.command()
def check(
    base: opt.Base = None,
    staged: opt.Staged = False,
    gate: Annotated[
        bool, typer.Option("--gate", help="Exit with 1 if a tripwire trips or cannot be checked.")
    ] = False,
    as_json: opt.Json = False,
) -> None:
    """Say what history and standing decisions make of this change."""
    from council.app.check import check
    from council.app.requests import SubjectRequest
    from council.app.workspace import Workspace
    from council.cli import screen
    from council.cli.views.findings import show_checked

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
