"""What one attempt at a request asks of the server."""

import json
from dataclasses import dataclass, replace
from typing import Any

from council.model.seat import JsonSchema, Request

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
