"""`council seats`."""

from typing import Annotated

import typer
from typer import Argument, Option

from council.cli.commands import options as opt
from council.cli.commands.completion import seat_names
from council.cli.commands.config import Shared
from council.model.errors import CouncilError

app = typer.Typer()
seats = typer.Typer()
app.add_typer(seats, name="seats")

_SPEC = Argument(
    metavar="SPEC", help="A configured name or provider[:model].", autocompletion=seat_names
)
Spec = Annotated[str, _SPEC]


@seats.callback(invoke_without_command=True)
def show(context: typer.Context, as_json: opt.Json = False) -> None:
    """Show the panel, and manage its seats."""
    if context.invoked_subcommand is None:
        from council.app.setup.context import SetupContext
        from council.app.setup.roster import roster
        from council.cli.views.roster import show_roster

        show_roster(roster(SetupContext.open()), as_json)


@seats.command()
def add(
    spec: Spec,
    name: Annotated[str | None, Option(help="What to call it.")] = None,
    model: Annotated[str | None, Option(help="The same as provider:MODEL.")] = None,
    base_url: Annotated[str | None, Option(metavar="URL", help="Its server.")] = None,
    api_key_env: Annotated[
        str | None, Option(metavar="VARIABLE", help="The variable that holds its key.")
    ] = None,
    command: Annotated[str | None, Option(help="The program of a `command` seat.")] = None,
    perspective: Annotated[str | None, Option(help="What it looks at first.")] = None,
    effort: Annotated[str | None, Option(help="Such as low, medium or high.")] = None,
    shared: Shared = False,
    as_json: opt.Json = False,
) -> None:
    """Put a seat on the panel."""
    from council.app.setup.context import SetupContext
    from council.app.setup.roster import add_seat
    from council.cli.views.settings import show_change

    fields = {
        "model": model,
        "base_url": base_url,
        "api_key_env": api_key_env,
        "command": command,
        "perspective": perspective,
        "effort": effort,
    }
    show_change(add_seat(SetupContext.open(), spec, name, fields, shared), as_json)


@seats.command()
def remove(spec: Spec, shared: Shared = False, as_json: opt.Json = False) -> None:
    """Take a seat off the panel, and out of the settings."""
    from council.app.setup.context import SetupContext
    from council.app.setup.roster import remove_seat
    from council.cli.views.settings import show_change

    show_change(remove_seat(SetupContext.open(), spec, shared), as_json)


@seats.command()
def chair(
    spec: Annotated[str | None, _SPEC] = None,
    auto: Annotated[bool, Option("--auto", help="Let council choose again.")] = False,
    shared: Shared = False,
    as_json: opt.Json = False,
) -> None:
    """Name the seat that writes the synthesis."""
    from council.app.setup.configure import set_setting, unset_setting
    from council.app.setup.context import SetupContext
    from council.cli.views.settings import show_change

    if auto == bool(spec):
        raise CouncilError("Name one seat, or give --auto.", "`council seats` shows the chair.")
    setup = SetupContext.open()
    if spec:
        show_change(set_setting(setup, "chair", [spec], shared), as_json)
    else:
        show_change(unset_setting(setup, "chair", shared), as_json)


@seats.command()
def models(spec: Spec, as_json: opt.Json = False) -> None:
    """List the models that a provider or seat offers."""
    from council.app.setup.context import SetupContext
    from council.app.setup.roster import list_models
    from council.cli import screen

    names = list_models(SetupContext.open(), spec)
    if as_json:
        screen.as_json(names)
    else:
        screen.table([[name] for name in names])


@seats.command()
def login(spec: Spec) -> None:
    """Run a coding agent's own sign-in."""
    from council.app.setup.context import SetupContext
    from council.app.setup.vendors import login_command, run_command
    from council.cli import screen

    setup = SetupContext.open()
    command = login_command(setup, spec)
    screen.line(f"Running `{command.typed}`.", err=True)
    run_command(setup, command)


@seats.command()
def install(
    specs: Annotated[
        list[str] | None,
        Argument(metavar="[AGENT]...", help="Without any: all.", autocompletion=seat_names),
    ] = None,
    free: Annotated[bool, Option("--free", help="Only agents that have a free tier.")] = False,
    apply: Annotated[bool, Option("--apply", help="Run the commands.")] = False,
    as_json: opt.Json = False,
) -> None:
    """Show the vendors' commands that install or upgrade coding agents."""
    from council.app.setup.context import SetupContext
    from council.app.setup.vendors import install_commands, run_command
    from council.cli import screen
    from council.cli.views.roster import show_commands

    if apply and not (specs or free):
        raise CouncilError("--apply would install every agent.", "Name some, or add --free.")
    setup = SetupContext.open()
    commands = install_commands(setup, specs or (), free)
    for command in commands if apply else ():
        screen.line(f"Running `{command.typed}`.", err=True)
        run_command(setup, command)
    show_commands(commands, apply, as_json)
