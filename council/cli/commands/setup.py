"""`council init` and `council doctor`."""

from typing import Annotated

import typer
from typer import Argument, Option

from council.cli.commands import options as opt
from council.cli.commands.completion import seat_names
from council.model.errors import CouncilError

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


@app.command()
def doctor(
    specs: Annotated[
        list[str] | None,
        Argument(metavar="[SPEC]...", help="Only these seats.", autocompletion=seat_names),
    ] = None,
    call: Annotated[
        bool, Option("--ping", help="Make one tiny paid call to each seat in use.")
    ] = False,
    as_json: opt.Json = False,
) -> None:
    """Show which seats can sit, and what the others lack."""
    from council.app.setup.context import SetupContext
    from council.app.setup.doctor import Report, check_seats, run_doctor
    from council.app.setup.ping import ping
    from council.cli.views.doctor import show_report

    setup = SetupContext.open()
    report = Report(check_seats(setup, specs)) if specs else run_doctor(setup)
    if call and not report.problems:
        import asyncio

        from council.cli.views.progress import PlainProgress

        report = asyncio.run(ping(setup, report, PlainProgress(), named=bool(specs)))
    show_report(report, whole=not specs, as_json=as_json)
    if report.problems:
        raise CouncilError(" ".join(report.problems))
