"""The Chat Completions protocol, which most model servers speak."""

from collections.abc import AsyncIterator

from council.model.errors import SeatError
from council.model.limits import MAX_REPLY_CHARS
from council.model.seat import Progress, Reply, Request, Seat, Traits, Usage
from council.model.settings import SeatConfig
from council.seats.http.transport import Frame, Transient, Transport


class ChatSeat(Seat):
    def __init__(
        self,
        config: SeatConfig,
        traits: Traits,
        base_url: str,
        key: str | None,
        extra: Frame | None = None,
    ) -> None:
        """`extra` adds fields to every request body, or replaces them."""
        self.traits = traits
        self._extra = extra or {}
        self._config = config
        self._headers = {"Authorization": f"Bearer {key}"} if key else {}
        self._transport = Transport(f"{base_url.rstrip('/')}/chat/completions")

    async def ask(self, request: Request, progress: Progress) -> Reply:
        body = self._body(request)
        return await self._transport.post(
            self._headers, body, lambda frames: _read(frames, progress)
        )

    async def close(self) -> None:
        await self._transport.close()

    def _body(self, request: Request) -> Frame:
        schema = {"name": request.stage, "strict": True, "schema": request.schema}
        body = {
            "model": self.traits.model,
            "messages": [
                {"role": "system", "content": request.system},
                {"role": "user", "content": f"{request.evidence}\n\n{request.task}"},
            ],
            "response_format": {"type": "json_schema", "json_schema": schema},
            "stream": True,
            "stream_options": {"include_usage": True},
            "reasoning_effort": request.effort or self._config.effort,
            "max_completion_tokens": request.max_output_tokens or self._config.max_output_tokens,
            **self._extra,
        }
        return {name: value for name, value in body.items() if value is not None}


async def _read(frames: AsyncIterator[Frame], progress: Progress) -> Reply:
    pieces, size, finish, usage, model = [], 0, None, Usage(), None
    async for frame in frames:
        if error := frame.get("error"):
            said = error.get("message", error) if isinstance(error, dict) else error
            raise SeatError("error", f"The server reported an error: {said}")
        model = frame.get("model") or model
        usage = _usage(frame["usage"]) if frame.get("usage") else usage
        for choice in frame.get("choices") or ():
            delta = choice.get("delta") or choice.get("message") or {}
            if delta.get("refusal"):
                raise SeatError("refused", "The model refused to answer.")
            pieces.append(delta.get("content") or "")
            if fresh := pieces[-1] or delta.get("reasoning_content") or delta.get("reasoning"):
                progress(len(fresh))
            if (size := size + len(pieces[-1])) > MAX_REPLY_CHARS:
                raise SeatError("reply", f"Its reply passed {MAX_REPLY_CHARS:,} characters.")
            finish = choice.get("finish_reason") or finish
    text = "".join(pieces)
    if finish is None:
        raise Transient("error", "The reply broke off.", raw=text)
    if finish == "length":
        raise SeatError(
            "reply", "Its reply was cut at the token limit.", "Raise its `max_output_tokens`.", text
        )
    if finish != "stop":
        raise SeatError("refused", f"Its reply ended with `{finish}`.", raw=text)
    return Reply(text=text, usage=usage, model=model)


def _usage(reported: Frame) -> Usage:
    return Usage(
        input_tokens=reported.get("prompt_tokens"),
        cached_tokens=(reported.get("prompt_tokens_details") or {}).get("cached_tokens"),
        output_tokens=reported.get("completion_tokens"),
    )
