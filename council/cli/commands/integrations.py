"""The commands that CI jobs and coding agents run: `github`, `gitlab` and `mcp`."""

import os
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from council.cli.commands import options as opt

app = typer.Typer()


@app.command()
def github(as_json: opt.Json = False) -> None:
    """Handle the event of a GitHub Actions run. The Action calls this."""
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


@app.command()
def gitlab(as_json: opt.Json = False) -> None:
    """Handle a GitLab CI pipeline. The job from `init --gitlab` calls this."""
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


@app.command()
def mcp(
    repo: Annotated[
        Path,
        Option(metavar="PATH", exists=True, file_okay=False, help="The repository to serve."),
    ] = Path(),
    wait: Annotated[
        float,
        Option(
            metavar="SECONDS",
            min=0,
            help="How long a call waits for the panel before it answers `running`. "
            "Keep it under the client's time limit.",
        ),
    ] = 50,
) -> None:
    """Serve this repository to a coding agent over MCP (stdio)."""
    from council.model.errors import CouncilError
    from council.model.extras import install_hint

    try:
        from council.mcp.server import serve
    except ImportError as error:
        if (error.name or "").partition(".")[0] != "mcp":
            raise
        remedy = install_hint("mcp")
        raise CouncilError("The MCP server needs the MCP SDK, 2.4 or later.", remedy) from None
    serve(repo.resolve(), wait)


def _annotate(level: str, text: str) -> None:
    """Prints a GitHub Actions annotation, escaped so that its text cannot start a command."""
    from council.model.text import one_line
    from council.render.escape import plain

    typer.echo(f"::{level} title=council::{plain(one_line(text)).replace('%', '%25')}", err=True)
