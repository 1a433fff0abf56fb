"""The providers by name: where each one's code is, and who may name it."""

_GROUPS = {
    "agents": "claude codex gemini opencode qwen copilot pi droid aider "
    "antigravity cursor goose amp command",
    "http": "openai anthropic google openrouter azure ollama openai-compatible",
    "local": "local",
}
GROUP_OF = {name: group for group, names in _GROUPS.items() for name in names.split()}
PROVIDER_NAMES = tuple(GROUP_OF)

# The others sit only at the user's own request, or need a command or a URL.
_OPEN_TO_REPOSITORIES = (
    *("claude", "codex", "gemini", "opencode", "qwen", "copilot", "pi", "droid"),
    *("openai", "anthropic", "google", "openrouter", "azure", "ollama", "local"),
)
USER_ONLY = tuple(name for name in PROVIDER_NAMES if name not in _OPEN_TO_REPOSITORIES)


def provider_of(spec: str) -> str:
    return spec.partition(":")[0]
