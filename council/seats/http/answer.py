"""A reply while it streams in."""

import asyncio
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from council.model.json_text import json_objects
from council.model.limits import MAX_REPLY_CHARS
from council.model.seat import FailureKind, JsonSchema, Progress, Usage
from council.seats.failures import too_long

Frame = dict[str, Any]
Get = Callable[..., Frame]  # fetches a path, with an optional query
# The finish reasons of every protocol, since a gateway passes on those of the provider behind it.
_ENDINGS: dict[str, FailureKind | None] = {
    **dict.fromkeys(("stop", "end_turn", "completed", "eos", "eos_token")),
    **dict.fromkeys(("length", "model_length", "max_tokens", "max_output_tokens"), "reply"),
    **dict.fromkeys(("content_filter", "refusal", "safety", "recitation"), "refused"),
    **dict.fromkeys(("blocklist", "prohibited_content", "spii"), "refused"),
    "continuation": "reply",
    "model_context_window_exceeded": "overflow",
}
# Finish reasons by which a server says that the model had not finished.
_UNFINISHED = re.compile(r"pause|abort|cancel|interrupt|insufficient|fail|error|time|limit", re.I)


@dataclass
class StreamedReply:
    progress: Progress
    limit: int  # output tokens
    begun: asyncio.Event  # set once the prompt has been read, as the provider's cache then holds it
    finish: str | None = None  # the provider's own word for how the reply ended
    closed: bool = False  # the server ended its response on purpose, with or without a `finish`
    failure: FailureKind | None = None
    usage: Usage = field(default_factory=Usage)
    counts: Frame = field(default_factory=dict)  # as sent, where they come in several frames
    model: str | None = None
    sources: list[str] = field(default_factory=list)
    searches: int = 0
    _pieces: list[str] = field(default_factory=list)
    _thoughts: list[str] = field(default_factory=list)
    _size: int = 0

    @property
    def text(self) -> str:
        return "".join(self._pieces)

    def write(self, text: str | None) -> None:
        if text:
            self._size += len(text)
            if self._size > MAX_REPLY_CHARS:
                raise too_long()
            self._pieces.append(text)
            self._show_progress(text)

    def think(self, text: str | None) -> None:
        """Take text from outside the reply proper: reasoning, or the arguments of a tool."""
        if text:
            self._thoughts.append(str(text))
            self._show_progress(text)

    def _show_progress(self, text: str) -> None:
        self.begun.set()
        self.progress(len(text))

    def settle(self, schema: JsonSchema) -> None:
        """Accept a whole answer that was put in the wrong field, or ended in an unusual way.

        One that the server reports as cut off or refused stays a failure.
        """
        if self.failure not in (None, "error") or not (self.finish or self.closed):
            return
        if _UNFINISHED.search(self.finish or ""):
            return
        if not self.text.strip():
            thoughts = "".join(self._thoughts)[-MAX_REPLY_CHARS:]
            self._pieces = [_final_answer(thoughts, schema)]
        if (self.failure or not self.finish) and _final_answer(self.text, schema):
            self.finish, self.failure = self.finish or "closed", None

    def cite(self, url: str | None) -> None:
        if url:
            self.sources.append(url)

    def end(self, finish: str, detail: str | None = None) -> None:
        """Record how the reply ended. A failure is kept, as a normal finish follows a refusal."""
        if self.failure is None:
            self.finish, self.failure = detail or finish, _ENDINGS.get(finish.lower(), "error")


def _final_answer(text: str, schema: JsonSchema) -> str:
    """Return the object that ends the text if it has every field asked for, or else nothing."""
    for document, start, end in list(json_objects(text))[-1:]:
        fields = document["reply"] if isinstance(document.get("reply"), dict) else document
        if fields.keys() >= set(schema["required"]) and not text[end:].strip("` \t\r\n"):
            return text[start:end]
    return ""


def present(**fields: Any) -> Frame:
    """Keep the fields that have a value, since providers refuse nulls."""
    return {name: value for name, value in fields.items() if value is not None}
