"""Loads a provider's module when that provider is wanted."""

from importlib import import_module

from council.model.providers import REGISTERED
from council.seats.provider import Provider


def provider(name: str) -> Provider:
    loaded: Provider = import_module(REGISTERED[name].module).PROVIDER
    return loaded


def agent_variables() -> set[str]:
    """Return the variables that coding agents set for the commands they run."""
    agents = [provider(name) for name, entry in REGISTERED.items() if entry.kind == "cli"]
    return {variable for agent in agents for variable in agent.invoked_by}
