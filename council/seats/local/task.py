"""Reads a stage's prompt, and rewrites it for a model that reads 40 tokens a second."""

import json
import re
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

_GUIDE = re.compile(r"^(.*Give these fields:)\n((?:- .*\n?)+)", re.MULTILINE)
_BULLET = re.compile(r"- ([\w, ]+): ")
_CONTROL_TOKEN = re.compile(r"<\|(?=\w+\|>)")


@dataclass(frozen=True)
class Task:
    text: str

    @cached_property
    def opinions(self) -> list[dict[str, Any]]:
        """The opinions that the prompt shows, one to a line."""
        return [opinion for line in self.text.split("\n") if (opinion := _opinion(line))]

    @property
    def finding_ids(self) -> list[str]:
        return [each["id"] for opinion in self.opinions for each in opinion.get("findings", ())]

    @property
    def stances(self) -> dict[str, str]:
        return dict(sorted((opinion["label"], opinion["stance"]) for opinion in self.opinions))

    @property
    def earlier_assumptions(self) -> list[int]:
        return list(map(int, re.findall(r"^Earlier assumption (\d+):", self.text, re.MULTILINE)))

    @property
    def wants_challenge(self) -> bool:
        return "\n- challenge: leave it empty" not in self.text

    def abridged(self) -> "Task":
        """Each opinion reduced to its conclusions, since every reviewer must read it afresh."""
        lines = self.text.split("\n")
        return Task("\n".join(_gist(each) if (each := _opinion(line)) else line for line in lines))

    def asking_only(self, fields: Collection[str], rewording: dict[str, str]) -> str:
        """The prompt with a guide to these fields alone, in shorter words where there are any."""

        def shorten(guide: re.Match[str]) -> str:
            lines = [guide[1]]
            for line in guide[2].splitlines():
                bullet = _BULLET.match(line)
                names = re.split(r", | and ", bullet[1]) if bullet else []
                lines += [
                    f"- {name}: {rewording[name]}" if name in rewording else line
                    for name in names
                    if name in fields
                ]
            return "\n".join(dict.fromkeys(lines)) + "\n"

        return _GUIDE.sub(shorten, self.text)


def _opinion(line: str) -> dict[str, Any] | None:
    with suppress(ValueError):
        if line.startswith("{") and "label" in (document := json.loads(line)):
            return dict(document)
    return None


def _gist(opinion: dict[str, Any]) -> str:
    gist = {name: opinion.get(name) for name in ("label", "stance", "recommendation")}
    gist["findings"] = [
        {name: finding[name] for name in ("id", "quote", "title") if name in finding}
        for finding in opinion.get("findings", ())
    ]
    return json.dumps({name: value for name, value in gist.items() if value}, ensure_ascii=False)


def inert(text: str) -> str:
    """llama.cpp would read `<|im_end|>` in a diff as the end of the user's turn."""
    return _CONTROL_TOKEN.sub("<\u200b|", text)
