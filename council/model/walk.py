"""Reaches every piece of text in a value, however deeply its models and lists are nested."""

from collections.abc import Callable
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
        *("commit", "blob", "base", "head", "tree", "files", "paths"),
        *("panel", "outside_chair", "chair", "seat", "seats", "raised_by", "confirmed_by"),
        *("abstained", "kind", "stage", "mode", "ballot", "rating", "ruling", "status", "state"),
        *("severity", "confidence", "side", "unread", "hindsight", "raised_on"),
    }
)


def rewritten(value: T, rewrite: Rewrite, holder: Any = None, field: str = "") -> T:
    """A copy of the value with each text rewritten."""
    result: Any = value
    if isinstance(value, str):
        result = rewrite(value, holder, field) if value else value
    elif isinstance(value, list | tuple):
        result = type(value)(rewritten(each, rewrite, holder, field) for each in value)
    elif isinstance(value, dict):
        result = {key: rewritten(each, rewrite, holder, field) for key, each in value.items()}
    elif isinstance(value, Model):
        result = value.model_copy(update=_fields(value, list(type(value).model_fields), rewrite))
    elif is_dataclass(value) and not isinstance(value, type):
        result = replace(value, **_fields(value, [each.name for each in fields(value)], rewrite))
    return result  # type: ignore[no-any-return]


def texts_in(value: object) -> list[str]:
    found: list[str] = []

    def note(text: str, holder: object, field: str) -> str:
        found.append(text)
        return text

    rewritten(value, note)
    return found


def _fields(holder: Any, names: list[str], rewrite: Rewrite) -> dict[str, Any]:
    texts = [name for name in names if _is_text(holder, name)]
    return {name: rewritten(getattr(holder, name), rewrite, holder, name) for name in texts}


def _is_text(holder: object, name: str) -> bool:
    if name == "path":
        return not isinstance(holder, Entry | EntrySummary | Adr)  # where the record itself is
    if name == "earlier":
        return not isinstance(
            getattr(holder, name), str
        )  # an id in a record, a verdict in an input
    return name not in _NOT_TEXT
