"""OpenCode."""

import json
import re

from council.seats.agents.adapter import AgentCall, Event, Launch, option
from council.seats.agents.probes import home_folder, read_settings
from council.seats.agents.provider import AgentProvider
from council.seats.agents.transcript import AgentFailure, Transcript
from council.seats.provider import Environ


def _launch(call: AgentCall) -> Launch:
    # Its own plan agent runs commands, and an agent name it does not know means "allow all".
    permission = {
        "*": "deny",
        **dict.fromkeys(("read", "grep", "glob"), "allow"),
        "external_directory": {f"{call.code.as_posix()}/**": "allow"},
    }
    config = {
        "share": "disabled",
        "agent": {"council": {"mode": "primary", "permission": permission}},
    }
    arguments = [
        *("run", "--format", "json", "--pure", "--agent", "council", "--title", "council"),
        *option("--model", call.config.model),
        *option("--variant", call.effort),
    ]
    variables = {
        "OPENCODE_CONFIG_CONTENT": json.dumps(config),
        "OPENCODE_DISABLE_PROJECT_CONFIG": "1",
        "OPENCODE_AUTO_SHARE": None,
    }
    return Launch(arguments, variables)


def _read(event: Event, transcript: Transcript) -> None:
    match event:
        case {"type": "step_start"}:
            transcript.working()
            transcript.set_reply("")
        case {"type": "text", "part": {"text": text}}:
            transcript.working(text)
            transcript.set_reply(transcript.text + text)
        case {"type": "step_finish", "part": {"tokens": tokens} as step}:
            cache = tokens.get("cache") or {}
            cached, written = cache.get("read", 0), cache.get("write", 0)
            output = tokens["output"] + tokens.get("reasoning", 0)
            transcript.count(tokens["input"], output, cached, written, step.get("cost"), apart=True)
            if (reason := step.get("reason", "stop")) in ("stop", "length", "content-filter"):
                transcript.close(reason=reason)
        case {"type": "error", "error": error}:
            data = error.get("data") or {}
            transcript.close(
                AgentFailure(data.get("message") or error["name"], data.get("statusCode"))
            )


def _check_login(environ: Environ) -> bool:
    data = home_folder(environ, "XDG_DATA_HOME", ".local/share")
    return bool(read_settings(data / "opencode" / "auth.json"))


def _read_models(output: str) -> list[str]:
    return re.findall(r"^\S+/\S+", output, re.MULTILINE)


PROVIDER = AgentProvider(
    name="opencode",
    title="OpenCode",
    program="opencode",
    secret_prefixes=("OPENCODE_",),
    any_provider=True,
    login="opencode auth login",
    install="npm install -g opencode-ai",
    upgrade="opencode upgrade",
    free_tier=True,
    check_login=_check_login,
    models_command="models",
    read_models=_read_models,
    launch=_launch,
    read=_read,
    collision="Failed query|database is locked",
)
