"""Ollama's own API. Its OpenAI-compatible one cannot set the context size, and truncates."""

import re
from contextlib import suppress
from dataclasses import replace
from urllib.parse import urlsplit

from council.model.errors import CouncilError, SeatError
from council.model.seat import Progress, Reply, Request, Traits, Usage
from council.model.settings import SeatConfig
from council.seats.http.answer import Frame, Get, StreamedReply, present
from council.seats.http.endpoint import Endpoint, read_key
from council.seats.http.features import RequestFeatures
from council.seats.http.provider import HttpProvider, checking_model_list
from council.seats.http.seat import HttpSeat
from council.seats.http.transport import fetch
from council.seats.prices import Pricing
from council.seats.provider import Availability, Environ

_PORT = 11434
_THINK: dict[str | None, bool | str] = {"none": False, "minimal": "low", "xhigh": "high"}
_SCALE = {"K": 1e3, "M": 1e6, "B": 1e9, "T": 1e12}


def host_url(host: str) -> str:
    """Read OLLAMA_HOST as Ollama does: the scheme, the address and the port are each optional."""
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


def _context_length(shown: Frame) -> int | None:
    """Return the window that /api/show gives for a model. Ollama serves no more than that."""
    facts = shown.get("model_info") or {}
    length = facts.get(f"{facts.get('general.architecture')}.context_length")
    return length if isinstance(length, int) and length > 0 else None


class OllamaSeat(HttpSeat):
    path = "/api/chat"
    optional = {"effort": r"think", "schema": r"format|schema"}

    @classmethod
    def models(cls, get: Get) -> list[str]:
        return [model["name"] for model in chat_models(get("/api/tags"))]

    async def ask(self, request: Request, progress: Progress) -> Reply:
        try:
            return await super().ask(request, progress)
        except SeatError as error:
            if error.kind != "model":
                raise
            remedy = f"Run `ollama pull {self.traits.model}`."
            raise SeatError("model", error.message, remedy) from None

    def _body(self, features: RequestFeatures) -> Frame:
        if in_the_cloud(self._endpoint.base_url, self.traits.model or ""):  # it ignores `format`
            features = features.without("schema")
        return present(
            model=self.traits.model,
            messages=features.messages(features.prompt),
            format=features.schema,
            think=_THINK.get(features.effort, features.effort),
            # The same size in every call, as a new one reloads the model.
            options=present(
                num_ctx=self.traits.window, num_predict=features.request.max_output_tokens
            ),
            truncate=False,
            shift=False,
            stream=True,
        )

    def _read(self, frame: Frame, answer: StreamedReply) -> None:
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
            answer.end("model_context_window_exceeded", f"{self.traits.window:,} tokens")
        answer.end(frame.get("done_reason") or "stop")


def _chats(model: Frame) -> bool:
    if capabilities := model.get("capabilities"):
        return "completion" in capabilities
    family = (model.get("details") or {}).get("family") or ""
    return not re.search(r"embed|bert|rerank", f"{model['name']} {family}", re.IGNORECASE)


def _parameters(model: Frame) -> float:
    size = (model.get("details") or {}).get("parameter_size") or ""
    stated = re.fullmatch(r"(\d+(?:\.\d+)?)([KMBT])", size.upper())
    return float(stated[1]) * _SCALE[stated[2]] if stated else float(model.get("size") or 0)


class OllamaProvider(HttpProvider):
    """Asks the server which models it has and how much they can read, as only it knows."""

    def probe(self, environ: Environ) -> Availability:
        try:
            model = _strongest(self.endpoint(SeatConfig(provider=self.name), environ))
        except CouncilError as error:
            return Availability(False, error.message.rstrip("."), error.remedy)
        return Availability(True, f"running, with {model}", installed=True, model=model)

    def endpoint(self, config: SeatConfig, environ: Environ) -> Endpoint:
        endpoint = super().endpoint(config, environ)
        if in_the_cloud(endpoint.base_url, "") and not endpoint.key:
            variable, key = read_key(environ, self.key_variables)
            return replace(endpoint, key=key, key_variable=variable)
        return endpoint

    def traits(self, config: SeatConfig, endpoint: Endpoint) -> Traits:
        model = config.model or _strongest(endpoint)
        shown: Frame = {}
        with suppress(SeatError):  # the first call will name the cause, as this seat's absence
            shown = fetch(endpoint, "/api/show", body={"model": model}, timeout=2)
        window = config.window or self.window
        cloud = in_the_cloud(endpoint.base_url, model) or bool(shown.get("remote_host"))
        place = "on this machine" if endpoint.loopback else f"at {endpoint.host}"
        return replace(
            super().traits(config.model_copy(update={"model": model}), endpoint),
            recipient="Ollama Cloud" if cloud else f"Ollama {place}",
            window=min(window, _context_length(shown) or window),
            silent=True,  # while it loads the model, reads the prompt or serves another call
            metered=cloud,
        )

    def pricing(self, traits: Traits) -> Pricing:
        return Pricing() if traits.metered else Pricing(rates=(0, 0))


def _strongest(endpoint: Endpoint) -> str:
    try:
        with checking_model_list(endpoint):
            models = chat_models(fetch(endpoint, "/api/tags", timeout=2))
    except SeatError as error:
        if error.kind != "unreachable":
            raise
        remedy = "Run `ollama serve`, or set OLLAMA_HOST."
        raise CouncilError(f"Ollama is not running at {endpoint.host}.", remedy) from None
    for model in models:  # a cloud model would send the code away unasked
        if not model.get("remote_host") and not in_the_cloud("", model["name"]):
            return str(model["name"])
    raise CouncilError("Ollama has no chat model of its own.", "Get one with `ollama pull`.")


PROVIDER = OllamaProvider(
    name="ollama",
    seat_type=OllamaSeat,
    base_url="127.0.0.1",
    url_variables=("OLLAMA_HOST",),
    window=32_768,  # memory grows with it, and Ollama reserves all of it
    tidy_url=host_url,
    key_variables=("OLLAMA_API_KEY",),
    needs_key=False,  # the key is sent to ollama.com alone
)
