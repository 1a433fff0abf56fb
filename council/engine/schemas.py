"""Reply schemas in the portable subset that every provider accepts.

That is: closed objects, every field required, no references, nulls, bounds or patterns.
"""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, get_args, get_origin

from council.model.base import ABSTAIN, INCONCLUSIVE, Model, Stage
from council.model.deliberation import DeliberationInput
from council.model.opinion import OpinionDraft, ReviewDraft
from council.model.seat import JsonSchema
from council.model.synthesis import SynthesisDraft
from council.model.text import one_line

_DRAFTS: dict[Stage, type[Model]] = {
    "opinion": OpinionDraft,
    "review": ReviewDraft,
    "synthesis": SynthesisDraft,
}
# A model writes fields in order, and should find its grounds before it takes a side.
_FIRST = ("findings", "groups")


def enum_value(choice: str) -> str:
    """A choice as an enum value. Strict schemas refuse quotes and line breaks in one."""
    return one_line(choice).replace('"', "'").replace("\\", "/").lower()


def stage_schema(inputs: DeliberationInput, stage: Stage, labels: Sequence[str]) -> JsonSchema:
    enums = {"label": list(labels), "labels": list(labels), "ranking": list(labels)}
    if choices := [enum_value(choice) for choice in inputs.choices]:
        enums["stance"] = [*choices, ABSTAIN]
        enums["verdict"] = [*choices, INCONCLUSIVE]
    wanted = {
        "moved_by": inputs.correction is not None,
        "groups": inputs.ballot == "open",
        "paths": inputs.ballot != "change",
        "ruling": inputs.earlier is not None,
        "assumption_checks": inputs.earlier is not None,
    }
    return _describe(_DRAFTS[stage], "", enums, {name for name in wanted if not wanted[name]})


def shared_schema(inputs: DeliberationInput, labels: Sequence[str]) -> JsonSchema:
    return _closed({"reply": {"anyOf": [stage_schema(inputs, stage, labels) for stage in _DRAFTS]}})


def _describe(kind: Any, name: str, enums: Mapping[str, list[str]], unused: set[str]) -> JsonSchema:
    origin, arguments = get_origin(kind), get_args(kind)
    if origin is Literal:
        return {**_describe(type(arguments[0]), "", enums, unused), "enum": list(arguments)}
    if origin is list:
        return {"type": "array", "items": _describe(arguments[0], name, enums, unused)}
    if arguments:  # Annotated[X, ...] or X | None
        return _describe(arguments[0], name, enums, unused)
    if issubclass(kind, Model):
        names = sorted(kind.model_fields, key=lambda field: field not in _FIRST)
        return _closed(
            {
                field: _describe(kind.model_fields[field].annotation, field, enums, unused)
                for field in names
                if field not in unused
            }
        )
    if kind is int:
        return {"type": "integer"}
    return {"type": "string", "enum": enums[name]} if name in enums else {"type": "string"}


def _closed(properties: dict[str, JsonSchema]) -> JsonSchema:
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }
