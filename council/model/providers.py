"""The list of providers. Settings are checked against it without loading any provider's code."""

from dataclasses import dataclass
from typing import Literal

ProviderKind = Literal["cli", "http", "local"]


@dataclass(frozen=True)
class Registration:
    kind: ProviderKind
    module: str  # it defines `PROVIDER`
    invoked_by: str = ""  # the variable that this agent sets for the commands it runs
    open_to_repositories: bool = False  # whether a repository's settings may seat it
    on_request: bool = False  # never seated unless named
    fallback: bool = False  # seated only if nothing before it can be, as it would weaken a panel
    found_by: tuple[str, ...] = ()  # the variables of its key; with none set, it is not looked for
    program: str = ""  # likewise, unless this is on PATH


_AGENTS = "council.seats.agents.vendors"
_HTTP = "council.seats.http"


def _agent(name: str, invoked_by: str) -> Registration:
    """An agent that council looks for by its program, and that a repository may seat."""
    module = f"{_AGENTS}.{name}"
    return Registration("cli", module, invoked_by, open_to_repositories=True, program=name)


def _service(name: str, *keys: str) -> Registration:
    """An HTTP service that council looks for by its key, and that a repository may seat."""
    return Registration("http", f"{_HTTP}.{name}", open_to_repositories=True, found_by=keys)


# Among equally good providers, the earlier one is seated first.
REGISTERED = {
    "claude": _agent("claude", "CLAUDECODE"),
    "codex": _agent("codex", "CODEX_THREAD_ID"),
    "gemini": _agent("gemini", "GEMINI_CLI"),
    "opencode": _agent("opencode", "OPENCODE"),
    "qwen": _agent("qwen", "QWEN_CODE"),
    "copilot": _agent("copilot", "COPILOT_CLI"),
    "pi": _agent("pi", "PI_CODING_AGENT"),
    "droid": _agent("droid", "FACTORY_EXEC_TARGET_AUTONOMY"),
    # Aider has no login of its own, and a key is better spent on an HTTP seat.
    "aider": Registration("cli", f"{_AGENTS}.aider", on_request=True),
    "antigravity": Registration(
        "cli", f"{_AGENTS}.antigravity", "ANTIGRAVITY_AGENT", on_request=True
    ),
    "cursor": Registration("cli", f"{_AGENTS}.cursor", "CURSOR_AGENT", on_request=True),
    "goose": Registration("cli", f"{_AGENTS}.goose", "GOOSE_TERMINAL", on_request=True),
    "amp": Registration("cli", f"{_AGENTS}.amp", on_request=True),
    "command": Registration("cli", f"{_AGENTS}.command", on_request=True),
    "openai": _service("openai", "OPENAI_API_KEY"),
    "anthropic": _service("anthropic", "ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"),
    "google": _service("google", "GEMINI_API_KEY", "GOOGLE_API_KEY"),
    "openrouter": _service("openrouter", "OPENROUTER_API_KEY"),
    "azure": Registration("http", f"{_HTTP}.azure", open_to_repositories=True, on_request=True),
    "ollama": Registration("http", f"{_HTTP}.ollama", open_to_repositories=True, fallback=True),
    "openai-compatible": Registration("http", f"{_HTTP}.chat", on_request=True),
    "local": Registration(
        "local", "council.seats.local.provider", open_to_repositories=True, fallback=True
    ),
}
PROVIDER_NAMES = REGISTERED.keys()
AGENT_VARIABLES = {each.invoked_by for each in REGISTERED.values() if each.invoked_by}


def is_open_to_repositories(name: str) -> bool:
    return name in REGISTERED and REGISTERED[name].open_to_repositories


def provider_of(spec: str) -> str:
    return spec.partition(":")[0]
