"""Ollama's own API. Its OpenAI-compatible one cannot set the context size, and truncates."""

import re
from collections.abc import Callable
from urllib.parse import urlsplit

from council.model.errors import FailureKind, SeatError
from council.model.seat import Progress, Reply, Request, Usage
from council.seats.http.answer import Answer, Frame, present
from council.seats.http.failures import Rejected
from council.seats.http.plan import RequestFeatures
from council.seats.http.seat import HttpSeat

_PORT = 11434
_ENDINGS: dict[str, FailureKind | None] = {"stop": None, "length": "reply"}
_THINK: dict[str | None, bool | str] = {"none": False, "minimal": "low", "xhigh": "high"}
_SCALE = {"K": 1e3, "M": 1e6, "B": 1e9, "T": 1e12}


def host_url(host: str) -> str:
    """OLLAMA_HOST as Ollama reads it: the scheme, the address and the port are each optional."""
    if "://" not in host:
        address, slash, path = host.partition("/")
        if address.count(":") > 1 and not address.startswith("["):
            address = f"[{address}]"
        if address.startswith(":") or not address:
            address = f"127.0.0.1{address}"
        port = "" if re.search(r":\d+$", address) else f":{_PORT}"
        host = f"http://{address}{port}{slash}{path}"
    # A server is told to listen on every address; a client needs one of them.
    host = re.sub(r"//(0\.0\.0\.0|\[::\])(?=[:/]|$)", "//127.0.0.1", host)
    return re.sub(r"/(v1|api)/?$", "", host)


def in_the_cloud(base_url: str, model: str) -> bool:
    return urlsplit(base_url).hostname == "ollama.com" or model.endswith((":cloud", "-cloud"))


def chat_models(tags: Frame) -> list[Frame]:
    """The installed models that can chat, the one with the most parameters first."""
    return sorted(filter(_chats, tags["models"] or ()), key=_parameters, reverse=True)


def context_length(shown: Frame) -> int | None:
    """What the model was trained for, from /api/show. Ollama serves no more than that."""
    facts = shown.get("model_info") or {}
    length = facts.get(f"{facts.get('general.architecture')}.context_length")
    return length if isinstance(length, int) and length > 0 else None


class OllamaSeat(HttpSeat):
    optional = {"effort": r"think", "schema": r"format|schema"}

    @classmethod
    def models(cls, get: Callable[[str, str], Frame]) -> list[str]:
        return [model["name"] for model in chat_models(get("/api/tags", ""))]

    async def ask(self, request: Request, progress: Progress) -> Reply:
        try:
            return await super().ask(request, progress)
        except Rejected as error:
            if error.kind != "model":
                raise
            remedy = f"Run `ollama pull {self.traits.model}`."
            raise SeatError("model", error.message, remedy) from None

    def _url(self) -> str:
        return self._endpoint.url("/api/chat")

    def _body(self, plan: RequestFeatures) -> Frame:
        if in_the_cloud(self._endpoint.base_url, self.traits.model or ""):  # it ignores `format`
            plan = plan.without("schema")
        return present(
            model=self.traits.model,
            messages=[
                {"role": "system", "content": plan.request.system},
                {"role": "user", "content": plan.prompt},
            ],
            format=plan.schema,
            think=_THINK.get(plan.effort, plan.effort),
            # The same size in every call, as a new one reloads the model.
            options=present(num_ctx=self.traits.window, num_predict=plan.request.max_output_tokens),
            truncate=False,
            shift=False,
            stream=True,
        )

    def _read(self, frame: Frame, answer: Answer) -> None:
        message = frame.get("message") or {}
        answer.think(message.get("thinking"))
        answer.write(message.get("content"))
        if not frame["done"]:
            return
        read, written = frame.get("prompt_eval_count"), frame.get("eval_count")
        answer.model = frame.get("model")
        answer.usage = Usage(input_tokens=read, output_tokens=written)
        # Versions from before `truncate` cut the prompt to fit, and only the counts show it.
        if (read or 0) + (written or 0) >= self.traits.window:
            answer.end(f"{self.traits.window:,} tokens", "overflow")
        finish = frame.get("done_reason") or "stop"
        answer.end(finish, _ENDINGS.get(finish, "error"))


def _chats(model: Frame) -> bool:
    if capabilities := model.get("capabilities"):
        return "completion" in capabilities
    family = (model.get("details") or {}).get("family") or ""
    return not re.search(r"embed|bert|rerank", f"{model['name']} {family}", re.IGNORECASE)


def _parameters(model: Frame) -> float:
    size = (model.get("details") or {}).get("parameter_size") or ""
    stated = re.fullmatch(r"(\d+(?:\.\d+)?)([KMBT])", size.upper())
    return float(stated[1]) * _SCALE[stated[2]] if stated else float(model.get("size") or 0)
