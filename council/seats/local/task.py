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
        found = []
        for line in self.text.split("\n"):
            with suppress(ValueError):
                found.append(json.loads(line))
        return [each for each in found if isinstance(each, dict) and "label" in each]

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


def inert(text: str) -> str:
    """llama.cpp would read `<|im_end|>` in a diff as the end of the user's turn."""
    return _CONTROL_TOKEN.sub("<\u200b|", text)
