"""Reads the settings: `COUNCIL_*` variables over the repository's file over the user's file."""

import re
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from council.config.trust import inside_repository, restrict
from council.model.errors import CouncilError
from council.model.folders import user_folder
from council.model.limits import MAX_CONFIG_BYTES
from council.model.providers import PROVIDER_NAMES, REGISTERED, provider_of
from council.model.settings import SeatConfig, Settings, suggestion
from council.model.text_files import decode_text, read_limited
from council.repo.files import inside

Values = dict[str, Any]  # those settings that one source sets
REPOSITORY_FILE = ".council/config.toml"
TOP_LEVEL = tuple(name for name in Settings.model_fields if name != "seats")
LISTS = ("panel", "perspectives", "adr_folders")
_VARIABLE_NAME = re.compile(r"[A-Za-z_]\w*")
_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)


@dataclass(frozen=True)
class Configuration:
    settings: Settings
    origins: dict[str, str]  # key to the source that set it
    passed_over: list[str]  # repository keys that yield to the user


def repository_file(root: Path) -> bytes:
    return read_file(inside(root, REPOSITORY_FILE))


def load(
    environ: Mapping[str, str], repository_toml: bytes = b"", user_toml: bytes | None = None
) -> Configuration:
    """Load the settings. `user_toml` replaces the user's file, to try an edit before saving."""
    path = user_file(environ)
    user_toml = read_file(path) if user_toml is None else user_toml
    user = _validated(str(path), parse_toml(str(path), user_toml))
    variables = list(_from_variables(environ))
    own = user | {key: value for _, source in variables for key, value in source.items()}
    asked = _validated(REPOSITORY_FILE, parse_toml(REPOSITORY_FILE, repository_toml))
    allowed = restrict(REPOSITORY_FILE, asked, own)

    values: Values = {}
    origins: dict[str, str] = {}
    for name, source in [(str(path), user), (REPOSITORY_FILE, allowed), *variables]:
        values |= source
        origins |= dict.fromkeys(source, name)
    if "records" in values:
        values["records"] = inside_repository(origins["records"], "records", values["records"])
    values["adr_folders"] = [
        inside_repository(origins["adr_folders"], "adr_folders", folder)
        for folder in values.get("adr_folders", [])
    ]
    settings = Settings(**values)
    _check_specs(settings, origins)
    passed_over = [key for key, value in asked.items() if allowed.get(key, []) != value]
    return Configuration(settings, origins, passed_over)


def settings_with(environ: Mapping[str, str], repository_toml: bytes) -> Settings | None:
    """The settings under another version of the repository's file; None if it is invalid."""
    try:
        return load(environ, repository_toml).settings
    except CouncilError:
        return None


def _check_specs(settings: Settings, origins: dict[str, str]) -> None:
    for key, specs in {"panel": settings.panel, "chair": filter(None, [settings.chair])}.items():
        for spec in specs:
            if spec not in settings.seats and provider_of(spec) not in PROVIDER_NAMES:
                cause = f"`{key}` names `{spec}`, which is neither a configured seat nor a provider"
                remedy = suggestion(spec, [*settings.seats, *PROVIDER_NAMES])
                raise CouncilError(f"{origins[key]}: {cause}.", remedy)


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


def parse_toml(name: str, content: bytes) -> Values:
    try:
        return tomllib.loads(as_text(name, content))
    except (ValueError, RecursionError) as error:
        raise CouncilError(f"{name} is not valid TOML: {error}.", "Fix that line.") from None


def _from_variables(environ: Mapping[str, str]) -> Iterator[tuple[str, Values]]:
    for key in TOP_LEVEL:
        variable = f"COUNCIL_{key.upper()}"
        if text := environ.get(variable, "").strip():
            yield variable, _validated(variable, {key: split(text) if key in LISTS else text})


def split(text: str) -> list[str]:
    return [word.strip() for word in text.split(",") if word.strip()]


def _validated(name: str, values: Values) -> Values:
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
    return {key: getattr(settings, key) for key in values}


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
