"""Anthropic's Messages protocol."""

import re

from council.model.providers import REGISTERED
from council.model.seat import Usage
from council.seats.http.answer import Frame, Get, StreamedReply, present
from council.seats.http.features import RequestFeatures
from council.seats.http.provider import HttpProvider
from council.seats.http.seat import HttpSeat

_VERSION = "2026-10-21"
_EFFORTS = {"none": "low", "minimal": "low"}
# The version that every model takes. Five searches stay short of the ten that pause a turn.
_SEARCH = {"type": "web_search_20250305", "name": "web_search", "max_uses": 5}


class AnthropicSeat(HttpSeat):
    path = "/v1/messages"
    optional = {
        "thinking": r"thinking",
        "effort": r"effort",
        "long": r"max_tokens",
        "shared_schema": r"grammar|schema",
        "schema": r"grammar|schema|output.format|output_config\.format",
    }
    cache_floor = 1_024

    @classmethod
    def models(cls, get: Get) -> list[str]:
        listed = get("/v1/models", {"limit": 1000})["data"]
        return [model["id"] for model in listed if model.get("lifecycle") != "retired"]

    def _body(self, features: RequestFeatures) -> Frame:
        request = features.request
        evidence: Frame = {"type": "text", "text": features.evidence}
        if features.marked:
            evidence["cache_control"] = {"type": "ephemeral"}
        output = present(
            format=features.schema and {"type": "json_schema", "schema": features.schema},
            effort=features.effort and _EFFORTS.get(features.effort, features.effort),
        )
        thinks = features.may("thinking") and request.effort != "none"
        return present(
            model=self.traits.model,
            system=features.system,
            messages=[
                {"role": "user", "content": [evidence, {"type": "text", "text": features.task}]}
            ],
            output_config=output or None,
            thinking={"type": "adaptive"} if thinks else None,
            max_tokens=features.limit,
            tools=[_SEARCH] if request.research else None,
            stream=True,
        )

    def _read(self, frame: Frame, answer: StreamedReply) -> None:
        answer.progress(0)  # hidden thinking shows only as pings
        match frame["type"]:
            case "message_start":
                _start(frame["message"], answer)
            case "content_block_start":
                _block(frame["content_block"], answer)
            case "content_block_delta":
                answer.write(frame["delta"].get("text"))
                answer.think(frame["delta"].get("thinking") or frame["delta"].get("partial_json"))
            case "message_delta":
                _count(frame.get("usage") or {}, answer)
                _stop(frame["delta"], answer)
            case "message_stop":
                answer.closed = True
            case "message":  # a gateway that does not stream
                _start(frame, answer)
                for block in frame["content"]:
                    _block(block, answer)
                _stop(frame, answer)


def _start(message: Frame, answer: StreamedReply) -> None:
    answer.begun.set()
    answer.model = message.get("model")
    _count(message.get("usage") or {}, answer)


def _block(block: Frame, answer: StreamedReply) -> None:
    if block["type"] == "text":
        answer.write(block["text"])
    elif block["type"] == "web_search_tool_result" and isinstance(block["content"], list):
        for result in block["content"]:
            answer.cite(result.get("url"))


def _stop(delta: Frame, answer: StreamedReply) -> None:
    if reason := delta.get("stop_reason"):
        answer.end(reason, (delta.get("stop_details") or {}).get("category"))


def _count(counts: Frame, answer: StreamedReply) -> None:
    """Update the usage. Counts are cumulative, and a later event may leave some out."""
    known = answer.counts = answer.counts | present(**counts)
    fresh = known.get("input_tokens")
    read, written = known.get("cache_read_input_tokens"), known.get("cache_creation_input_tokens")
    answer.usage = Usage(
        input_tokens=None if fresh is None else fresh + (read or 0) + (written or 0),
        cached_tokens=read,
        cache_write_tokens=written,
        output_tokens=known.get("output_tokens"),
    )
    answer.searches = known.get("server_tool_use", {}).get("web_search_requests", answer.searches)


PROVIDER = HttpProvider(
    name="anthropic",
    seat_type=AnthropicSeat,
    label="Anthropic",
    base_url="https://api.anthropic.com",
    url_variables=("ANTHROPIC_BASE_URL",),
    key_variables=REGISTERED["anthropic"].found_by,
    key_header="x-api-key",
    token_variable="ANTHROPIC_AUTH_TOKEN",
    headers={"anthropic-version": _VERSION, "anthropic-workspace-id": "$ANTHROPIC_WORKSPACE_ID"},
    family="anthropic",
    default_model="claude-opus-5-6",
    window=200_000,
    can_research=True,
    tidy_url=lambda url: re.sub(r"/v1/?$", "", url),
)
