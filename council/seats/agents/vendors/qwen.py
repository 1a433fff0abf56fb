"""Qwen Code."""

from council.seats.agents.adapter import AgentCall, Launch, option
from council.seats.agents.probes import home_folder
from council.seats.agents.provider import AgentProvider
from council.seats.agents.vendors import claude, gemini
from council.seats.provider import Environ

_EXCLUDED = "agent,skill,web_fetch,web_search,run_shell_command,write_file,edit,exit_plan_mode"


def _launch(call: AgentCall) -> Launch:
    # No --json-schema: with it, a reply given as text is an error, and is thrown away.
    arguments = [
        *("--output-format", "stream-json", "--include-partial-messages"),
        *option("--model", call.config.model),
        *("--safe-mode", "--approval-mode", "plan", "--exclude-tools", _EXCLUDED),
        *("--include-directories", str(call.code), "--chat-recording=false"),
    ]
    # It reaches every provider through OpenAI's variables. Without an address, the key is not its.
    secrets = ["OPENAI_API_KEY"] if call.environ.get("OPENAI_BASE_URL") else []
    return Launch(arguments, secrets=secrets)


def _check_login(environ: Environ) -> bool:
    # Qwen's own OAuth service has closed.
    method = gemini.chosen_method(home_folder(environ, "QWEN_HOME", ".qwen"))
    return method not in (None, "qwen-oauth")


PROVIDER = AgentProvider(
    name="qwen",
    title="Qwen Code",
    program="qwen",
    family="qwen",
    key_variables=("DASHSCOPE_API_KEY", "BAILIAN_CODING_PLAN_API_KEY"),
    secret_prefixes=("QWEN_",),
    login="qwen",
    install="npm install -g @qwen-code/qwen-code",
    check_login=_check_login,
    launch=_launch,
    read=claude.read,
    at_sign="\\@",
)
