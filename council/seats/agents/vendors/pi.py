"""pi, which exits with 0 after an error. It gets no tools, as they reach any file."""

import re

from council.seats.agents.adapter import AgentCall, Event, Launch, option
from council.seats.agents.probes import home_folder, read_settings
from council.seats.agents.provider import AgentProvider
from council.seats.agents.transcript import AgentFailure, Transcript
from council.seats.provider import Environ


def _launch(call: AgentCall) -> Launch:
    arguments = [
        *("-p", "--mode", "json", "--no-session", "--no-tools"),
        *option("--model", call.config.model),
        *option("--thinking", call.effort),
        *("--no-approve", "--no-extensions", "--no-mcp", "--no-skills", "--no-context-files"),
    ]
    return Launch(arguments)


def _read(event: Event, transcript: Transcript) -> None:
    match event:
        case {"type": "message_update"}:
            transcript.working((event.get("assistantMessageEvent") or {}).get("delta"))
        case {"type": "agent_end", "messages": messages}:  # after an error, it may start again
            for message in messages:
                if message["role"] == "assistant":
                    _take(message, transcript)


def _take(message: Event, transcript: Transcript) -> None:
    if usage := message.get("usage"):
        cached, written = usage.get("cacheRead", 0), usage.get("cacheWrite", 0)
        cost = (usage.get("cost") or {}).get("total")
        transcript.count(usage["input"], usage["output"], cached, written, cost, apart=True)
    transcript.model = message.get("model")
    transcript.set_reply("".join(part.get("text", "") for part in message["content"]))
    match message["stopReason"]:
        case "stop" | "length" as reason:
            transcript.close(reason=reason)
        case "error" | "aborted":
            transcript.failure = AgentFailure(message.get("errorMessage") or "It gave up")


def _check_login(environ: Environ) -> bool:
    folder = home_folder(environ, "PI_CODING_AGENT_DIR", ".pi/agent")
    return bool(read_settings(folder / "auth.json") or read_settings(folder / "models.json"))


def _read_models(output: str) -> list[str]:
    return ["/".join(row) for row in re.findall(r"^(\S+) +(\S+) +\d", output, re.MULTILINE)]


PROVIDER = AgentProvider(
    name="pi",
    title="pi",
    program="pi",
    secret_prefixes=("PI_",),
    any_provider=True,
    login="pi",
    install="npm install -g @earendil-works/pi-coding-agent",
    check_login=_check_login,
    models_command="--list-models",
    read_models=_read_models,
    launch=_launch,
    read=_read,
    efforts={"none": "off", "max": "xhigh"},
    reads_files=False,
)
