"""`council view`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from council.cli.commands import options as opt

app = typer.Typer()


@app.command()
def view(
    reference: Annotated[
        str | None, Argument(metavar="[ID]", help="One decision. Without it: the whole log.")
    ] = None,
    output: Annotated[
        Path | None,
        Option(
            "--output",
            metavar="PATH",
            help="A file for one decision, a folder for the log. By default, under .git.",
        ),
    ] = None,
    no_open: Annotated[bool, Option("--no-open", help="Do not open a browser.")] = False,
    as_json: opt.Json = False,
) -> None:
    """Open a decision, or the whole log, in a browser."""
    from dataclasses import asdict

    from council.app.workspace import Workspace
    from council.cli import screen
    from council.cli.browser import open_browser
    from council.model.text import count

    workspace = Workspace.open()
    result: dict[str, object]
    if reference is None:
        from council.app.site.build import build_site

        site = build_site(workspace, output)
        file, damage, shown = site.index, site.damage, count(site.decisions, "decision")
        result = {"decisions": site.decisions, "written": site.written}
    else:
        from council.app.site.page import write_page

        page, file = write_page(workspace, reference, output)
        damage, shown, result = page.damage, page.id, {"id": page.id}
    screen.warn_of_damage(damage)
    if as_json:
        damaged = [asdict(each) for each in damage]
        screen.as_json(result | {"path": str(file), "url": file.as_uri(), "damaged": damaged})
    else:
        screen.line(f"{shown}  ", (str(file), "id"))
    if not no_open:
        open_browser(file.as_uri())
