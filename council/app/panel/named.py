"""Tells the seats that the user chose from those that council found or a repository names."""

from council.app.panel.seating import seat_config
from council.app.requests import PanelRequest
from council.config.load import Configuration
from council.config.sources import REPOSITORY_FILE
from council.model.providers import PROVIDER_NAMES, provider_of
from council.model.settings import SeatConfig


def named_by_user(configuration: Configuration, request: PanelRequest, seat: SeatConfig) -> bool:
    """Whether the request, a variable or the user's own file names that seat's provider."""
    settings = configuration.settings
    own = {key for key, origin in configuration.origins.items() if origin != REPOSITORY_FILE}
    if "seats" in own and seat in settings.seats.values():
        return True
    specs = [] if request.filled_in else [*request.seats, request.chair]
    if "panel" in own:
        specs += settings.panel
    if "chair" in own:
        specs.append(settings.chair)
    return any(
        seat_config(settings, spec) == seat
        for spec in specs
        if isinstance(spec, str) and provider_of(spec) in PROVIDER_NAMES
    )
