"""The form that an embedded model fills in: a stage's schema, cut down and closed off.

A small model on a CPU writes 14 tokens a second, rambles, and miscounts. So the form leaves out
what a verdict can do without, bounds the rest, and has no way to skip a label or invent an id.
"""

import json
import re
from collections.abc import Mapping
from typing import Any

from council.model.base import ABSTAIN, INCONCLUSIVE
from council.model.seat import JsonSchema, Request, ShortTask
from council.seats.local import grammar as g

# A place is the path of field names from the top of the reply. All of these have defaults.
_NEVER = {
    *("assumptions.tripwires", "assumption_checks.evidence", "hindsight", "hindsight_reason"),
    *("findings.conflicts_with", "checks.duplicate_of", "checks.severity", "checks.repeats"),
    "same_findings",
}
_WHEN_ROOMY = {
    *("tradeoffs", "assumptions", "would_change_mind", "findings.detail"),
    *("checks.path", "checks.line", "checks.quote", "scores"),
    *("consensus", "divergence", "options", "evidence_needed", "paths", "lookups"),
}
_WORDS = {
    "title": 12,
    "stance": 10,
    "findings.title": 14,
    "checks.reason": 18,
    "recommendation": 30,
}
_OTHER_WORDS = 28
_NAMES = {"title", "stance"}  # short however much room there is
_VERBATIM = {"path": 200, "paths": 200, "quote": 100, "target": 100}
_AT_LEAST_ONE = {"reasons", "reasons.evidence"}
# Given the choice, a small model abstains on everything. A duplicate needs `duplicate_of`.
_WITHHELD = {"stance": ABSTAIN, "checks.verdict": "duplicate"}
_GUIDE = {
    "findings": "the worst problem, if there is one, with its path, line, quote (that line, "
    "copied exactly), title (what goes wrong) and severity (blocker, major or minor).",
    "reasons": "as text, at most 20 words on what the evidence shows that matters most.",
    "recommendation": "what to do and why, in at most 20 words.",
    "checks": "for each finding, a reason in 12 words, then confirmed, refuted or unsure.",
    "groups": "the sides taken, each with all the labels on that side. Stances that mean the same "
    "are one side.",
    "title": "a headline of at most eight words that names the subject.",
    "risks": "the main risk in one short sentence, or none.",
}


