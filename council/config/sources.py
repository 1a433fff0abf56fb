"""Reads one source of settings: a TOML file, or the `COUNCIL_*` variables."""

import difflib
import re
import tomllib
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from council.model.errors import CouncilError
from council.model.folders import user_folder
from council.model.limits import MAX_CONFIG_BYTES
from council.model.providers import PROVIDER_NAMES, REGISTERED
from council.model.settings import SeatConfig, Settings
from council.model.text_files import decode_text, read_limited

REPOSITORY_FILE = ".council/config.toml"
LISTS = ("panel", "perspectives", "adr_folders")
_VARIABLE_NAME = re.compile(r"[A-Za-z_]\w*")
_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)


@dataclass(frozen=True)
class SettingsSource:
    name: str  # as shown to the user
    values: dict[str, Any]  # validated, and only those that it sets


def user_file(environ: Mapping[str, str]) -> Path:
    if named := environ.get("COUNCIL_CONFIG"):
        return Path(named).expanduser()
    return user_folder("config", environ) / "config.toml"


def read_file(path: Path) -> bytes:
    """A settings file's content; empty if there is none."""
    try:
        return read_limited(path, MAX_CONFIG_BYTES)
    except FileNotFoundError:
        return b""
    except OSError as error:
        raise CouncilError(f"{path} cannot be read: {error.strerror}.") from None


def as_text(name: str, content: bytes) -> str:
    return decode_text(content, name, MAX_CONFIG_BYTES, "Is it the right file?")


def parse_toml(name: str, content: bytes) -> dict[str, Any]:
    try:
        return tomllib.loads(as_text(name, content))
    except (ValueError, RecursionError) as error:
        raise CouncilError(f"{name} is not valid TOML: {error}.", "Fix that line.") from None


def from_toml(name: str, content: bytes) -> SettingsSource:
    return validated(name, parse_toml(name, content))


def from_environment(environ: Mapping[str, str]) -> list[SettingsSource]:
    sources = []
    for key in Settings.model_fields:
        variable = f"COUNCIL_{key.upper()}"
        if key != "seats" and (text := environ.get(variable, "").strip()):
            sources.append(validated(variable, {key: split(text) if key in LISTS else text}))
    return sources


def split(text: str) -> list[str]:
    return [word.strip() for word in text.split(",") if word.strip()]


def suggestion(given: str, known: Collection[str]) -> str:
    close = difflib.get_close_matches(given[:100].lower(), known, n=1)
    return f"Did you mean `{close[0]}`?" if close else f"Use one of: {', '.join(known)}."


def validated(name: str, values: dict[str, Any]) -> SettingsSource:
    try:
        settings = Settings.model_validate(values)
    except ValidationError as error:
        raise _explained(name, error) from None
    for seat_name, seat in settings.seats.items():
        place = f"{name}: `seats.{seat_name}"
        if seat.provider not in PROVIDER_NAMES:
            cause = f"{place}.provider` is wrong: `{seat.provider}` is not a provider."
            raise CouncilError(cause, suggestion(seat.provider, PROVIDER_NAMES))
        if seat.api_key_env and not _VARIABLE_NAME.fullmatch(seat.api_key_env):
            remedy = "Give the name of the variable that holds the key, not the key."
            raise CouncilError(f"{place}.api_key_env` is not a variable's name.", remedy)
        if seat.headers and REGISTERED[seat.provider].kind != "http":
            remedy = "Set them in the program's own settings, or use an HTTP seat."
            raise CouncilError(f"{place}.headers` is for HTTP seats only.", remedy)
        if not all(map(_HEADER_NAME.fullmatch, seat.headers or {})):
            remedy = "Use letters, digits and dashes, as in X-Team."
            raise CouncilError(f"{place}.headers` has a name that no header can have.", remedy)
    return SettingsSource(name, {key: getattr(settings, key) for key in values})


def _explained(name: str, error: ValidationError) -> CouncilError:
    # A misspelt key is also a missing one, and the misspelling is the better thing to report.
    problem = min(error.errors(), key=lambda each: each["type"] == "missing")
    location = [str(part) for part in problem["loc"]]
    key = ".".join(location[: 3 if location[0] == "seats" else 1])
    if problem["type"] == "missing":
        return CouncilError(f"{name}: `{key}` is missing.", "Every seat needs one.")
    if location[2:3] == ["headers"]:
        remedy = 'Write it as headers = { X-Team = "$TEAM_TOKEN" }.'
        return CouncilError(f"{name}: `{key}` is not a table of strings.", remedy)
    if problem["type"] in ("dict_type", "model_type"):
        remedy = "Write each seat as a [seats.NAME] table; a list of seats is `panel`."
        return CouncilError(f"{name}: `{key}` is not a table.", remedy)
    if problem["type"] != "extra_forbidden":
        return CouncilError(f"{name}: `{key}` is wrong. {problem['msg']}.")
    in_a_seat, word = len(location) > 1, location[-1]
    remedy = suggestion(word, list((SeatConfig if in_a_seat else Settings).model_fields))
    if in_a_seat and word in Settings.model_fields:
        remedy = f"Move `{word}` above the first [seats.NAME] table."
    return CouncilError(f"{name}: `{key}` is not a setting.", remedy)
