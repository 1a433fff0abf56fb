"""`council config`."""

from typing import Annotated

import typer

from council.cli.commands import options as opt
from council.cli.commands.completion import setting_keys

app = typer.Typer()
config = typer.Typer(help="Show and change settings.", no_args_is_help=True)
app.add_typer(config, name="config")

Key = Annotated[
    str,
    typer.Argument(
        metavar="KEY", help="Such as `size` or `seats.NAME.model`.", autocompletion=setting_keys
    ),
]
Shared = Annotated[
    bool, typer.Option("--repo", help="Change the repository's shared file, not your own.")
]


@config.command("list")
def list_all(as_json: opt.Json = False) -> None:
    """Show every setting, and where its value comes from."""
    from council.app.setup.configure import list_settings
    from council.app.setup.context import SetupContext
    from council.cli.views.settings import show_settings

    setup = SetupContext.open()
    show_settings(setup, list_settings(setup), as_json)


@config.command()
def get(key: Key, as_json: opt.Json = False) -> None:
    """Print one setting's value."""
    from council.app.setup.configure import get_setting
    from council.app.setup.context import SetupContext
    from council.cli.views.settings import show_setting

    show_setting(get_setting(SetupContext.open(), key), as_json)


@config.command("set")
def set_one(
    key: Key,
    value: Annotated[list[str], typer.Argument(metavar="VALUE...", help="Several make a list.")],
    shared: Shared = False,
    as_json: opt.Json = False,
) -> None:
    """Change a setting, keeping the file's comments."""
    from council.app.setup.configure import set_setting
    from council.app.setup.context import SetupContext
    from council.cli.views.settings import show_change

    show_change(set_setting(SetupContext.open(), key, value, shared), as_json)


@config.command()
def unset(key: Key, shared: Shared = False, as_json: opt.Json = False) -> None:
    """Remove a setting from a file."""
    from council.app.setup.configure import unset_setting
    from council.app.setup.context import SetupContext
    from council.cli.views.settings import show_change

    show_change(unset_setting(SetupContext.open(), key, shared), as_json)
