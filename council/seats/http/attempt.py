"""One attempt at a call: what it asks of the server, and the reply while it streams in."""

import asyncio
import json
import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

from council.model.json_text import json_objects
from council.model.limits import MAX_REPLY_CHARS
from council.model.seat import FailureKind, JsonSchema, Progress, Request, Usage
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
_OUTPUT_TOKENS = 32_000  # reasoning counts against the limit, so it is generous
_SHORT_OUTPUT_TOKENS = 8_192  # for a model that refuses so many


@dataclass(frozen=True)
class RequestFeatures:
    """A request, less the features that this server has turned down."""

    request: Request
    cached: bool
    declined: frozenset[str]
    window: int

    def may(self, feature: str) -> bool:
        return feature not in self.declined

    def without(self, feature: str) -> "RequestFeatures":
        return replace(self, declined=self.declined | {feature})

    @property
    def schema(self) -> JsonSchema | None:
        """The schema for the server to enforce. It is part of a cached prefix."""
        if not self.may("schema"):
            return None
        schema = self.request.shared_schema if self._shares_schema else self.request.schema
        return schema if self.may("number_enums") else _without_number_enums(schema)

    @property
    def _shares_schema(self) -> bool:
        return self.cached and self.may("shared_schema")

    @property
    def marked(self) -> bool:
        """Whether to ask for the prefix to be kept, which a schema per stage would waste."""
        return self.cached and self.may("cache") and (self._shares_schema or not self.may("schema"))

    @property
    def system(self) -> str | None:
        return self.request.system if self.may("system") else None

    @property
    def evidence(self) -> str:
        """The evidence, after the instructions if the server has no system role for them."""
        if self.may("system"):
            return self.request.evidence
        return f"{self.request.system}\n\n{self.request.evidence}"

    def messages(self, content: object) -> list[dict[str, object]]:
        user = {"role": "user", "content": content}
        return [{"role": "system", "content": self.system}, user] if self.may("system") else [user]

    @property
    def task(self) -> str:
        if self.schema and self.may("terse"):
            return self.request.task
        schema = json.dumps(self.request.schema)
        return f"{self.request.task}\n\nThe object must match this JSON Schema:\n{schema}"

    @property
    def prompt(self) -> str:
        return f"{self.evidence}\n\n{self.task}"

    @property
    def effort(self) -> str | None:
        return self.request.effort if self.may("effort") else None

    @property
    def limit(self) -> int:
        """The limit on output tokens, for providers that need one even if the user set none."""
        usual = _OUTPUT_TOKENS * (2 if self.effort in ("xhigh", "max") else 1)
        usual = min(usual if self.may("long") else _SHORT_OUTPUT_TOKENS, self.window // 4)
        return self.request.max_output_tokens or usual


def _without_number_enums(node: Any) -> Any:
    """Put each enum of numbers into words. Gateways to Gemini accept only enums of strings."""
    if isinstance(node, list):
        return [_without_number_enums(item) for item in node]
    if not isinstance(node, dict):
        return node
    if node.get("type") in ("integer", "number") and "enum" in node:
        return {"type": node["type"], "description": f"One of {node['enum']}."}
    return {name: _without_number_enums(value) for name, value in node.items()}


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
