"""Reaches every piece of text in a value, however deeply its models and lists are nested."""

from collections.abc import Callable, Iterable
from dataclasses import fields, is_dataclass, replace
from typing import Any, TypeVar

from council.model.adr import Adr
from council.model.base import Model
from council.model.entry import Entry
from council.model.state import EntrySummary

T = TypeVar("T")

Rewrite = Callable[[str, Any, str], str]
"""Given a text, the object that holds it and the field's name, returns the text to keep."""

# Ids, hashes, seats' names, fixed words and the paths that are looked up in git. Any field that
# is not named here counts as text, so a new one is covered without anyone thinking of it.
_NOT_TEXT = frozenset(
    {
        *("id", "decision", "parents", "supersedes", "superseded_by", "settles"),
        *("input_key", "nudge_key", "seed", "vanished", "watched", "subjects", "patch"),
        *("commit", "blob", "before", "base", "head", "tree", "files", "paths"),
        *("panel", "outside_chair", "chair", "seat", "seats", "raised_by", "confirmed_by"),
        *("abstained", "kind", "stage", "mode", "ballot", "rating", "ruling", "status", "state"),
        *("severity", "confidence", "side", "unread", "hindsight", "raised_on"),
    }
)


def rewritten(value: T, rewrite: Rewrite, every_field: bool = False) -> T:
    """A copy of the value with each text rewritten. `every_field` takes in ids and names too."""

    def copied(value: Any, holder: Any, field: str) -> Any:
        if isinstance(value, str):
            return rewrite(value, holder, field) if value else value
        if isinstance(value, list | tuple):
            return type(value)(copied(each, holder, field) for each in value)
        if isinstance(value, dict):
            return {key: copied(each, holder, field) for key, each in value.items()}
        if isinstance(value, Model):
            return value.model_copy(update=copied_fields(value, type(value).model_fields))
        if is_dataclass(value) and not isinstance(value, type):
            return replace(value, **copied_fields(value, [each.name for each in fields(value)]))
        return value

    def copied_fields(holder: Any, names: Iterable[str]) -> dict[str, Any]:
        texts = [name for name in names if every_field or _is_text(holder, name)]
        return {name: copied(getattr(holder, name), holder, name) for name in texts}

    result: T = copied(value, None, "")
    return result


def texts_in(value: object) -> list[str]:
    found: list[str] = []

    def note(text: str, holder: object, field: str) -> str:
        found.append(text)
        return text

    rewritten(value, note)
    return found


def _is_text(holder: object, name: str) -> bool:
    if name == "path":
        return not isinstance(holder, Entry | EntrySummary | Adr)  # where the record itself is
    if name == "earlier":
        return not isinstance(
            getattr(holder, name), str
        )  # an id in a record, a verdict in an input
    return name not in _NOT_TEXT
