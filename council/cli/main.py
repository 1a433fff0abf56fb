"""The entry point, and the one place where a failure becomes a message and an exit code."""

import os
import signal
import sys
from importlib import import_module
from typing import Annotated, Any, NoReturn

import typer

from council.cli.help import CommandsByJob
from council.cli.streams import prepare_streams
from council.model.errors import CouncilError
from council.version import VERSION

# Module to its commands, in the order of the command reference.
_COMMANDS = {
    "deliberate": "decide revisit nudge",
    "rulings": "outcome accept reject retire record",
    "log": "list show diff stats export",
    "checks": "check due why context",
    "view": "view",
    "setup": "init doctor",
    "seats": "seats",
    "config": "config",
    "integrations": "github gitlab mcp",
    "backtest": "backtest",
}
_CONTEXT: dict[str, Any] = {"help_option_names": ["-h", "--help"], "max_content_width": 100}
_INTERRUPTED = 130


def build_app(command: str | None = None) -> typer.Typer:
    """Builds the command line. Given a command's name, it loads only that command's module."""
    owners = [module for module, names in _COMMANDS.items() if command in names.split()]
    app = typer.Typer(
        name="council",
        cls=CommandsByJob,
        help="A panel of models weighs a change or a question against this repository's history, "
        "and the deliberation is committed as a decision record.",
        epilog="Start with `council doctor`, then `council decide` on a branch. "
        "`council COMMAND --help` lists a command's options.",
        no_args_is_help=True,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings=_CONTEXT,
    )
    app.callback()(_global_options)
    for module in owners or _COMMANDS:
        app.add_typer(import_module(f"council.cli.commands.{module}").app)
    return app


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"council {VERSION}")
        raise typer.Exit


def _global_options(
    version: Annotated[
        bool,
        typer.Option("--version", help="Show the version.", callback=_print_version, is_eager=True),
    ] = False,
) -> None:
    pass


def main() -> None:
    prepare_streams()
    # A plain kill gets the same clean-up as Ctrl-C.
    signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))
    signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        _run(sys.argv[1:])
    except CouncilError as error:
        _fail(str(error), error.exit_code)
    except KeyboardInterrupt:
        sys.exit(_INTERRUPTED)
    except OSError as error:
        place = f": {os.fsdecode(error.filename)}" if error.filename else ""
        _fail(f"{error.strerror or error}{place}.", CouncilError.exit_code)


def _run(arguments: list[str]) -> None:
    """Runs the named command directly, since parsing the level above would load Pydantic."""
    name = next(iter(arguments), "")
    group = typer.main.get_command(build_app(name))
    if command := getattr(group, "commands", {}).get(name):
        command.main(arguments[1:], prog_name=f"council {name}", **_CONTEXT)
    else:
        group.main(arguments, prog_name="council")


def _fail(message: str, code: int) -> NoReturn:
    from council.privacy.redaction import Redactor
    from council.render.escape import plain

    print(f"council: {plain(Redactor(os.environ)(message))}", file=sys.stderr)
    sys.exit(code)
