"""Qwen Code."""

from council.seats.agents.adapter import AgentAdapter, AgentCall, Launch, option
from council.seats.agents.vendors import claude

_EXCLUDED = "agent,skill,web_fetch,web_search,run_shell_command,write_file,edit,exit_plan_mode"


def _launch(job: AgentCall) -> Launch:
    # No --json-schema: with it, a reply given as text is an error, and is thrown away.
    arguments = [
        *("--output-format", "stream-json", "--include-partial-messages"),
        *option("--model", job.config.model),
        *("--safe-mode", "--approval-mode", "plan", "--exclude-tools", _EXCLUDED),
        *("--include-directories", str(job.code), "--chat-recording=false"),
    ]
    # It reaches every provider through OpenAI's variables. Without an address, the key is not its.
    secrets = ["OPENAI_API_KEY"] if job.environ.get("OPENAI_BASE_URL") else []
    return Launch(arguments, secrets=secrets)


DIALECT = AgentAdapter(_launch, claude.read, at_sign="\\@")
