"""Finds JSON objects in a model's text."""

import json
import re
from collections.abc import Callable, Iterator
from typing import Any

_OBJECT_START = re.compile(r'\{\s*"')
_MAX_ATTEMPTS = 200  # keeps a reply made of braces from taking quadratic time


def json_objects(
    text: str, build: Callable[[list[tuple[str, Any]]], dict[str, Any]] = dict
) -> Iterator[tuple[dict[str, Any], int, int]]:
    """Each outermost JSON object, with its start and end. `build` makes objects at every depth."""
    decoder = json.JSONDecoder(strict=False, object_pairs_hook=build)
    position = 0
    for _ in range(_MAX_ATTEMPTS):
        if not (start := _OBJECT_START.search(text, position)):
            break
        try:
            document, position = decoder.raw_decode(text, start.start())
        except (ValueError, RecursionError):
            position = start.end()
            continue
        yield document, start.start(), position
