"""`council decide`."""

import typer

from council.cli import options as opt

app = typer.Typer()


@app.command()
def decide(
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
    from council.app.requests import DecideRequest, PanelRequest, SubjectRequest
    from council.app.workspace import Workspace
    from council.cli import screen
    from council.cli.run_with_progress import run_panel
    from council.cli.views.recorded import show_recorded

    workspace = Workspace.open()
    request = DecideRequest(
        SubjectRequest(
            question, base, staged, no_diff, files or (), notes or (), opt.read_context(context)
        ),
        PanelRequest(
            seats or (),
            chair,
            perspectives or (),
            size,
            quick,
            deep,
            research,
            fresh,
            not no_commit,
        ),
        options or (),
        gate,
        supersedes or (),
        opt.day(review_by),
    )
    recorded = run_panel(lambda observer: decide(workspace, request, observer), workspace, live)
    show_recorded(recorded, as_json)
    if gate and (said := recorded.entry.synthesis) and said.gate and not said.gate.passed:
        screen.warn(f"The gate did not pass: {'; '.join(said.gate.reasons)}.")
        raise typer.Exit(1)
