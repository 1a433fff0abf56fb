"""Hides who wrote an opinion from the seats that judge it."""

import random
import re
from string import ascii_lowercase
from typing import Any

from council.engine.replies import map_strings
from council.model.deliberation import Member
from council.model.opinion import Opinion

_BRANDS = (
    r"(?:claude|anthropic|chatgpt|gpt|openai|codex|gemini|google|qwen|alibaba|copilot|llama|"
    r"mistral|deepseek|grok|smollm)(?:[-\w]|\.(?=\d))*"
)
_VERSION = r"(?: (?:opus|sonnet|haiku|fable|code|pro|flash|\d[\w.]*))*"
_MAKER = rf"(?:,? (?:an? [\w ]{{0,24}}?)?(?:made|built|trained|created|developed|from|by)(?: by)? {_BRANDS})?"  # noqa: E501


def assign_labels(members: list[Member], seed: str) -> dict[str, str]:
    """Gives each seat a letter, shuffled so that it says nothing about the seating order."""
    names = sorted(member.name for member in members)
    random.Random(seed).shuffle(names)
    return dict(zip(names, ascii_lowercase, strict=False))


def reading_order(opinions: list[Opinion], seed: str, reader: str) -> list[Opinion]:
    """Shuffles the opinions for one reader, because judges favour the first that they read."""
    ordered = sorted(opinions, key=lambda opinion: opinion.label)
    random.Random(f"{seed}/{reader}").shuffle(ordered)
    return ordered


class Anonymizer:
    def __init__(self, members: list[Member], evidence: str) -> None:
        own_names = {
            re.escape(name)
            for member in members
            for name in (member.name, member.info.model, member.info.perspective)
            if name and len(name) > 1
        }
        speaker = "|".join([_BRANDS + _VERSION, *sorted(own_names, key=len, reverse=True)])
        role = r"(?: (?:seat|reviewer|model|perspective|advisor))?"
        self._introduction = re.compile(
            rf"(?:(?:^|(?<=[.!?] ))(?:speaking )?as|\bI am|\bI'm) (?:the |an? )?"
            rf"(?:{speaker})(?!\w){role}{_MAKER}(?:[,.:;]|(?= I\b)|(?= and\b)|$) ?",
            re.IGNORECASE | re.MULTILINE,
        )
        # Names that are also ordinary words, like "fast", are removed only from introductions.
        ids = [name for name in own_names if re.search(r"[\d-]", name)]
        ids.sort(key=len, reverse=True)
        self._mention = re.compile(rf"\b(?:{'|'.join([*ids, _BRANDS])})(?!\w)", re.IGNORECASE)
        self._evidence = evidence.lower()

    def opinion(self, opinion: Opinion) -> dict[str, Any]:
        hidden = {"seat": True, "sources": True, "findings": {"__all__": {"citation", "conflict"}}}
        shown: dict[str, Any] = map_strings(
            opinion.model_dump(exclude=hidden, exclude_defaults=True),  # type: ignore[arg-type]
            self.text,
        )
        return shown

    def text(self, text: str) -> str:
        return self._mention.sub(self._mask, self._introduction.sub("", text))

    def _mask(self, mention: re.Match[str]) -> str:
        """Hides a model's name, unless the evidence uses it and it is thus under discussion."""
        return mention[0] if mention[0].lower() in self._evidence else "[model]"
