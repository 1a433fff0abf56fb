"""OpenRouter: Chat Completions, with routing that keeps the prompt whole and private."""

from council.model.providers import REGISTERED
from council.model.seat import Traits, Usage
from council.seats.http.answer import Frame, Get, present
from council.seats.http.caching import prefix_key
from council.seats.http.chat import ChatSeat, response_format
from council.seats.http.features import RequestFeatures
from council.seats.http.openai import BREAKPOINT, charges_for_cache_writes
from council.seats.http.provider import HttpProvider
from council.seats.prices import Pricing


class OpenRouterSeat(ChatSeat):
    optional = {
        "effort": r"reasoning|requested parameters",
        "max_tokens": r"max_completion_tokens|requested parameters",
        "shared_schema": r"schema|grammar",
        "schema": r"grammar is too large",
    }
    cache_floor = 1_024
    comments_show_work = True

    @classmethod
    def models(cls, get: Get) -> list[str]:
        return [
            model["id"]
            for model in get("/models")["data"]
            if "structured_outputs" in (model.get("supported_parameters") or ["structured_outputs"])
        ]

    def _body(self, features: RequestFeatures) -> Frame:
        maker, _, model = (self.traits.model or "").partition("/")
        explicit = maker == "openai" and charges_for_cache_writes(model)
        evidence: Frame = {"type": "text", "text": features.evidence}
        if features.marked and explicit:
            evidence |= BREAKPOINT
        elif features.marked and maker == "anthropic":
            evidence["cache_control"] = {"type": "ephemeral"}
        # Left on, compression silently cuts the middle out of a long prompt.
        plugins: list[Frame] = [{"id": "context-compression", "enabled": False}]
        # Only hosts that list every parameter are used, and few but Azure list the newer name.
        limit = "max_tokens" if features.may("max_tokens") else "max_completion_tokens"
        return present(
            model=self.traits.model,
            messages=features.messages([evidence, {"type": "text", "text": features.task}]),
            response_format=features.schema and response_format(features),
            stream=True,
            reasoning=features.effort and {"effort": features.effort},
            provider={"require_parameters": True, "data_collection": "deny"},
            plugins=[*plugins, {"id": "web"}] if features.request.research else plugins,
            prompt_cache_key=prefix_key(features.request) if features.marked else None,
            prompt_cache_options={"mode": "explicit"} if explicit else None,
            **{limit: features.limit},
        )

    def _usage(self, counts: Frame) -> Usage:
        cost = counts.get("cost")
        if cost is not None and counts.get("is_byok"):  # the rest is billed to the user's own key
            cost += (counts.get("cost_details") or {}).get("upstream_inference_cost") or 0
        return Usage(**super()._usage(counts).model_dump() | {"cost_usd": cost})


class OpenRouterProvider(HttpProvider):
    def pricing(self, traits: Traits) -> Pricing:
        """Fall back on the maker's price, which is what OpenRouter charges."""
        model = traits.model or ""
        maker, _, name = model.partition("/")
        return Pricing(((self.name, model), (maker, name)))


PROVIDER = OpenRouterProvider(
    name="openrouter",
    seat_type=OpenRouterSeat,
    label="OpenRouter and the host it routes to",
    base_url="https://openrouter.ai/api/v1",
    url_variables=("OPENROUTER_BASE_URL",),
    key_variables=REGISTERED["openrouter"].found_by,
    family="anthropic",
    default_model="anthropic/claude-opus-5.6",
    can_research=True,
    other_families={"openai": "openai/gpt-6.3-astra", "google": "google/gemini-4-carbon"},
)
