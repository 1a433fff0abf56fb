"""GitHub Copilot CLI."""

from pathlib import Path

from council.seats.agents.adapter import AgentCall, Event, Launch, option
from council.seats.agents.probes import home_folder, read_settings
from council.seats.agents.provider import AgentProvider
from council.seats.agents.transcript import AgentFailure, Transcript
from council.seats.provider import Environ


def _usage_file(call: AgentCall) -> Path:
    return call.work_dir / f"{call.mark}usage.json"


def _launch(call: AgentCall) -> Launch:
    arguments = [
        *("--output-format", "json", "--usage-output-file", str(_usage_file(call))),
        *option("--model", call.config.model),
        *option("--reasoning-effort", call.effort),
        # The search tool is `grep` or `rg`, depending on the model.
        *("--available-tools=view,grep,rg,glob", "--deny-tool=write", "--deny-tool=shell"),
        *("--disable-builtin-mcps", "--no-custom-instructions", "--no-ask-user"),
        *("--disallow-temp-dir", "--add-dir", str(call.code)),
    ]
    return Launch(arguments)


def _read(event: Event, transcript: Transcript) -> None:
    match event:
        case {"type": "assistant.message_delta" | "assistant.reasoning_delta", "data": data}:
            transcript.working(data.get("deltaContent"))
        case {"type": "assistant.message", "data": data}:
            transcript.working()
            transcript.set_reply(data.get("content") or "")
            transcript.model = data.get("model")
            transcript.failure = None
        case {"type": "session.error", "data": data}:
            transcript.failure = AgentFailure(data["message"], data.get("statusCode"))
        case {"type": "result"}:
            stopped = AgentFailure("It reported an error") if event.get("exitCode") else None
            transcript.close(transcript.failure or stopped)


def _finish(call: AgentCall, plain: str, transcript: Transcript) -> None:
    names = ("inputTokens", "outputTokens", "cacheReadTokens", "cacheWriteTokens")
    for metrics in read_settings(_usage_file(call)).get("modelMetrics", {}).values():
        transcript.count(*(metrics.get("usage", {}).get(name) for name in names))


def _check_login(environ: Environ) -> bool | None:
    settings = read_settings(home_folder(environ, "COPILOT_HOME", ".copilot") / "config.json")
    # It can also borrow the login of `gh`, which nothing here would show.
    return bool(settings.get("loggedInUsers")) or None


PROVIDER = AgentProvider(
    name="copilot",
    title="Copilot CLI",
    program="copilot",
    recipient="GitHub (Copilot)",
    key_variables=("COPILOT_GITHUB_TOKEN",),
    secret_prefixes=("COPILOT_",),
    login="copilot login",
    install="npm install -g @github/copilot",
    free_tier=True,
    check_login=_check_login,
    launch=_launch,
    read=_read,
    finish=_finish,
)
