"""Prints settings, and changes to them."""

import json
import sys
from dataclasses import asdict

from council.app.setup.configure import DEFAULT, YIELDS, Change, Setting
from council.app.setup.context import SetupContext
from council.cli import screen


def show_settings(setup: SetupContext, settings: list[Setting], as_json: bool) -> None:
    if as_json:
        screen.as_json([asdict(each) for each in settings])
    else:
        rows: list[list[screen.Piece]] = [
            [
                (each.key, "dim" if each.origin == DEFAULT else "bold"),
                _formatted(each),
                (each.origin, "dim"),
            ]
            for each in settings
        ]
        screen.table(rows)
        screen.line()
        screen.line(f"Your own file is {setup.user_file}")
    for key in setup.configuration.passed_over:
        screen.warn(f"`{key}` {YIELDS}")


def show_setting(setting: Setting, as_json: bool) -> None:
    """Prints the bare value, for scripts. On a terminal it adds where the value comes from."""
    if as_json:
        screen.as_json(asdict(setting))
        return
    if setting.value is not None:
        screen.line(setting.value if isinstance(setting.value, str) else _formatted(setting))
    if sys.stdout.isatty():
        origin = "not set" if setting.value is None else setting.origin
        screen.line((f"({origin})", "dim"), err=True)


def show_change(change: Change, as_json: bool) -> None:
    if as_json:
        screen.as_json(asdict(change))
        return
    screen.line(f"{change.summary} in {change.file}")
    for note in change.notes:
        screen.warn(note)


def _formatted(setting: Setting) -> str:
    value = setting.value
    if isinstance(value, float):
        return f"{value:g}"
    return "-" if value is None else json.dumps(value, ensure_ascii=False)
