"""The list of providers. Settings are checked against it without loading any provider's code."""

from dataclasses import dataclass
from typing import Literal

ProviderKind = Literal["cli", "http", "local"]


@dataclass(frozen=True)
class Registration:
    kind: ProviderKind
    module: str  # it defines `PROVIDER`
    open_to_repositories: bool = False  # whether a repository's settings may seat it


_AGENTS = "council.seats.agents.vendors"
_HTTP = "council.seats.http"
# Among equally good providers, the earlier one is seated first.
REGISTERED = {
    "claude": Registration("cli", f"{_AGENTS}.claude", open_to_repositories=True),
    "codex": Registration("cli", f"{_AGENTS}.codex", open_to_repositories=True),
    "gemini": Registration("cli", f"{_AGENTS}.gemini", open_to_repositories=True),
    "opencode": Registration("cli", f"{_AGENTS}.opencode", open_to_repositories=True),
    "qwen": Registration("cli", f"{_AGENTS}.qwen", open_to_repositories=True),
    "copilot": Registration("cli", f"{_AGENTS}.copilot", open_to_repositories=True),
    "pi": Registration("cli", f"{_AGENTS}.pi", open_to_repositories=True),
    "droid": Registration("cli", f"{_AGENTS}.droid", open_to_repositories=True),
    "aider": Registration("cli", f"{_AGENTS}.aider"),
    "antigravity": Registration("cli", f"{_AGENTS}.antigravity"),
    "cursor": Registration("cli", f"{_AGENTS}.cursor"),
    "goose": Registration("cli", f"{_AGENTS}.goose"),
    "amp": Registration("cli", f"{_AGENTS}.amp"),
    "command": Registration("cli", f"{_AGENTS}.command"),
    "openai": Registration("http", f"{_HTTP}.openai", open_to_repositories=True),
    "anthropic": Registration("http", f"{_HTTP}.anthropic", open_to_repositories=True),
    "google": Registration("http", f"{_HTTP}.google", open_to_repositories=True),
    "openrouter": Registration("http", f"{_HTTP}.openrouter", open_to_repositories=True),
    "azure": Registration("http", f"{_HTTP}.azure", open_to_repositories=True),
    "ollama": Registration("http", f"{_HTTP}.ollama", open_to_repositories=True),
    "openai-compatible": Registration("http", f"{_HTTP}.chat"),
    "local": Registration("local", "council.seats.local.provider", open_to_repositories=True),
}
PROVIDER_NAMES = REGISTERED.keys()


def is_open_to_repositories(name: str) -> bool:
    return name in REGISTERED and REGISTERED[name].open_to_repositories


def provider_of(spec: str) -> str:
    return spec.partition(":")[0]
