"""What one attempt at a request asks of the server."""

import json
from dataclasses import dataclass, replace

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
        shared = self.cached and self.may("shared_schema")
        return self.request.shared_schema if shared else self.request.schema

    @property
    def marked(self) -> bool:
        """Whether to ask for the prefix to be kept, which a schema per stage would waste."""
        return self.cached and self.may("cache") and self.schema is not self.request.schema

    @property
    def task(self) -> str:
        if self.schema and self.may("terse"):
            return self.request.task
        schema = json.dumps(self.request.schema)
        return f"{self.request.task}\n\nThe object must match this JSON Schema:\n{schema}"

    @property
    def prompt(self) -> str:
        return f"{self.request.evidence}\n\n{self.task}"

    @property
    def effort(self) -> str | None:
        return self.request.effort if self.may("effort") else None

    @property
    def limit(self) -> int:
        """The limit on output tokens, for providers that need one even if the user set none."""
        usual = _OUTPUT_TOKENS * (2 if self.effort in ("xhigh", "max") else 1)
        usual = min(usual if self.may("long") else _SHORT_OUTPUT_TOKENS, self.window // 4)
        return self.request.max_output_tokens or usual
