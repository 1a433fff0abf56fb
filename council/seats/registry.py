"""Every provider by name. A group's code loads only when one of its providers is wanted."""

from importlib import import_module

from council.model.errors import CouncilError
from council.model.providers import GROUP_OF
from council.seats.provider import Provider


def provider(name: str) -> Provider:
    if name not in GROUP_OF:
        raise CouncilError(f"`{name}` is not a provider.", f"Use one of: {', '.join(GROUP_OF)}.")
    group = import_module(f"council.seats.{GROUP_OF[name]}.providers")
    table: dict[str, Provider] = group.PROVIDERS
    return table[name]
