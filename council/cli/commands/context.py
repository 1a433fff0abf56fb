"""`council context`."""

from typing import Annotated

import typer

from council.cli import options as opt

app = typer.Typer()


@app.command()
def context(
    question: opt.Question = None,
    base: opt.Base = None,
    staged: opt.Staged = False,
    no_diff: opt.NoDiff = False,
    files: opt.Files = None,
    notes: opt.Notes = None,
    context: opt.Context = None,
    seats: opt.Seats = None,
    chair: opt.Chair = None,
    perspectives: opt.Perspectives = None,
    size: opt.Size = None,
    options: opt.Choices = None,
    quick: opt.Quick = False,
    deep: opt.Deep = False,
    research: opt.Research = False,
    full: Annotated[bool, typer.Option("--full", help="Print each item's text too.")] = False,
    as_json: opt.Json = False,
) -> None:
    """Show what `decide` would send, to whom, and at what cost."""
    from council.app.deliberate.context import preview
    from council.app.requests import DecideRequest, Observer, PanelRequest, SubjectRequest
    from council.app.workspace import Workspace
    from council.cli import screen
    from council.cli.views.context import show_preview
    from council.cli.views.progress import PlainProgress

    request = DecideRequest(
        SubjectRequest(
            question, base, staged, no_diff, files or (), notes or (), opt.read_context(context)
        ),
        PanelRequest(seats or (), chair, perspectives or (), size, quick, deep, research),
        options or (),
    )
    result = preview(Workspace.open(), request, Observer(PlainProgress()))
    if as_json:
        screen.as_json(result.as_json())
    else:
        show_preview(result, full)
