"""The coding agents: what each is called, how it is set up, and which variables are its own."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Agent:
    name: str
    title: str
    program: str
    recipient: str  # who receives the code
    family: str | None = None
    key_variables: tuple[str, ...] = ()  # any one of these signs it in
    owns: tuple[str, ...] = ()  # prefixes of the other secret variables that it may be given
    any_provider: bool = False  # takes `provider/model`, and is given only that provider's key
    invoked_by: tuple[str, ...] = ()
    login: tuple[str, ...] = ()
    install: tuple[str, ...] = ()
    upgrade: tuple[str, ...] = ()
    free_tier: bool = False
    on_request: bool = False
    documented_only: bool = False


def _npm(package: str) -> tuple[str, ...]:
    return ("npm", "install", "-g", package)


def _script(url: str) -> tuple[str, ...]:
    return ("bash", "-o", "pipefail", "-c", f"curl -fsSL {url} | bash")


_AGENTS = (
    Agent(
        name="claude",
        title="Claude Code",
        program="claude",
        recipient="Anthropic (Claude Code)",
        family="anthropic",
        key_variables=("ANTHROPIC_API_KEY", "CLAUDE_CODE_OAUTH_TOKEN"),
        owns=("ANTHROPIC_", "CLAUDE_"),
        invoked_by=("CLAUDECODE",),
        login=("claude", "auth", "login"),
        install=_npm("@anthropic-ai/claude-code"),
        upgrade=("claude", "update"),
    ),
    Agent(
        name="codex",
        title="Codex",
        program="codex",
        recipient="OpenAI (Codex)",
        family="openai",
        key_variables=("CODEX_API_KEY",),
        owns=("CODEX_",),
        invoked_by=("CODEX_THREAD_ID",),
        login=("codex", "login"),
        install=_npm("@openai/codex"),
        upgrade=_npm("@openai/codex@latest"),
    ),
    Agent(
        name="gemini",
        title="Gemini CLI",
        program="gemini",
        recipient="Google (Gemini CLI)",
        family="google",
        key_variables=("GEMINI_API_KEY", "GOOGLE_API_KEY"),
        owns=("GEMINI_", "GOOGLE_"),
        invoked_by=("GEMINI_CLI",),
        login=("gemini",),
        install=_npm("@google/gemini-cli"),
        upgrade=_npm("@google/gemini-cli@latest"),
    ),
    Agent(
        name="opencode",
        title="OpenCode",
        program="opencode",
        recipient="the provider that OpenCode uses",
        owns=("OPENCODE_",),
        any_provider=True,
        invoked_by=("OPENCODE",),
        login=("opencode", "auth", "login"),
        install=_npm("opencode-ai"),
        upgrade=("opencode", "upgrade"),
        free_tier=True,
    ),
    Agent(
        name="qwen",
        title="Qwen Code",
        program="qwen",
        recipient="the provider that Qwen Code uses",
        family="qwen",
        key_variables=("DASHSCOPE_API_KEY", "BAILIAN_CODING_PLAN_API_KEY"),
        owns=("QWEN_",),
        invoked_by=("QWEN_CODE",),
        login=("qwen",),
        install=_npm("@qwen-code/qwen-code"),
        upgrade=_npm("@qwen-code/qwen-code@latest"),
    ),
    Agent(
        name="copilot",
        title="Copilot CLI",
        program="copilot",
        recipient="GitHub (Copilot)",
        key_variables=("COPILOT_GITHUB_TOKEN",),
        owns=("COPILOT_",),
        invoked_by=("COPILOT_CLI",),
        login=("copilot", "login"),
        install=_npm("@github/copilot"),
        upgrade=_npm("@github/copilot@latest"),
        free_tier=True,
    ),
    Agent(
        name="pi",
        title="pi",
        program="pi",
        recipient="the provider that pi uses",
        owns=("PI_",),
        any_provider=True,
        invoked_by=("PI_CODING_AGENT",),
        login=("pi",),
        install=_npm("@earendil-works/pi-coding-agent"),
        upgrade=_npm("@earendil-works/pi-coding-agent@latest"),
    ),
    Agent(
        name="droid",
        title="Droid",
        program="droid",
        recipient="Factory (Droid)",
        key_variables=("FACTORY_API_KEY",),
        owns=("FACTORY_",),
        invoked_by=("FACTORY_EXEC_TARGET_AUTONOMY",),
        login=("droid",),
        install=_npm("droid"),
        upgrade=_npm("droid@latest"),
    ),
    Agent(
        name="aider",
        title="Aider",
        program="aider",
        recipient="the provider that Aider uses",
        owns=("AIDER_",),
        any_provider=True,
        install=("uv", "tool", "install", "--python", "3.12", "aider-chat"),
        upgrade=("aider", "--upgrade"),
        on_request=True,  # it has no login of its own, and a key is better spent on an HTTP seat
    ),
    Agent(
        name="antigravity",
        title="Antigravity CLI",
        program="agy",
        recipient="Google (Antigravity)",
        family="google",
        owns=("ANTIGRAVITY_",),
        invoked_by=("ANTIGRAVITY_AGENT",),
        login=("agy",),
        install=_script("https://antigravity.google/cli/install.sh"),
        upgrade=("agy", "update"),
        free_tier=True,
        documented_only=True,
    ),
    Agent(
        name="cursor",
        title="Cursor CLI",
        program="cursor-agent",
        recipient="Cursor",
        key_variables=("CURSOR_API_KEY",),
        owns=("CURSOR_",),
        invoked_by=("CURSOR_AGENT",),
        login=("cursor-agent", "login"),
        install=_script("https://cursor.com/install"),
        upgrade=("cursor-agent", "update"),
        documented_only=True,
    ),
    Agent(
        name="goose",
        title="Goose",
        program="goose",
        recipient="the provider that Goose uses",
        owns=("GOOSE_",),
        any_provider=True,
        invoked_by=("GOOSE_TERMINAL",),
        login=("goose", "configure"),
        install=_script("https://github.com/block/goose/releases/download/stable/download_cli.sh"),
        upgrade=("goose", "update"),
        documented_only=True,
    ),
    Agent(
        name="amp",
        title="Amp",
        program="amp",
        recipient="Amp",
        key_variables=("AMP_API_KEY",),
        owns=("AMP_",),
        login=("amp", "login"),
        install=_npm("@ampcode/cli"),
        upgrade=("amp", "update"),
        documented_only=True,
    ),
    Agent(name="command", title="The command", program="", recipient="", on_request=True),
)
AGENTS = {agent.name: agent for agent in _AGENTS}
