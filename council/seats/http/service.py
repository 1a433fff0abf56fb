"""A model service described as data, and how settings and the environment make a seat of it."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Any

from council.model.errors import CouncilError, SeatError
from council.model.seat import Seat, Traits
from council.model.settings import SeatConfig
from council.seats.http.endpoint import Endpoint, checked_url, first_set, read_key
from council.seats.http.prices import Pricing
from council.seats.provider import Availability, Environ, Provider, SeatContext

if TYPE_CHECKING:
    from council.seats.http.seat import HttpSeat


@dataclass(frozen=True)
class Service:
    name: str
    protocol: str  # "module.Class", loaded when a seat is built
    label: str = ""  # who receives the code at the usual address
    base_url: str | None = None
    url_variables: tuple[str, ...] = ()
    key_variables: tuple[str, ...] = ()
    family: str | None = None
    default_model: str | None = None
    window: int = 128_000
    can_research: bool = False
    on_request: bool = False
    needs: str = "a `model`"  # what the user must name where there is no default
    tidy_url: Callable[[str], str] = str

    @property
    def provider(self) -> Provider:
        return Provider(
            name=self.name,
            kind="http",
            build=self.build,
            probe=self.probe,
            family=self.family,
            default_model=self.default_model,
            key_variables=self.key_variables,
            list_models=self.list_models,
            on_request=self.on_request,
        )

    @property
    def seat_type(self) -> "type[HttpSeat]":
        module, name = self.protocol.split(".")
        seat_type: type[HttpSeat] = getattr(import_module(f"{__package__}.{module}"), name)
        return seat_type

    def build(self, config: SeatConfig, seat_context: SeatContext) -> Seat:
        endpoint = self.endpoint(config, seat_context.environ)
        traits = self.traits(config, endpoint)
        return self.seat_type(
            config,
            traits,
            endpoint.base_url,
            endpoint.key,
            key_variable=endpoint.key_variable,
            pricing=_own_rates(config) or self.pricing(traits),
            seat_context=seat_context,
        )

    def probe(self, environ: Environ) -> Availability:
        present = bool(first_set(environ, self.key_variables)) if self.key_variables else None
        try:
            endpoint = self.endpoint(SeatConfig(provider=self.name), environ)
        except CouncilError as error:
            return Availability(False, error.message.rstrip("."), error.remedy, key_present=present)
        return Availability(True, f"{endpoint.key_variable} is set", key_present=True)

    def list_models(self, config: SeatConfig, environ: Environ) -> list[str]:
        from council.seats.http.transport import fetch

        endpoint = self.endpoint(config, environ)
        headers = self.seat_type.headers(endpoint, environ)

        def get(path: str, query: str) -> dict[str, Any]:
            return fetch(endpoint, headers, endpoint.url(path, query))

        with expecting_models(endpoint):
            return [str(model) for model in self.seat_type.models(get)]

    def endpoint(self, config: SeatConfig, environ: Environ) -> Endpoint:
        variables = (config.api_key_env,) if config.api_key_env else self.key_variables
        variable, key = read_key(environ, variables) if variables else (None, None)
        source, url = first_set(environ, self.url_variables) or ("", self.base_url)
        if config.base_url:
            source, url = "`base_url`", config.base_url
        if not url and self.url_variables:
            remedy = "Export it, or set `base_url` in your own settings file."
            raise CouncilError(f"{self.url_variables[0]} is not set.", remedy)
        if not url:
            remedy = "Set it and `model` under [seats.NAME] in your own settings file."
            raise CouncilError(f"An {self.name} seat needs a `base_url`.", remedy)
        return Endpoint(checked_url(self.tidy_url(url.strip()), source), key, variable)

    def traits(self, config: SeatConfig, endpoint: Endpoint) -> Traits:
        if not (model := config.model or self.default_model):
            remedy = f"Set `model` under [seats.NAME], or seat it as {self.name}:MODEL."
            raise CouncilError(f"An {self.name} seat needs {self.needs}.", remedy)
        usual = endpoint.host == Endpoint(self.base_url or "").host
        return Traits(
            provider=self.name,
            model=model,
            recipient=self.label if usual else endpoint.host,
            window=config.window or (128_000 if re.match("gpt-4", model) else self.window),
            timeout=config.timeout,
            can_research=self.can_research,
            metered=bool(endpoint.key) or not endpoint.loopback,
        )

    def pricing(self, traits: Traits) -> Pricing:
        """List prices, for the services that publish them."""
        model = (traits.model or "").removeprefix("models/")
        maker, _, name = model.partition("/")
        if self.name == "openrouter":  # it charges what the maker does
            return Pricing(((self.name, model), (maker, name)))
        return Pricing(((self.name, model),) if self.key_variables else ())


@contextmanager
def expecting_models(endpoint: Endpoint) -> Iterator[None]:
    try:
        yield
    except (AttributeError, LookupError, TypeError):
        cause = f"{endpoint.host} did not answer with a list of models."
        raise SeatError("error", cause, "Check its address.") from None


def _own_rates(config: SeatConfig) -> Pricing | None:
    if config.input_price is None and config.output_price is None:
        return None
    if config.input_price is None or config.output_price is None:
        raise CouncilError("`input_price` and `output_price` go together.", "Set both.")
    return Pricing(rates=(config.input_price, config.output_price))
