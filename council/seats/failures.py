"""The causes of failure that agents and HTTP servers have in common."""

import json
import re
from collections.abc import Sequence
from typing import Any

from council.model.errors import SeatError
from council.model.limits import MAX_REPLY_CHARS
from council.model.seat import FailureKind

Patterns = Sequence[tuple[FailureKind, str]]

_BY_STATUS: dict[int | None, FailureKind] = {
    402: "quota",
    403: "auth",
    404: "model",
    410: "model",
    413: "overflow",
}


def failure_kind(patterns: Patterns, text: str, status: int | None) -> FailureKind | None:
    """Tell the cause by the first pattern that an error's text matches, or else by its status."""
    if status == 401:
        return "auth"
    matching = (kind for kind, pattern in patterns if re.search(pattern, text, re.IGNORECASE))
    return next(matching, _BY_STATUS.get(status))


def too_long() -> SeatError:
    cause = f"Its reply passed {MAX_REPLY_CHARS:,} characters, and was cut off."
    return SeatError("reply", cause, "Set its `max_output_tokens`, or seat another model.")


def parse_json(text: str) -> Any:
    """Return the value in this text; None if it is not JSON."""
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None
