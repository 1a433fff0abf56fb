"""Hearing the panel again: `revisit` and `nudge`."""

from typing import Annotated

import typer
from typer import Argument, Option

from council.cli import options as opt

app = typer.Typer()


@app.command()
def revisit(
    reference: opt.Id,
    files: opt.Files = None,
    notes: opt.Notes = None,
    context: opt.Context = None,
    seats: opt.Seats = None,
    chair: opt.Chair = None,
    perspectives: opt.Perspectives = None,
    size: opt.Size = None,
    quick: opt.Quick = False,
    deep: opt.Deep = False,
    research: opt.Research = False,
    fresh: opt.Fresh = False,
    review_by: opt.ReviewBy = None,
    no_commit: opt.NoCommit = False,
    live: opt.Live = False,
    as_json: opt.Json = False,
) -> None:
    """Deliberate again on today's code, and show then against now."""
    from council.app.deliberate.revisit import revisit
    from council.app.requests import PanelRequest, RevisitRequest
    from council.app.workspace import Workspace
    from council.cli.run_with_progress import run_panel
    from council.cli.views.recorded import show_recorded

    workspace = Workspace.open()
    panel = PanelRequest(
        seats or (), chair, perspectives or (), size, quick, deep, research, fresh, not no_commit
    )
    added = (files or (), notes or (), opt.read_context(context))
    request = RevisitRequest(reference, panel, *added, opt.day(review_by))
    recorded = run_panel(lambda observer: revisit(workspace, request, observer), workspace, live)
    show_recorded(recorded, as_json)


@app.command()
def nudge(
    reference: opt.Id,
    correction: Annotated[
        str, Argument(metavar="CORRECTION", help="A fact that the panel had wrong or lacked.")
    ],
    seats: Annotated[
        list[str] | None,
        Option("--seat", metavar="SEAT", help="Ask only this member again. Repeatable."),
    ] = None,
    chair: opt.Chair = None,
    quick: opt.Quick = False,
    deep: opt.Deep = False,
    fresh: opt.Fresh = False,
    no_commit: opt.NoCommit = False,
    live: opt.Live = False,
    as_json: opt.Json = False,
) -> None:
    """Correct an assumption, and show what moved."""
    from council.app.deliberate.nudge import nudge
    from council.app.requests import NudgeRequest, PanelRequest
    from council.app.workspace import Workspace
    from council.cli.run_with_progress import run_panel
    from council.cli.views.recorded import show_recorded

    workspace = Workspace.open()
    panel = PanelRequest(chair=chair, quick=quick, deep=deep, fresh=fresh, commit=not no_commit)
    request = NudgeRequest(reference, correction, seats or (), panel)
    recorded = run_panel(lambda observer: nudge(workspace, request, observer), workspace, live)
    show_recorded(recorded, as_json)
