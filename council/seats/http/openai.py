"""OpenAI's Responses protocol."""

import re

from council.model.providers import REGISTERED
from council.model.seat import Progress, Reply, Request
from council.seats.http.answer import Frame, Get, StreamedReply, present
from council.seats.http.caching import prefix_key
from council.seats.http.chat import ChatSeat, named_schema, read_usage
from council.seats.http.failures import ServerError, reported
from council.seats.http.features import RequestFeatures
from council.seats.http.provider import HttpProvider
from council.seats.http.seat import HttpSeat

BREAKPOINT = {"prompt_cache_breakpoint": {"mode": "explicit"}}
_NOT_FOR_TEXT = r"audio|dall-e|embed|image|moderation|realtime|sora|transcribe|tts|whisper"


def charges_for_cache_writes(model: str) -> bool:
    """Whether this is GPT-5.6 or later, which bill cache writes. Unknown names count as later."""
    return not re.match(r"o\d|gpt-(oss|[34]|5(\.[0-5])?(?![.\d]))", model)


class OpenAISeat(HttpSeat):
    path = "/responses"
    optional = {
        "cache": r"prompt_cache",
        "effort": r"reasoning|thinking",
        "long": r"max_output_tokens",
        "shared_schema": r"schema",
    }
    cache_floor = 1_024
    _chat: ChatSeat | None = None

    @classmethod
    def models(cls, get: Get) -> list[str]:
        return [model for model in super().models(get) if not re.search(_NOT_FOR_TEXT, model)]

    async def ask(self, request: Request, progress: Progress) -> Reply:
        """Ask, falling back on Chat Completions for a gateway that has no Responses endpoint."""
        if self._chat is None or request.research:
            try:
                return await super().ask(request, progress)
            except ServerError as error:
                if request.research or not self._lacks_responses(error):
                    raise
        self._chat = self._chat or ChatSeat(
            self._config, self.traits, self._endpoint, self._pricing, self._context
        )
        return await self._chat.ask(request, progress)

    async def close(self) -> None:
        await super().close()
        if self._chat:
            await self._chat.close()

    def _lacks_responses(self, error: ServerError) -> bool:
        about_the_model = re.search(r"model|deployment", error.body_text, re.IGNORECASE)
        return error.status in (404, 405, 501) and not about_the_model

    def _body(self, features: RequestFeatures) -> Frame:
        request = features.request
        explicit = features.may("cache") and charges_for_cache_writes(self.traits.model or "")
        evidence: Frame = {"type": "input_text", "text": features.evidence}
        if explicit and features.marked:
            evidence |= BREAKPOINT
        content = [evidence, {"type": "input_text", "text": features.task}]
        return present(
            model=self.traits.model,
            instructions=features.system,
            input=[{"role": "user", "content": content}],
            text={"format": {"type": "json_schema", **named_schema(features)}},
            # Some models do not reason at all unless they are told to.
            reasoning={"effort": features.effort or "medium"} if features.may("effort") else None,
            max_output_tokens=features.limit,
            tools=[{"type": "web_search"}] if request.research else None,
            include=["web_search_call.action.sources"] if request.research else None,
            prompt_cache_key=prefix_key(request) if features.marked else None,
            # Left implicit, every call pays to cache a prompt that is never sent again.
            prompt_cache_options={"mode": "explicit"} if explicit else None,
            store=False,
            stream=True,
        )

    def _read(self, frame: Frame, answer: StreamedReply) -> None:
        answer.progress(0)  # reasoning is not streamed, so any event is a sign of life
        match frame.get("type") or frame["object"]:
            case "response.output_item.added":
                answer.begun.set()
            case "response.output_text.delta":
                answer.write(frame["delta"])
            case "response.reasoning_text.delta":
                answer.think(frame["delta"])
            case "error":
                raise reported(self._endpoint, frame)
            case "response.completed" | "response.incomplete" | "response.failed":
                self._finish(frame["response"], answer)
            case "response":  # a gateway that does not stream
                self._finish(frame, answer)

    def _finish(self, response: Frame, answer: StreamedReply) -> None:
        if response.get("error"):
            raise reported(self._endpoint, response["error"])
        streamed = bool(answer.text)
        for item in response.get("output") or ():
            if item["type"] == "web_search_call":
                _note_search(item.get("action") or {}, answer)
            for part in item["content"] if item["type"] == "message" else ():
                if part["type"] == "refusal":
                    answer.end("refusal", part.get("refusal"))
                answer.write(None if streamed else part.get("text"))
                for note in part.get("annotations") or ():
                    answer.cite(note.get("url"))
        answer.model = response.get("model")
        answer.usage = read_usage(response.get("usage") or {}, "input_tokens", "output_tokens")
        reason = (response.get("incomplete_details") or {}).get("reason") or response["status"]
        if reason == "completed" and answer.usage.output_tokens == answer.limit:
            reason = "max_output_tokens"  # llama.cpp and Ollama call a cut reply completed
        answer.end(reason)


def _note_search(action: Frame, answer: StreamedReply) -> None:
    answer.searches += action.get("type") == "search"
    for page in [action, *(action.get("sources") or ())]:
        answer.cite(page.get("url"))


PROVIDER = HttpProvider(
    name="openai",
    seat_type=OpenAISeat,
    label="OpenAI",
    base_url="https://api.openai.com/v1",
    url_variables=("OPENAI_BASE_URL",),
    key_variables=REGISTERED["openai"].found_by,
    headers={"OpenAI-Organization": "$OPENAI_ORG_ID", "OpenAI-Project": "$OPENAI_PROJECT_ID"},
    family="openai",
    default_model="gpt-6.3-astra",
    window=200_000,
    can_research=True,
)
