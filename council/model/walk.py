"""Reaches every piece of text in a value, however deeply its models and lists are nested."""

from collections.abc import Callable
from dataclasses import fields, is_dataclass, replace
from functools import cache
from typing import Any, TypeVar

from council.model.adr import Adr
from council.model.base import Model
from council.model.entry import Entry, Meta
from council.model.state import EntrySummary

T = TypeVar("T")

PlacedText = tuple[str, Any, str]
Rewrite = Callable[[str, Any, str], str]
"""Given a text, the object that holds it and the field's name, returns the text to keep."""

# Ids, hashes, seats' names, fixed words and the paths that are looked up in git. Any field that
# is not named here counts as text, so a new one is covered without anyone thinking of it.
_NOT_TEXT = frozenset(
    {
        *("id", "decision", "parents", "supersedes", "superseded_by", "settles"),
        *("input_key", "nudge_key", "sources_key", "seed", "vanished", "watched", "subjects"),
        *("commit", "blob", "before", "base", "head", "tree", "files", "paths", "patch"),
        *("panel", "outside_chair", "chair", "seat", "seats", "raised_by", "confirmed_by"),
        *("abstained", "kind", "stage", "mode", "ballot", "rating", "ruling", "status", "state"),
        *("severity", "confidence", "side", "unread", "hindsight", "raised_on"),
    }
)
_NUMBERS = (bool, int, float, int | None, float | None)


def rewritten(value: T, rewrite: Rewrite, every_field: bool = False) -> T:
    """The value with each text rewritten. `every_field` takes in ids and names too."""

    def copied(value: Any, holder: Any, field: str) -> Any:
        if isinstance(value, str):
            return rewrite(value, holder, field) if value else value
        if isinstance(value, (list, tuple)):
            return type(value)([copied(each, holder, field) for each in value])
        if isinstance(value, dict):
            return {key: copied(each, holder, field) for key, each in value.items()}
        changed = {}
        for name in _field_names(value.__class__, every_field):
            if (old := getattr(value, name)) and (new := copied(old, value, name)) != old:
                changed[name] = new
        if not changed:
            return value
        is_model = isinstance(value, Model)
        return value.model_copy(update=changed) if is_model else replace(value, **changed)

    result: T = copied(value, None, "")
    return result


def placed_texts(value: object) -> list[PlacedText]:
    """Each text in the value, with the object that holds it and the field's name."""
    found: list[PlacedText] = []
    _collect(value, None, "", found)
    return found


def _collect(value: Any, holder: Any, field: str, found: list[PlacedText]) -> None:
    if isinstance(value, str):
        found.append((value, holder, field))
    elif names := _field_names(value.__class__):
        for name in names:
            if inner := getattr(value, name):
                _collect(inner, value, name, found)
    elif isinstance(value, (list, tuple, dict)):
        for each in value.values() if isinstance(value, dict) else value:
            _collect(each, holder, field, found)


def texts_in(value: object) -> list[str]:
    return [text for text, _, _ in placed_texts(value) if text]


@cache
def _field_names(kind: type, every_field: bool = False) -> list[str]:
    """The fields of a model or a dataclass that may hold text; none for any other type."""
    if issubclass(kind, Model):
        names = [name for name, x in kind.model_fields.items() if x.annotation not in _NUMBERS]
    else:
        names = [each.name for each in fields(kind)] if is_dataclass(kind) else []
    skipped = set(_NOT_TEXT)
    if issubclass(kind, Entry | EntrySummary | Adr):
        skipped.add("path")  # where the record itself is
    if issubclass(kind, Meta):
        skipped.add("earlier")  # an id here, but a whole verdict in a panel's input
    return [name for name in names if every_field or name not in skipped]
