"""`council mcp`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

app = typer.Typer()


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
