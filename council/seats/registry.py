"""Every provider by name. A group's code loads only when one of its providers is wanted."""

from importlib import import_module

from council.model.errors import CouncilError
from council.seats.provider import Provider

_GROUPS = {
    "agents": "claude codex gemini opencode qwen copilot pi droid aider "
    "antigravity cursor goose amp command",
    "http": "openai anthropic google openrouter azure ollama openai-compatible",
    "local": "local",
}
_GROUP_OF = {name: group for group, names in _GROUPS.items() for name in names.split()}
PROVIDER_NAMES = tuple(_GROUP_OF)


def provider(name: str) -> Provider:
    if name not in _GROUP_OF:
        raise CouncilError(f"`{name}` is not a provider.", f"Use one of: {', '.join(_GROUP_OF)}.")
    table: dict[str, Provider] = import_module(
        f"council.seats.{_GROUP_OF[name]}.providers"
    ).PROVIDERS
    return table[name]
