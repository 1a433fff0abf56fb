"""Reply schemas in the portable subset that every provider accepts.

That is: closed objects, every field required, no references, nulls, bounds or patterns.
"""

from collections.abc import Mapping, Sequence

from council.model.base import ABSTAIN, INCONCLUSIVE, Stage
from council.model.deliberation import DeliberationInput
from council.model.lookups import Lookup
from council.model.opinion import OpinionDraft, RechecksDraft, ReviewDraft
from council.model.portable_schema import portable_schema
from council.model.seat import JsonSchema
from council.model.synthesis import SynthesisDraft
from council.model.text import one_line

_DRAFTS: dict[Stage, JsonSchema] = {
    "opinion": portable_schema(OpinionDraft),
    "review": portable_schema(ReviewDraft),
    "synthesis": portable_schema(SynthesisDraft),
}
_LOOKUPS: JsonSchema = {"type": "array", "items": portable_schema(Lookup)}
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
    return _strict(_with_lookups(_DRAFTS[stage], inputs, stage), "", enums, unused)


def recheck_schema(inputs: DeliberationInput) -> JsonSchema:
    return _strict(_with_lookups(portable_schema(RechecksDraft), inputs, "review"), "", {}, set())


def shared_schema(inputs: DeliberationInput, labels: Sequence[str]) -> JsonSchema:
    replies = [stage_schema(inputs, stage, labels) for stage in _DRAFTS]
    if inputs.open_findings.findings or inputs.open_findings.resumed:
        replies.append(recheck_schema(inputs))
    return _closed({"reply": {"anyOf": replies}})


def _with_lookups(draft: JsonSchema, inputs: DeliberationInput, stage: Stage) -> JsonSchema:
    lookups = {"lookups": _LOOKUPS} if inputs.lookup_rounds(stage) else {}
    return {"properties": draft["properties"] | lookups}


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
