"""The keys that a user types, such as `size` or `seats.house.model`, and their values."""

from collections.abc import Sequence
from typing import Any

from pydantic import TypeAdapter, ValidationError

from council.config.sources import LISTS, split, suggestion
from council.model.errors import CouncilError
from council.model.settings import SeatConfig, Settings

Key = tuple[str, ...]
TOP_LEVEL = tuple(name for name in Settings.model_fields if name != "seats")


def parse_key(text: str) -> Key:
    """Split a key into its parts. A seat's name may hold dots, and stays whole."""
    if not text.startswith("seats."):
        return (text,)
    seat, is_header, header = text.removeprefix("seats.").rpartition(".headers.")
    if is_header:
        return ("seats", seat, "headers", header)
    name, _, last = text.removeprefix("seats.").rpartition(".")
    return ("seats", name, last) if name else ("seats", last)


def check_key(key: Key) -> None:
    if key[0] == "seats" and len(key) < 3:
        remedy = "Use `council seats add`, or a key such as `seats.NAME.model`."
        raise CouncilError(f"`{'.'.join(key)}` is a table, not a single setting.", remedy)
    known = TOP_LEVEL if len(key) == 1 else list(SeatConfig.model_fields)
    if len(key) < 4 and key[-1] not in known:
        raise CouncilError(f"`{'.'.join(key)}` is not a setting.", suggestion(key[-1], known))


def typed_value(key: Key, words: Sequence[str]) -> Any:
    """Convert the words of a command line to the type that the setting has in a file."""
    check_key(key)
    name, shown = key[-1], ".".join(key)
    if len(key) == 4:  # one header
        return " ".join(words)
    if name == "headers":
        raise CouncilError(f"`{shown}` is a table.", f"Set one header as `{shown}.NAME`.")
    if name in LISTS:
        return split(",".join(words))
    if len(words) > 1 and not name.endswith("command"):
        raise CouncilError(f"`{shown}` takes one value.", "Put quotes around it.")
    kind: Any = (Settings if len(key) == 1 else SeatConfig).model_fields[name].annotation
    try:
        value = TypeAdapter(kind).validate_python(list(words) if len(words) > 1 else words[0])
    except ValidationError as error:
        raise CouncilError(f"`{shown}` is wrong. {error.errors()[0]['msg']}.") from None
    return int(value) if isinstance(value, float) and value.is_integer() else value
