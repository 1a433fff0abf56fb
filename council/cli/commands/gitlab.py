"""`council gitlab`."""

import typer

from council.cli.commands import options as opt

app = typer.Typer()


@app.command()
def gitlab(as_json: opt.Json = False) -> None:
    """Handle a GitLab CI pipeline. The job from `init --gitlab` calls this."""
    import os

    from council.app.requests import Observer
    from council.cli import screen
    from council.cli.views.progress import PlainProgress
    from council.forges.gitlab.run import run
    from council.render.job_log import as_log_text

    result = run(os.environ, Observer(PlainProgress(), confirm=lambda question: False))
    if as_json:
        outputs = {name: result.outputs.get(name) for name in ("verdict", "id")}
        screen.as_json({**outputs, "warnings": result.warnings, "failure": result.failure})
    else:
        if result.summary:
            typer.echo(as_log_text(result.summary))
        if result.headline:
            screen.line("council: ", result.headline)
    for warning in result.warnings:
        screen.warn(warning)
    if result.failure:
        screen.line("council: ", result.failure, err=True)
    raise typer.Exit(result.exit_code)
