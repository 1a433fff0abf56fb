"""The HTTP providers."""

from urllib.parse import urlsplit

from council.model.errors import CouncilError
from council.model.seat import Seat, Traits
from council.model.settings import SeatConfig
from council.seats.http.chat import ChatSeat
from council.seats.provider import Availability, Provider, Venue


def _compatible(config: SeatConfig, venue: Venue) -> Seat:
    url = urlsplit(config.base_url or "")
    if not (config.base_url and config.model and url.scheme in ("http", "https") and url.hostname):
        remedy = "Set both under [seats.NAME] in your own settings file."
        raise CouncilError(
            "An openai-compatible seat needs `model` and an http(s) `base_url`.", remedy
        )
    key = venue.environ.get(config.api_key_env or "", "").strip()
    if config.api_key_env and not key:
        raise CouncilError(
            f"{config.api_key_env} is not set.", "Export it, or remove `api_key_env`."
        )
    traits = Traits(
        provider=config.provider,
        model=config.model,
        recipient=url.netloc.rpartition("@")[2],
        window=config.window or 128_000,
        timeout=config.timeout,
    )
    return ChatSeat(config, traits, config.base_url, key)


PROVIDERS = {
    "openai-compatible": Provider(
        name="openai-compatible",
        kind="http",
        build=_compatible,
        probe=lambda environ: Availability(False, "needs a `base_url` in your settings"),
        on_request=True,
    )
}
