"""The commands that convene a panel: `decide`, `revisit` and `nudge`."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from council.cli.commands import options as opt

if TYPE_CHECKING:
    from council.app.log.recording import Recorded
    from council.app.requests import AuditRequest

app = typer.Typer()


@app.command()
@opt.with_groups
def decide(
    subject: opt.SubjectOptions,
    panel: opt.SeatOptions,
    options: opt.Choices = None,
    research: opt.Research = False,
    fresh: opt.Fresh = False,
    supersedes: opt.Supersedes = None,
    review_by: opt.ReviewBy = None,
    no_commit: opt.NoCommit = False,
    gate: opt.Gate = False,
    live: opt.Live = False,
    as_json: opt.Json = False,
) -> None:
    """Deliberate on a change or a question, and commit the record."""
    from council.app.deliberate.decide import decide
    from council.app.requests import DecideRequest
    from council.cli import screen

    request = DecideRequest(
        subject.request(),
        panel.request(research, fresh, not no_commit),
        options or (),
        gate,
        supersedes or (),
        opt.day(review_by),
    )
    synthesis = _deliberate(decide, request, live, as_json).entry.synthesis
    if gate and synthesis and synthesis.gate and not synthesis.gate.passed:
        screen.warn(f"The gate did not pass: {'; '.join(synthesis.gate.reasons)}.")
        raise typer.Exit(1)


@app.command()
@opt.with_groups
def revisit(
    panel: opt.SeatOptions,
    reference: opt.OptionalId = None,
    due: Annotated[
        bool, Option("--due", help="Revisit the due decisions in order, and commit once.")
    ] = False,
    limit: Annotated[
        int | None, Option("--limit", metavar="N", min=1, help="With --due: at most N of them.")
    ] = None,
    owner: opt.Owner = None,
    files: opt.Files = None,
    notes: opt.Notes = None,
    context: opt.Context = None,
    research: opt.Research = False,
    fresh: opt.Fresh = False,
    review_by: opt.ReviewBy = None,
    no_commit: opt.NoCommit = False,
    live: opt.Live = False,
    as_json: opt.Json = False,
) -> None:
    """Deliberate again on today's code, and show then against now."""
    from council.app.deliberate.revisit import revisit
    from council.app.requests import AuditRequest, RevisitRequest
    from council.model.errors import CouncilError

    if due == (reference is not None):
        raise CouncilError("Name one decision, or give --due for all that are due, but not both.")
    if not due and (limit or owner is not None):
        raise CouncilError("--limit and --owner choose among the due decisions.", "Add --due.")
    if due and live:
        raise CouncilError("--live follows one deliberation, so it cannot be used with --due.")
    chosen = panel.request(research, fresh, not no_commit)
    added = (files or (), notes or (), opt.read_context(context))
    request = RevisitRequest(reference or "", chosen, *added, opt.day(review_by))
    if due:
        _audit(AuditRequest(request, limit, owner), as_json)
    else:
        _deliberate(revisit, request, live, as_json)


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

    panel = PanelRequest(chair=chair, quick=quick, deep=deep, fresh=fresh, commit=not no_commit)
    _deliberate(nudge, NudgeRequest(reference, correction, seats or (), panel), live, as_json)


def _audit(request: "AuditRequest", as_json: bool) -> None:
    from council.app.deliberate.audit import audit
    from council.app.workspace import Workspace
    from council.cli import screen
    from council.cli.run_with_progress import run_with_progress
    from council.cli.views.audit import show_audit
    from council.model.errors import NoVerdict

    result = run_with_progress(partial(audit, Workspace.open(), request))
    if as_json:
        screen.as_json(result.as_json())
    else:
        show_audit(result)
    if result.committed and result.committed.advice:
        screen.warn(f"The records are saved but not committed: {result.committed.advice}")
    if result.failed:
        raise typer.Exit(NoVerdict.exit_code)


def _deliberate(
    use_case: Callable[..., Awaitable["Recorded"]], request: Any, live: bool, as_json: bool
) -> "Recorded":
    """Runs the use case and prints its record. With `live`, a browser follows the panel too."""
    from council.app.workspace import Workspace
    from council.cli.run_with_progress import run_with_progress
    from council.cli.views.recorded import show_recorded

    workspace = Workspace.open()
    work = partial(use_case, workspace, request)
    if live:
        from council.cli.live import run_with_page

        recorded = run_with_page(work, workspace)
    else:
        recorded = run_with_progress(work)
    show_recorded(recorded, as_json)
    return recorded
