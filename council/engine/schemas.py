"""Reply schemas in the portable subset that every provider accepts.

That is: closed objects, every field required, no references, nulls, bounds or patterns.
"""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Literal

from council.model.base import ABSTAIN, INCONCLUSIVE, Model, Stage
from council.model.deliberation import DeliberationInput
from council.model.lookups import Lookup
from council.model.opinion import OpinionDraft, RechecksDraft, ReviewDraft
from council.model.portable_schema import portable_schema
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
_schema_of = cache(portable_schema)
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
    fields = _schema_of(_DRAFTS[kind])["properties"]
    if inputs.lookup_rounds("review" if kind == "recheck" else kind):
        fields = fields | {"lookups": {"items": _schema_of(Lookup)}}
    return _strict({"properties": fields}, "", enums, unused)


def shared_schema(inputs: DeliberationInput, labels: Sequence[str]) -> JsonSchema:
    may_recheck = inputs.open_findings.findings or inputs.open_findings.resumed
    kinds = [kind for kind in _DRAFTS if may_recheck or kind != "recheck"]
    return _closed({"reply": {"anyOf": [reply_schema(inputs, kind, labels) for kind in kinds]}})


def _strict(
    node: JsonSchema, name: str, enums: Mapping[str, list[str]], unused: set[str]
) -> JsonSchema:
    """Keeps only the types and choices of a field's schema, and drops the `unused` fields."""
    if "items" in node:
        return {"type": "array", "items": _strict(node["items"], name, enums, unused)}
    if fields := node.get("properties"):
        names = sorted(fields, key=lambda field: field not in _FIRST)
        used = [field for field in names if field not in unused]
        return _closed({field: _strict(fields[field], field, enums, unused) for field in used})
    choices = node.get("enum", enums.get(name))
    return {"type": node["type"]} if choices is None else {"type": node["type"], "enum": choices}


def _closed(properties: dict[str, JsonSchema]) -> JsonSchema:
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }
