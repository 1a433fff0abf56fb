"""The form that an embedded model fills in: a stage's schema, cut down and closed off.

A small model on a CPU writes 14 tokens a second, rambles, and miscounts. So the form leaves out
what a verdict can do without, bounds the rest, and has no way to skip a label or invent an id.
"""

import json
import re
from typing import Any

from council.model.base import ABSTAIN, INCONCLUSIVE
from council.model.seat import JsonSchema, Request
from council.seats.local import grammar as g
from council.seats.local.task import Task

# A place is the path of field names from the top of the reply. All of these have defaults.
_NEVER = {"assumptions.tripwires", "assumption_checks.evidence", "checks.duplicate_of"}
_WHEN_ROOMY = {
    *("tradeoffs", "assumptions", "would_change_mind", "findings.detail"),
    *("checks.path", "checks.line", "checks.quote"),
    *("consensus", "divergence", "options", "evidence_needed", "paths"),
}
_WORDS = {"title": 10, "stance": 8, "findings.title": 14, "checks.reason": 18, "recommendation": 30}
_OTHER_WORDS = 24
_VERBATIM = {"path": 200, "paths": 200, "quote": 100}
_AT_LEAST_ONE = {"reasons", "reasons.evidence"}
_GUIDE = {
    "findings": "the worst bug in the evidence, or none. Give its path, line, quote (that line of "
    "code, copied exactly), title (what goes wrong) and severity: blocker, major or minor.",
    "reasons": "the main reason for your stance in one short sentence, with an evidence id.",
    "recommendation": "what to do and why, in one short sentence.",
    "checks": "for each finding, a short reason and a verdict: confirmed, refuted or unsure.",
    "groups": "for each label, the stance that best states its position.",
    "risks": "the main risk in one short sentence, or none.",
}


class Form:
    """`room` multiplies every bound; at 1 the form is as short as it can be."""

    def __init__(self, request: Request, room: int) -> None:
        self._room = room
        self._task = Task(request.task)
        self._grammar = g.Grammar()
        self._ids = re.findall(r'^<evidence-\w+ id="(\w+)"', request.evidence, re.MULTILINE)
        self._voters = {
            label: stance for label, stance in self._task.stances.items() if stance != ABSTAIN
        }
        self._left_out = _NEVER | (_WHEN_ROOMY if room == 1 else set())
        if not self._task.wants_challenge:
            self._left_out |= {"challenge"}
        if not self._ids:
            self._left_out |= {"reasons.evidence"}
        fields = self._fields(request.schema, "")
        self.grammar = self._grammar.text(g.record(fields))
        guide = _GUIDE if room == 1 else {"groups": _GUIDE["groups"]}
        self.task = self._task.asking_only(fields, guide)

    def read(self, text: str) -> str:
        """The filled-in form as a reply in the stage's own schema."""
        reply = self._cuts_marked(json.loads(text), "")
        if "groups" in reply:
            # The model gives each label a position, so each is in exactly one group.
            placed: dict[str, str] = reply["groups"]
            reply["groups"] = [
                {"position": name, "labels": [each for each in placed if placed[each] == name]}
                for name in dict.fromkeys(placed.values())
            ]
            if reply["verdict"] not in placed.values():
                merged = {self._voters[label]: name for label, name in placed.items()}
                reply["verdict"] = merged.get(reply["verdict"], INCONCLUSIVE)
        return json.dumps(reply, ensure_ascii=False)

    def _fields(self, schema: JsonSchema, parent: str) -> dict[str, str]:
        places = {name: f"{parent}.{name}".lstrip(".") for name in schema["properties"]}
        return {
            name: self._value(schema["properties"][name], place)
            for name, place in places.items()
            if place not in self._left_out
        }

    def _value(self, schema: JsonSchema, place: str) -> str:
        if closed := self._closed(schema, place):
            return closed
        if "enum" in schema:
            # With no `duplicate_of`, a duplicate could not say what it repeats.
            unusable = "duplicate" if place == "checks.verdict" else None
            return g.one_of(each for each in schema["enum"] if each != unusable)
        if schema["type"] == "object":
            return g.record(self._fields(schema, place))
        if schema["type"] == "array":
            item = self._value(schema["items"], place)
            return g.several(item, int(place in _AT_LEAST_ONE), self._room)
        if schema["type"] == "integer":
            return g.INTEGER
        characters = _VERBATIM.get(place.rpartition(".")[2])
        return g.verbatim(characters) if characters else g.sentence(self._words(place))

    def _closed(self, schema: JsonSchema, place: str) -> str | None:
        """The fields whose possible values the prompt has already settled."""
        match place:
            case "checks":
                return self._one_each(schema, place, "finding", self._task.finding_ids)
            case "scores":
                labels = schema["items"]["properties"]["label"]["enum"]
                return self._one_each(schema, place, "label", labels)
            case "assumption_checks":
                return self._one_each(schema, place, "number", self._task.earlier_assumptions)
            case "ranking":
                return self._grammar.ordering(schema["items"]["enum"])
            case "groups":
                return g.record(dict.fromkeys(self._voters, g.one_of(self._voters.values())))
            case "verdict" if "enum" not in schema:
                return g.one_of([*self._voters.values(), INCONCLUSIVE])
            case "reasons.evidence" if schema["type"] == "string":
                return g.one_of(self._ids)
        return None

    def _one_each(self, schema: JsonSchema, place: str, key: str, values: list[Any]) -> str:
        fields = self._fields(schema["items"], place)
        return g.row(g.record(fields | {key: g.constant(value)}) for value in values)

    def _words(self, place: str) -> int:
        words = _WORDS.get(place, _OTHER_WORDS)
        return words if place in ("title", "stance") else words * self._room

    def _cuts_marked(self, value: Any, place: str) -> Any:
        if isinstance(value, list):
            return [self._cuts_marked(item, place) for item in value]
        if isinstance(value, dict):
            return {
                name: self._cuts_marked(item, f"{place}.{name}".lstrip("."))
                for name, item in value.items()
            }
        name = place.rpartition(".")[2]
        if not isinstance(value, str) or name in (*_VERBATIM, "stance", "verdict"):
            return value
        words = value.split(" ")
        # Denied another word, the model glues it to the last one.
        cut = len(words) == self._words(place)
        return " ".join(words[:-1]) + "…" if cut else value
