"""`council init`."""

from typing import Annotated

import typer
from typer import Option

from council.cli.commands import options as opt

app = typer.Typer()


@app.command()
def init(
    github: Annotated[bool, Option("--github", help="Add the pull request workflow.")] = False,
    gitlab: Annotated[bool, Option("--gitlab", help="Add the merge request job.")] = False,
    user: Annotated[
        bool, Option("--user", help="Install the agent skill for you, not in the repository.")
    ] = False,
    no_skill: Annotated[bool, Option("--no-skill", help="Leave out the agent skill.")] = False,
    as_json: opt.Json = False,
) -> None:
    """Prepare this repository, and show who would sit. Safe to run again."""
    from council.app.setup.context import SetupContext
    from council.app.setup.init import initialise
    from council.app.setup.roster import roster
    from council.cli.views.roster import show_initialised

    setup = SetupContext.open()
    steps = initialise(setup, not no_skill, user, github, gitlab)
    show_initialised(steps, roster(setup), as_json)
