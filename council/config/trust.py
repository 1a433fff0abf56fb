"""What a repository's settings may not do. Anyone who can open a pull request can write them.

Whatever could run a program or redirect a key is an error. Whatever merely conflicts with the
user's own choices is passed over, because teammates differ and the file must suit them all.
"""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath, PureWindowsPath
from typing import Any, get_args

from council.model.errors import CouncilError
from council.model.limits import USUAL_SEATS
from council.model.providers import PROVIDER_NAMES, is_open_to_repositories, provider_of
from council.model.settings import Effort, SeatConfig

# Lists of what is allowed, so that a new setting is refused until someone has thought about it.
OPEN_KEYS = {
    *("seats", "panel", "chair", "chair_effort", "chair_max_output_tokens", "perspectives", "size"),
    *("timeout", "grace", "max_cost", "base", "records", "adr_folders", "commit", "suggest"),
}
OPEN_SEAT_KEYS = {
    *("provider", "model", "perspective", "effort", "max_output_tokens", "window", "timeout"),
}
_ONLY_LOWERED = ("max_cost", "chair_max_output_tokens", "commit", "suggest")
_MODEL_NAME = re.compile(r"\w[\w.:/@+\[\]-]*")  # it becomes an argument, or part of a URL
_USUAL_EFFORT = "medium"


def restrict(source: str, asked: dict[str, Any], user: dict[str, Any]) -> dict[str, Any]:
    """The repository's settings as far as they may apply. `user` holds the user's own."""
    values = dict(asked)
    if refused := next(_refused(values, user), None):
        cause = f"{source}: {refused} is refused in a repository's file."
        raise CouncilError(cause, "Move it to your own settings file.")
    _choose_seats(values, user)
    _limit_spending(values, user)
    return values


def _refused(values: dict[str, Any], user: dict[str, Any]) -> Iterator[str]:
    yield from (f"`{key}`" for key in values if key not in OPEN_KEYS)
    if (values.get("base") or "").startswith("-"):
        yield "`base` with a leading dash"
    seats: dict[str, SeatConfig] = values.get("seats", {})
    for name, seat in seats.items():
        yield from (
            f"`seats.{name}.{key}`" for key in sorted(seat.model_fields_set - OPEN_SEAT_KEYS)
        )
        if key := _unsafe_part(seat.provider, seat.model):
            yield f'`seats.{name}.{key}` = "{getattr(seat, key)}"'
        # Or `--seat local` could be made to send the code elsewhere.
        if provider_of(name) in PROVIDER_NAMES and name != seat.provider:
            yield f"`seats.{name}`, named after a provider that it does not use,"
    named = {*seats, *_own_seats(user)}
    for key, specs in {"panel": values.get("panel", []), "chair": [values.get("chair")]}.items():
        for spec in filter(None, specs):
            provider, _, model = spec.partition(":")
            # A bare provider that only the user may seat is passed over like any seat they lack.
            if (
                spec not in named
                and model
                and provider in PROVIDER_NAMES
                and _unsafe_part(provider, model)
            ):
                yield f"`{spec}` in `{key}`"


def _unsafe_part(provider: str, model: str | None) -> str | None:
    if not is_open_to_repositories(provider):
        return "provider"
    if model and (provider == "local" or ".." in model or not _MODEL_NAME.fullmatch(model)):
        return "model"
    return None


def _own_seats(user: dict[str, Any]) -> set[str]:
    return {*user.get("seats", {}), *user.get("panel", [])}


def _choose_seats(values: dict[str, Any], user: dict[str, Any]) -> None:
    if own := _own_seats(user):
        values.pop("seats", None)

    def available(spec: str) -> bool:
        if own:
            return spec in own
        return spec in values.get("seats", {}) or is_open_to_repositories(provider_of(spec))

    if not available(values.get("chair") or ""):
        values.pop("chair", None)
    if chosen := list(filter(available, values.pop("panel", []))):
        values["panel"] = chosen


def _limit_spending(values: dict[str, Any], user: dict[str, Any]) -> None:
    for key in _ONLY_LOWERED:
        if key in values and key in user and values[key] > user[key]:
            del values[key]
    own = user.get("panel") or user.get("seats", {})
    if "chair_effort" in values and (own or "chair_effort" in user):
        strength = get_args(Effort).index
        if strength(values["chair_effort"]) > strength(user.get("chair_effort", _USUAL_EFFORT)):
            del values["chair_effort"]
    if own or "size" in user:
        largest = user.get("size") or max(len(own), len(user.get("perspectives", [])), USUAL_SEATS)
        if values.get("size", 0) > largest:
            del values["size"]
        for key in values.keys() & {"panel", "perspectives"}:
            values[key] = values[key][:largest]


def inside_repository(source: str, key: str, folder: str) -> str:
    """The folder in its normal form, provided that it stays within the work tree."""
    path = PurePosixPath(folder.replace("\\", "/"))
    # Windows ignores trailing dots and spaces, and knows `.git` by its short name too.
    parts = {part.lower().rstrip(". ") for part in path.parts}
    leaves = PureWindowsPath(folder).anchor or parts & {"", ".git", "git~1"}
    if leaves or not parts or not folder.isprintable():
        raise CouncilError(f"{source}: `{key}` must be a folder inside the repository.")
    return str(path)
