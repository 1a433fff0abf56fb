"""Ollama as a service: only the server can say which models it has, and how much they can read."""

from contextlib import suppress
from dataclasses import replace

from council.model.errors import CouncilError, SeatError
from council.model.seat import Traits
from council.model.settings import SeatConfig
from council.seats.http.answer import Frame
from council.seats.http.endpoint import Endpoint, read_key
from council.seats.http.ollama import chat_models, context_length, in_the_cloud
from council.seats.http.prices import Pricing
from council.seats.http.service import Service, expecting_models
from council.seats.provider import Availability, Environ, Provider

_LOOK_SECONDS = 2
_CLOUD_KEY = ("OLLAMA_API_KEY",)  # sent to ollama.com alone


class OllamaService(Service):
    @property
    def provider(self) -> Provider:
        return replace(super().provider, key_variables=_CLOUD_KEY)

    def probe(self, environ: Environ) -> Availability:
        try:
            model = _strongest(self.endpoint(SeatConfig(provider=self.name), environ))
        except CouncilError as error:
            return Availability(False, error.message.rstrip("."), error.remedy)
        return Availability(True, f"running, with {model}", installed=True, model=model)

    def endpoint(self, config: SeatConfig, environ: Environ) -> Endpoint:
        endpoint = super().endpoint(config, environ)
        if in_the_cloud(endpoint.base_url, "") and not endpoint.key:
            variable, key = read_key(environ, _CLOUD_KEY)
            return Endpoint(endpoint.base_url, key, variable)
        return endpoint

    def traits(self, config: SeatConfig, endpoint: Endpoint) -> Traits:
        model = config.model or _strongest(endpoint)
        shown: Frame = {}
        with suppress(SeatError):  # the first call will name the cause, as this seat's absence
            shown = _look(endpoint, "/api/show", {"model": model})
        window = config.window or self.window
        cloud = in_the_cloud(endpoint.base_url, model) or bool(shown.get("remote_host"))
        place = "on this machine" if endpoint.loopback else f"at {endpoint.host}"
        return replace(
            super().traits(config.model_copy(update={"model": model}), endpoint),
            recipient="Ollama Cloud" if cloud else f"Ollama {place}",
            window=min(window, context_length(shown) or window),
            silent=True,  # while it loads the model, reads the prompt or serves another call
            metered=cloud,
        )

    def pricing(self, traits: Traits) -> Pricing:
        return Pricing() if traits.metered else Pricing(rates=(0, 0))


def _strongest(endpoint: Endpoint) -> str:
    try:
        with expecting_models(endpoint):
            models = chat_models(_look(endpoint, "/api/tags"))
    except SeatError as error:
        if error.kind != "unreachable":
            raise
        remedy = "Run `ollama serve`, or set OLLAMA_HOST."
        raise CouncilError(f"Ollama is not running at {endpoint.host}.", remedy) from None
    for model in models:  # a cloud model would send the code away unasked
        if not model.get("remote_host") and not in_the_cloud("", model["name"]):
            return str(model["name"])
    raise CouncilError("Ollama has no chat model of its own.", "Get one with `ollama pull`.")


def _look(endpoint: Endpoint, path: str, body: Frame | None = None) -> Frame:
    from council.seats.http.transport import fetch

    return fetch(endpoint, endpoint.bearer, endpoint.url(path), body, _LOOK_SECONDS)
