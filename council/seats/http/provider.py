"""The provider that an HTTP service's module defines. It makes seats from settings."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial

from council.model.errors import CouncilError, SeatError
from council.model.seat import Seat, Traits
from council.model.settings import SeatConfig, expand
from council.seats.http.endpoint import Endpoint, checked_url, first_set, read_headers, read_key
from council.seats.http.seat import HttpSeat
from council.seats.http.transport import fetch
from council.seats.prices import Pricing
from council.seats.provider import Availability, Environ, Provider, SeatContext


@dataclass(frozen=True, kw_only=True)
class HttpProvider(Provider):
    seat_type: type[HttpSeat]
    label: str = ""  # who receives the code at the usual address
    base_url: str | None = None
    url_variables: tuple[str, ...] = ()
    key_header: str | None = None  # where the key goes, if not as a bearer token
    token_variable: str = ""  # the one of its `key_variables` that is a bearer token even so
    headers: Mapping[str, str] = field(default_factory=dict)  # one that expands to "" is left out
    needs_key: bool = True  # whether one of its `key_variables`, if it has any, must be set
    window: int = 128_000
    can_research: bool = False
    needs: str = "a `model`"  # what the user must name where there is no default
    tidy_url: Callable[[str], str] = str

    def build(self, config: SeatConfig, context: SeatContext) -> Seat:
        endpoint = self.endpoint(config, context.environ)
        traits = self.traits(config, endpoint)
        if (config.input_price is None) != (config.output_price is None):
            raise CouncilError("`input_price` and `output_price` go together.", "Set both.")
        pricing = Pricing(rates=config.rates) if config.rates else self.pricing(traits)
        return self.seat_type(config, traits, endpoint, pricing, context)

    def probe(self, environ: Environ) -> Availability:
        present = bool(first_set(environ, self.key_variables)) if self.key_variables else None
        try:
            endpoint = self.endpoint(SeatConfig(provider=self.name), environ)
        except CouncilError as error:
            return Availability(False, error.message.rstrip("."), error.remedy, key_present=present)
        return Availability(True, f"{endpoint.key_variable} is set", key_present=True)

    def list_models(self, config: SeatConfig, environ: Environ) -> list[str]:
        endpoint = self.endpoint(config, environ)
        with checking_model_list(endpoint):
            return [str(model) for model in self.seat_type.models(partial(fetch, endpoint))]

    def needed_key_variables(self, config: SeatConfig) -> tuple[str, ...]:
        if config.api_key_env:
            return (config.api_key_env,)
        return self.key_variables if self.needs_key else ()

    def endpoint(self, config: SeatConfig, environ: Environ) -> Endpoint:
        variables = self.needed_key_variables(config)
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
        usual = {name: expand(value, environ) for name, value in self.headers.items()}
        return Endpoint(
            checked_url(self.tidy_url(url.strip()), source),
            key,
            variable,
            key_header=None if variable == self.token_variable else self.key_header,
            usual_headers={name: value for name, value in usual.items() if value},
            own_headers=read_headers(environ, config.headers or {}),
        )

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
        """Use the list prices of a service that takes a key, since only those publish any."""
        model = (traits.model or "").removeprefix("models/")
        return Pricing(((self.name, model),) if self.key_variables else ())


@contextmanager
def checking_model_list(endpoint: Endpoint) -> Iterator[None]:
    try:
        yield
    except (AttributeError, LookupError, TypeError):
        cause = f"{endpoint.host} did not answer with a list of models."
        raise SeatError("error", cause, "Check its address.") from None
