"""Reply schemas in the portable subset that every provider accepts.

That is: closed objects, every field required, no references, nulls, bounds or patterns.
"""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, get_args, get_origin

from council.model.base import ABSTAIN, INCONCLUSIVE, Model, Stage
from council.model.deliberation import DeliberationInput
from council.model.lookups import Lookup
from council.model.opinion import OpinionDraft, RechecksDraft, ReviewDraft
from council.model.seat import JsonSchema
from council.model.synthesis import SynthesisDraft
from council.model.text import one_line

TaskKind = Stage | Literal["recheck"]  # each has a prompt and a reply of its own

_DRAFTS: dict[TaskKind, type[Model]] = {
    "opinion": OpinionDraft,
    "review": ReviewDraft,
    "synthesis": SynthesisDraft,
    "recheck": RechecksDraft,
}
_TYPES = {str: "string", int: "integer"}
# A model writes fields in order, and should find its grounds before it takes a side.
_FIRST = ("findings", "groups")


def enum_value(choice: str) -> str:
    """A choice as an enum value. Strict schemas refuse quotes and line breaks in one."""
    return one_line(choice).replace('"', "'").replace("\\", "/").lower()


def reply_schema(inputs: DeliberationInput, kind: TaskKind, labels: Sequence[str]) -> JsonSchema:
    enums = {"label": list(labels), "labels": list(labels), "ranking": list(labels)}
    if choices := [enum_value(choice) for choice in inputs.choices]:
        enums["stance"] = [*choices, ABSTAIN]
        enums["verdict"] = [*choices, INCONCLUSIVE]
    wanted = {
        "moved_by": inputs.correction is not None,
        "same_findings": len(labels) == 2,
        "groups": inputs.ballot == "open",
        "paths": inputs.ballot != "change",
        "conflicts_with": bool(inputs.standing_decisions),
        "ranking": len(labels) > 1,
        "repeats": bool(inputs.open_findings.findings),
        "hindsight": inputs.looks_back,
        "hindsight_reason": inputs.looks_back,
        "ruling": inputs.earlier is not None,
        "assumption_checks": inputs.earlier is not None,
    }
    unused = {name for name in wanted if not wanted[name]}
    fields = _strict(_DRAFTS[kind], "", enums, unused)["properties"]
    if inputs.lookup_rounds("review" if kind == "recheck" else kind):
        fields["lookups"] = _strict(list[Lookup], "", enums, unused)
    return _closed(fields)


def shared_schema(inputs: DeliberationInput, labels: Sequence[str]) -> JsonSchema:
    may_recheck = inputs.open_findings.findings or inputs.open_findings.resumed
    kinds = [kind for kind in _DRAFTS if may_recheck or kind != "recheck"]
    return _closed({"reply": {"anyOf": [reply_schema(inputs, kind, labels) for kind in kinds]}})


def _strict(kind: Any, name: str, enums: Mapping[str, list[str]], unused: set[str]) -> JsonSchema:
    """The schema of a field's type, with its choices, and without the `unused` fields."""
    origin, inner = get_origin(kind), get_args(kind)
    if origin is list:
        return {"type": "array", "items": _strict(inner[0], name, enums, unused)}
    if origin is Literal:
        return {"type": _TYPES[type(inner[0])], "enum": list(inner)}
    if origin:  # `X | None`, or an annotated X
        return _strict(inner[0], name, enums, unused)
    if issubclass(kind, Model):
        fields = {key: each.annotation for key, each in kind.model_fields.items()}
        used = sorted((key for key in fields if key not in unused), key=lambda x: x not in _FIRST)
        return _closed({key: _strict(fields[key], key, enums, unused) for key in used})
    return {"type": _TYPES[kind]} | ({"enum": enums[name]} if name in enums else {})


def _closed(properties: dict[str, JsonSchema]) -> JsonSchema:
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }
