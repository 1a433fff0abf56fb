"""`council doctor`."""

from typing import Annotated

import typer

from council.cli.commands import options as opt
from council.cli.commands.completion import seat_names
from council.model.errors import CouncilError

app = typer.Typer()


@app.command()
def doctor(
    specs: Annotated[
        list[str] | None,
        typer.Argument(metavar="[SPEC]...", help="Only these seats.", autocompletion=seat_names),
    ] = None,
    call: Annotated[
        bool, typer.Option("--ping", help="Make one tiny paid call to each seat in use.")
    ] = False,
    as_json: opt.Json = False,
) -> None:
    """Show which seats can sit, and what the others lack."""
    from council.app.setup.context import SetupContext
    from council.app.setup.doctor import Report, check_seats, run_doctor
    from council.cli.views.doctor import show_report

    setup = SetupContext.open()
    report = Report(check_seats(setup, specs)) if specs else run_doctor(setup)
    if call and not report.problems:
        import asyncio

        from council.app.setup.ping import ping
        from council.cli.views.progress import PlainProgress

        report = asyncio.run(ping(setup, report, PlainProgress(), named=bool(specs)))
    show_report(report, whole=not specs, as_json=as_json)
    if report.problems:
        raise CouncilError(" ".join(report.problems))
