"""The providers that settings may name, by who may name them."""

OPEN_TO_REPOSITORIES = (
    *("claude", "codex", "gemini", "opencode", "qwen", "copilot", "pi", "droid"),
    *("openai", "anthropic", "google", "openrouter", "azure", "ollama", "local"),
)
# Programs that sit only at the user's own request, and providers that need a command or a URL.
USER_ONLY = ("aider", "antigravity", "cursor", "goose", "amp", "command", "openai-compatible")
KNOWN = (*OPEN_TO_REPOSITORIES, *USER_ONLY)


def provider_of(spec: str) -> str:
    return spec.partition(":")[0]
