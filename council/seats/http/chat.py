"""The Chat Completions protocol, which most model servers speak."""

import json
from typing import Any

from council.model.seat import Usage
from council.seats.http.answer import Frame, StreamedReply, present
from council.seats.http.failures import reported
from council.seats.http.features import RequestFeatures
from council.seats.http.provider import HttpProvider
from council.seats.http.seat import HttpSeat


class ChatSeat(HttpSeat):
    path = "/chat/completions"
    optional = {
        "stream_options": r"stream_options|include_usage",
        "max_tokens": r"max_completion_tokens",
        "effort": r"reasoning|thinking",
        "schema": r"json_schema|response.format|structured output|grammar",
        "json_mode": r"json_object|response.format",
        "stream": r"\bstream(ing)?\b",
    }

    def _body(self, features: RequestFeatures) -> Frame:
        streamed = features.may("stream")
        # A server that lacks the newer name ignores it, but one that lacks the older says so.
        limit = "max_tokens" if features.may("max_tokens") else "max_completion_tokens"
        return present(
            model=self.traits.model,
            messages=features.messages(features.prompt),
            response_format=response_format(features),
            stream=streamed,
            stream_options=(
                {"include_usage": True} if streamed and features.may("stream_options") else None
            ),
            reasoning_effort=features.effort,
            **{limit: features.request.max_output_tokens},
        )

    def _read(self, frame: Frame, answer: StreamedReply) -> None:
        answer.model = frame.get("model") or answer.model
        if frame.get("usage"):
            answer.usage = self._usage(frame["usage"])
        for choice in (frame.get("choices") or [])[:1]:
            if choice.get("error") or choice.get("finish_reason") == "error":
                raise reported(self._endpoint, choice.get("error") or "it gave no reason")
            delta = choice.get("delta") or choice.get("message") or {}
            answer.think(delta.get("reasoning_content") or delta.get("reasoning"))
            for call in delta.get("tool_calls") or ():  # how some gateways enforce a schema
                answer.think(_text((call.get("function") or {}).get("arguments")))
            answer.write(_text(delta.get("content")))
            for note in delta.get("annotations") or ():
                answer.cite((note.get("url_citation") or {}).get("url"))
            if delta.get("refusal"):
                answer.end("refusal")
            if finish := choice.get("finish_reason"):
                answer.end(finish)

    def _usage(self, counts: Frame) -> Usage:
        return read_usage(counts, "prompt_tokens", "completion_tokens")


def read_usage(counts: Frame, input_name: str, output_name: str) -> Usage:
    """Read the token counts of either of OpenAI's protocols, which differ only in these names."""
    details = counts.get(f"{input_name}_details") or {}
    return Usage(
        input_tokens=counts.get(input_name),
        cached_tokens=details.get("cached_tokens"),
        cache_write_tokens=details.get("cache_write_tokens"),
        output_tokens=counts.get(output_name),
    )


def response_format(features: RequestFeatures) -> Frame | None:
    if features.schema is None:
        return {"type": "json_object"} if features.may("json_mode") else None
    return {"type": "json_schema", "json_schema": named_schema(features)}


def named_schema(features: RequestFeatures) -> Frame:
    return {"name": "reply", "strict": True, "schema": features.schema}


def _text(content: Any) -> str:
    """Return a message's text. Some servers send a list of parts, with the reasoning as one."""
    if isinstance(content, list):
        return "".join(part["text"] for part in content if part.get("type") == "text")
    if isinstance(content, dict):  # the answer, already parsed
        return json.dumps(content)
    return "".join([content or ""])


PROVIDER = HttpProvider(name="openai-compatible", seat_type=ChatSeat)
