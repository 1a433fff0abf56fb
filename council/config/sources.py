"""Reads one source of settings: a TOML file, or the `COUNCIL_*` variables."""

import difflib
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from platformdirs import user_config_path
from pydantic import ValidationError

from council.model.errors import CouncilError
from council.model.limits import MAX_CONFIG_BYTES
from council.model.settings import SeatConfig, Settings

REPOSITORY_FILE = ".council/config.toml"
_COMMA_SEPARATED = ("panel", "perspectives", "adr_folders")


@dataclass(frozen=True)
class Source:
    name: str  # as shown to the user
    values: dict[str, Any]  # validated, and only those that it sets


def user_file(environ: Mapping[str, str]) -> Path:
    if named := environ.get("COUNCIL_CONFIG"):
        return Path(named).expanduser()
    return user_config_path("council", appauthor=False) / "config.toml"


def read_file(path: Path) -> bytes:
    """A settings file's content; empty if there is none."""
    try:
        with path.open("rb") as file:
            return file.read(MAX_CONFIG_BYTES + 1)
    except FileNotFoundError:
        return b""
    except OSError as error:
        raise CouncilError(f"{path} cannot be read: {error.strerror}.") from None


def from_toml(name: str, content: bytes) -> Source:
    if len(content) > MAX_CONFIG_BYTES:
        raise CouncilError(
            f"{name} is over {MAX_CONFIG_BYTES // 10**6} MB.", "Is it the right file?"
        )
    try:
        return validated(name, tomllib.loads(content.decode("utf-8-sig")))
    except UnicodeDecodeError:
        raise CouncilError(f"{name} is not UTF-8 text.", "Save it as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise CouncilError(f"{name} is not valid TOML: {error}.", "Fix that line.") from None


def from_environment(environ: Mapping[str, str]) -> list[Source]:
    sources = []
    for key in Settings.model_fields.keys() - {"seats"}:
        variable = f"COUNCIL_{key.upper()}"
        if text := environ.get(variable, "").strip():
            listed = [word.strip() for word in text.split(",") if word.strip()]
            sources.append(validated(variable, {key: listed if key in _COMMA_SEPARATED else text}))
    return sources


def validated(name: str, values: dict[str, Any]) -> Source:
    try:
        settings = Settings.model_validate(values)
    except ValidationError as error:
        problem = error.errors()[0]
        location = [str(part) for part in problem["loc"]]
        key = ".".join(location[: 3 if location[0] == "seats" else 1])
        if problem["type"] != "extra_forbidden":
            raise CouncilError(f"{name}: `{key}` is wrong. {problem['msg']}.") from None
        known = list((SeatConfig if len(location) > 1 else Settings).model_fields)
        close = difflib.get_close_matches(location[-1], known, n=1)
        remedy = f"Did you mean `{close[0]}`?" if close else f"Known keys: {', '.join(known)}."
        raise CouncilError(f"{name}: `{key}` is not a setting.", remedy) from None
    return Source(name, {key: getattr(settings, key) for key in values})