class Form:
    """`room` multiplies every bound; at 1 the form is as short as it can be."""

    def __init__(self, request: Request, room: int) -> None:
        self._room = room
        self._request = request
        self._grammar = g.ReplyGrammar()
        self._word_limits: dict[str, int] = {}
        stances = sorted((opinion["label"], opinion["stance"]) for opinion in request.opinions)
        self._voters = {label: stance for label, stance in stances if stance != ABSTAIN}
        self._left_out = _NEVER | (_WHEN_ROOMY if room == 1 else set())
        if not request.wants_challenge:
            self._left_out |= {"challenge"}
        if not request.evidence_kinds:
            self._left_out |= {"reasons.evidence"}
        fields = self._fields(request.schema, "")
        self.grammar = self._grammar.text(g.record(fields))
        opinions = [_conclusions(each) if room == 1 else each for each in request.opinions]
        short = ShortTask(fields, _GUIDE if room == 1 else {}, opinions)
        parts = [request.shorten(short), request.repair] if request.shorten else [request.task]
        self.task = "\n\n".join(parts).rstrip() + "\n\nAnswer with JSON on a single line."

    def read(self, text: str) -> str:
        """Return the reply, with the side effects of the grammar tidied away."""
        reply = self._tidied(json.loads(text), "")
        groups = reply.get("groups", ())
        if groups and reply["verdict"] not in [group["position"] for group in groups]:
            # It named a stance that it had put in another's group.
            merged = {
                self._voters[label]: each["position"] for each in groups for label in each["labels"]
            }
            reply["verdict"] = merged.get(reply["verdict"], INCONCLUSIVE)
        return json.dumps(reply, ensure_ascii=False)

    def _fields(self, schema: JsonSchema, parent: str) -> dict[str, str]:
        places = {name: _within(parent, name) for name in schema["properties"]}
        return {
            name: self._value(schema["properties"][name], place)
            for name, place in places.items()
            if place not in self._left_out
        }

    def _value(self, schema: JsonSchema, place: str) -> str:
        if closed := self._closed(schema, place):
            return closed
        if "enum" in schema:
            return g.one_of(each for each in schema["enum"] if each != _WITHHELD.get(place))
        if schema["type"] == "object":
            return g.record(self._fields(schema, place))
        if schema["type"] == "array":
            item = self._value(schema["items"], place)
            return g.several(item, int(place in _AT_LEAST_ONE), self._room)
        if schema["type"] == "integer":
            return g.INTEGER
        if characters := _VERBATIM.get(place.rpartition(".")[2]):
            return g.verbatim(characters)
        words = _WORDS.get(place, _OTHER_WORDS) * (1 if place in _NAMES else self._room)
        self._word_limits[place] = words
        return g.prose(words)

    def _closed(self, schema: JsonSchema, place: str) -> str | None:
        """Return the grammar of a field whose possible values the request settles; else None."""
        request = self._request
        match place:
            case "findings" if not {"diff", "file"} & set(request.evidence_kinds.values()):
                return g.row([])  # or it would find fault with the README
            case "checks":
                findings = [
                    each for shown in request.opinions for each in shown.get("findings", ())
                ]
                return self._one_each(schema, place, "finding", [each["id"] for each in findings])
            case "scores":
                labels = schema["items"]["properties"]["label"]["enum"]
                return self._one_each(schema, place, "label", labels)
            case "assumption_checks":
                numbers = list(range(1, request.earlier_assumptions + 1))
                return self._one_each(schema, place, "number", numbers)
            case "ranking":
                return self._grammar.ordering(schema["items"]["enum"])
            case "groups":
                return self._grammar.partition([*self._voters], g.one_of(self._voters.values()))
            case "verdict":
                return g.one_of([*self._taken(schema), INCONCLUSIVE])
            case "reasons.evidence" if schema["type"] == "string":
                return g.one_of(request.evidence_kinds)
        return None

    def _taken(self, schema: JsonSchema) -> list[str]:
        """Return the positions that some seat holds. A small chair's own would be a mistake."""
        stances = list(self._voters.values())
        held = {tuple(re.findall(r"\w+", stance.lower())) for stance in stances}
        choices = schema.get("enum", stances)
        return [each for each in choices if tuple(re.findall(r"\w+", each.lower())) in held]

    def _one_each(self, schema: JsonSchema, place: str, key: str, values: list[Any]) -> str:
        fields = self._fields(schema["items"], place)
        return g.row(g.record(fields | {key: g.constant(value)}) for value in values)

    def _tidied(self, value: Any, place: str) -> Any:
        if isinstance(value, list):
            return [self._tidied(item, place) for item in value]
        if isinstance(value, dict):
            return {name: self._tidied(item, _within(place, name)) for name, item in value.items()}
        if place.endswith(".quote"):
            # Sooner than escape a double quote, a small model copies it as a single one.
            original = re.search(re.escape(value).replace("'", "['\"]"), self._request.evidence)
            return original[0] if original else value
        if place in self._word_limits and value.count(" ") + 1 == self._word_limits[place]:
            # Denied another word, the model glues it to the last one.
            whole_sentences, stop, _ = value.rpartition(". ")
            return f"{whole_sentences}." if stop else value.rpartition(" ")[0] + "…"
        return value


def _conclusions(opinion: Mapping[str, Any]) -> dict[str, Any]:
    """Reduce an opinion to its conclusions, since every reviewer must read it afresh."""
    kept = {name: opinion.get(name) for name in ("label", "stance", "recommendation")}
    kept["findings"] = [
        {name: finding[name] for name in ("id", "quote", "title") if name in finding}
        for finding in opinion.get("findings", ())
    ]
    return {name: value for name, value in kept.items() if value}


def _within(place: str, name: str) -> str:
    return f"{place}.{name}" if place else name
