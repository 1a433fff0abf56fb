"""What a repository's settings may not do. Anyone who can open a pull request can write them."""

from pathlib import PurePosixPath, PureWindowsPath
from typing import Any

from council.config.sources import Source
from council.model.errors import CouncilError

_USER_ONLY_SEAT_KEYS = ("command", "base_url", "api_key_env")


def restrict(repository: Source, user: dict[str, Any]) -> Source:
    """The repository's settings as far as they may apply. `user` holds the user's own."""
    values = dict(repository.values)
    seats = values.get("seats", {})
    refused = [key for key in ("context_command",) if key in values] + [
        f"seats.{name}.{key}"
        for name, seat in seats.items()
        for key in _USER_ONLY_SEAT_KEYS
        if getattr(seat, key) is not None
    ]
    specs = [*values.get("panel", []), *filter(None, [values.get("chair")])]
    refused += [spec for spec in specs if spec.startswith(("local:", "command:"))]
    refused += [
        f"seats.{name}.model"
        for name, seat in seats.items()
        if seat.provider == "local" and seat.model
    ]
    if refused:
        cause = f"{repository.name}: `{refused[0]}` is refused in a repository's file."
        raise CouncilError(cause, "Move it to your own settings file.")

    if own := {*user.get("seats", {}), *user.get("panel", [])}:
        _choose_among(values, own)
    if "max_cost" in values and user.get("max_cost") is not None:
        values["max_cost"] = min(values["max_cost"], user["max_cost"])
    return Source(repository.name, values)


def _choose_among(values: dict[str, Any], own: set[str]) -> None:
    """Teammates have different seats, so a choice the user lacks is passed over, not an error."""
    values.pop("seats", None)
    if values.get("chair") not in own:
        values.pop("chair", None)
    if chosen := [spec for spec in values.pop("panel", []) if spec in own]:
        values["panel"] = chosen


def inside_repository(source: str, key: str, folder: str) -> str:
    """The folder in its normal form, provided that it stays within the work tree."""
    path = PurePosixPath(folder.replace("\\", "/"))
    parts = {part.lower() for part in path.parts}
    if not parts or PureWindowsPath(folder).anchor or parts & {"..", ".git"}:
        raise CouncilError(f"{source}: `{key}` must be a folder inside the repository.")
    return str(path)
