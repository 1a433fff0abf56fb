"""Lays out a record's JSON with a field or a list's item on each line: short, and easy to diff."""

import json

from pydantic import JsonValue

from council.model.base import Model

_WIDEST_VALUE = 160


def as_lines(document: Model) -> str:
    """Leaves out nulls, and the document's own fields that are at their defaults."""
    fields = document.model_dump(mode="json", exclude_none=True)
    stated = document.model_dump(exclude_defaults=True)
    return _spread({name: fields[name] for name in fields if name in stated}, "") + "\n"


def _spread(value: dict[str, JsonValue] | list[JsonValue], indent: str) -> str:
    inner = f"{indent} "
    if isinstance(value, dict):
        brackets, rows = "{}", [f"{_line(name)}: {_field(value[name], inner)}" for name in value]
    else:
        brackets, rows = "[]", [_line(item) for item in value]
    body = ",\n".join(inner + row for row in rows)
    return f"{brackets[0]}\n{body}\n{indent}{brackets[1]}"


def _field(value: JsonValue, indent: str) -> str:
    line = _line(value)
    if isinstance(value, dict | list) and len(value) > 1 and len(line) > _WIDEST_VALUE:
        return _spread(value, indent)
    return line


def _line(value: JsonValue) -> str:
    return json.dumps(value, ensure_ascii=False)
