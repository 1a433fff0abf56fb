"""`council config`: read and change settings."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from council.app.setup.context import SetupContext
from council.config.edit import SettingsFile, check_key, parse_key, typed_value
from council.config.load import REPOSITORY_FILE, TOP_LEVEL, load
from council.model.errors import CouncilError
from council.privacy.redaction import MASK
from council.repo.files import inside

DEFAULT = "default"
YIELDS = f"in {REPOSITORY_FILE} yields, in whole or part, to your own seats and limits."


@dataclass(frozen=True)
class Setting:
    key: str
    value: Any
    origin: str


@dataclass(frozen=True)
class Change:
    file: str
    summary: str
    notes: list[str] = field(default_factory=list)  # why the effect may not be the one expected


def list_settings(setup: SetupContext) -> list[Setting]:
    settings, origins = setup.settings, setup.configuration.origins
    listed = [Setting(key, getattr(settings, key), origins.get(key, DEFAULT)) for key in TOP_LEVEL]
    listed += [
        Setting(f"seats.{name}.{key}", value, origins["seats"])
        for name, seat in settings.seats.items()
        for key, value in seat.model_dump(exclude_none=True).items()
    ]
    return [Setting(each.key, _redacted(setup, each.value), each.origin) for each in listed]


def get_setting(setup: SetupContext, text: str) -> Setting:
    check_key(key := parse_key(text))
    if key[0] == "seats" and key[1] not in setup.settings.seats:
        raise CouncilError(f"No seat is named `{key[1]}`.", "See `council seats`.")
    if len(key) == 4 and key[3] in (setup.settings.seats[key[1]].headers or {}):
        return Setting(text, MASK, setup.configuration.origins["seats"])
    unset = Setting(text, None, DEFAULT)
    return next((each for each in list_settings(setup) if each.key == text), unset)


def set_setting(setup: SetupContext, text: str, words: Sequence[str], shared: bool) -> Change:
    key = parse_key(text)
    value = typed_value(key, words)
    with editing(setup, shared) as file:
        if key[0] == "seats" and key[2] != "provider" and file.get(key[:2]) is None:
            cause = f"{file.name} has no seat named `{key[1]}`."
            raise CouncilError(cause, "Add it with `council seats add`.")
        file.set(key, value)
    return changed(setup, file, f"Set {text}", key[0])


def unset_setting(setup: SetupContext, text: str, shared: bool) -> Change:
    """Remove a key from a settings file. Even a misspelt key can be removed."""
    key = parse_key(text)
    with editing(setup, shared, repairing=True) as file:
        if file.get(key) is None:
            check_key(key)
            return Change(file.name, f"{text} is not set", _overridden(setup, file, key[0]))
        file.unset(key)
    return changed(setup, file, f"Unset {text}", key[0])


@contextmanager
def editing(setup: SetupContext, shared: bool, repairing: bool = False) -> Iterator[SettingsFile]:
    """Saves the file on leaving, unless that would leave the settings unusable.

    `shared` picks the repository's file. `repairing` lets a file that was unusable stay so.
    """
    if not shared:
        file = SettingsFile(setup.user_file, str(setup.user_file))
    elif setup.root:
        file = SettingsFile(inside(setup.root, REPOSITORY_FILE), REPOSITORY_FILE)
    else:
        raise CouncilError("--repo needs a git repository.", "Run it inside one, or drop --repo.")

    yield file
    error = _load_error(setup, file.content, shared)
    if error and not (repairing and _load_error(setup, file.original, shared)):
        raise CouncilError(f"Nothing was changed. {error.message}", error.remedy)
    if file.content != file.original:
        file.save()


def _load_error(setup: SetupContext, content: bytes, shared: bool) -> CouncilError | None:
    try:
        if shared:
            load(setup.environ, content)
        else:  # judged alone, since it must work in every repository and every shell
            load({"COUNCIL_CONFIG": str(setup.user_file)}, user_toml=content)
    except CouncilError as error:
        return error
    return None


def changed(setup: SetupContext, file: SettingsFile, summary: str, *keys: str) -> Change:
    return Change(file.name, summary, [n for key in keys for n in _overridden(setup, file, key)])


def _overridden(setup: SetupContext, file: SettingsFile, key: str) -> list[str]:
    try:
        now = load(setup.environ, setup.repository_toml)
    except CouncilError as error:
        return [str(error)]
    if file.name == REPOSITORY_FILE and key in now.passed_over:
        return [f"`{key}` {YIELDS}"]
    if (origin := now.origins.get(key, file.name)) != file.name:
        return [f"Here `{key}` comes from {origin}."]
    return []


def _redacted(setup: SetupContext, value: Any) -> Any:
    if isinstance(value, dict):  # a seat's headers
        return dict.fromkeys(value, MASK)
    if isinstance(value, list):
        return [_redacted(setup, each) for each in value]
    return setup.redact(value) if isinstance(value, str) else value
