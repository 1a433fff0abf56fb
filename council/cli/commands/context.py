"""`council context`."""

from typing import Annotated

import typer

from council.cli.commands import options as opt

app = typer.Typer()


@app.command()
@opt.with_groups
def context(
    subject: opt.SubjectOptions,
    panel: opt.SeatOptions,
    options: opt.Choices = None,
    research: opt.Research = False,
    full: Annotated[bool, typer.Option("--full", help="Print each item's text too.")] = False,
    as_json: opt.Json = False,
) -> None:
    """Show what `decide` would send, to whom, and at what cost."""
    from council.app.deliberate.context import preview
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
