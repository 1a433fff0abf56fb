"""Finding the JSON in a reply, and saying why one is unusable."""

from collections.abc import Callable, Collection
from typing import Any

from pydantic import ValidationError

from council.engine.schemas import enum_value
from council.model.json_text import json_objects


def find_document(text: str, fields: Collection[str]) -> dict[str, Any] | None:
    """The last JSON object that looks most like the answer, among fences, prose or reasoning."""
    best, best_overlap = None, 1
    for document, _, _ in json_objects(text):
        if isinstance(document.get("reply"), dict):
            document = document["reply"]
        if (overlap := len(document.keys() & fields)) >= best_overlap:
            best, best_overlap = document, overlap
    return best


def map_strings(value: Any, change: Callable[[str], str], depth: int = 8) -> Any:
    """Apply `change` to every string. Nesting deeper than any reply needs is dropped."""
    if isinstance(value, str):
        return change(value)
    if isinstance(value, list):
        return [map_strings(item, change, depth - 1) for item in value if depth]
    if isinstance(value, dict):
        pairs = value.items() if depth else ()
        return {key: map_strings(item, change, depth - 1) for key, item in pairs}
    return value


def match_choice(given: str, choices: Collection[str], field: str) -> str:
    for choice in choices:
        if enum_value(choice) == enum_value(given):
            return choice
    raise ValueError(f"{field} must be one of: {', '.join(choices)}")


def explain(error: ValueError) -> str:
    if not isinstance(error, ValidationError):
        return str(error)
    return "; ".join(
        f"{'.'.join(map(str, problem['loc']))}: {problem['msg']}" for problem in error.errors()[:4]
    )
