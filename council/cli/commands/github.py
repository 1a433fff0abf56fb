"""`council github`."""

import typer

from council.cli.commands import options as opt

app = typer.Typer()


@app.command()
def github(as_json: opt.Json = False) -> None:
    """Handle the event of a GitHub Actions run. The Action calls this."""
    import os

    from council.app.requests import Observer
    from council.cli import screen
    from council.cli.views.progress import PlainProgress
    from council.forges.github.run import run

    result = run(os.environ, Observer(PlainProgress(), confirm=lambda question: False))
    for warning in result.warnings:
        _annotate("warning", warning)
    if result.failure:
        _annotate("error", result.failure)
    if as_json:
        screen.as_json({**result.outputs, "warnings": result.warnings, "failure": result.failure})
    elif result.headline:
        screen.line("council: ", result.headline)
    raise typer.Exit(result.exit_code)


def _annotate(level: str, text: str) -> None:
    """Prints a GitHub Actions annotation, escaped so that its text cannot start a command."""
    from council.model.text import one_line
    from council.render.escape import plain

    typer.echo(f"::{level} title=council::{plain(one_line(text)).replace('%', '%25')}", err=True)
