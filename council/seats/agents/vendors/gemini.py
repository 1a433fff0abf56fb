"""Gemini CLI."""

import json
from pathlib import Path
from typing import Any

from council.seats.agents.adapter import AgentCall, Event, Launch, option
from council.seats.agents.probes import home_folder, read_settings
from council.seats.agents.provider import AgentProvider
from council.seats.agents.transcript import AgentFailure, Transcript
from council.seats.provider import Environ

_READING = ["read_file", "read_many_files", "grep_search", "glob", "list_directory"]
_SEARCH = "google_web_search"
# Plan mode is no protection: the model can leave it by itself, for a mode that allows everything.
_POLICY = """\
[[rule]]
toolName = "*"
decision = "deny"
priority = 900

[[rule]]
toolName = {allowed}
decision = "allow"
priority = 950
"""
_SETTINGS = {"hooksConfig": {"enabled": False}, "ide": {"enabled": False}}


def _launch(call: AgentCall) -> Launch:
    allowed = [*_READING, _SEARCH] if call.research else _READING
    name = "research.toml" if call.research else "read.toml"
    policy = call.write(name, _POLICY.format(allowed=json.dumps(allowed)))
    call.write(".gemini/settings.json", json.dumps(_SETTINGS))
    arguments = [
        *("--output-format", "stream-json", *option("--model", call.config.model)),
        *("--skip-trust", "--approval-mode", "default", "--policy", policy),
        *("--allowed-mcp-server-names", "none", "--extensions", "none"),
        *("--include-directories", str(call.code)),
    ]
    # It trusts only its working folder. With the flag alone, it does not load the settings there.
    return Launch(arguments, {"GEMINI_CLI_TRUST_WORKSPACE": "true", "NO_BROWSER": "true"})


def _read(event: Event, transcript: Transcript) -> None:
    match event:
        case {"type": "message", "role": "assistant", "content": text}:
            transcript.working(text)
            transcript.set_reply(transcript.text + text)
        case {"type": "tool_use", "tool_name": tool}:
            transcript.working()
            transcript.set_reply("")  # what came before was a remark on the way
            transcript.searched |= tool == _SEARCH
        case {"type": "error", "severity": "error", "message": message}:
            transcript.failure = AgentFailure(message)
        case {"type": "result", "status": status}:
            _count(event.get("stats") or {}, transcript)
            cause = (event.get("error") or {}).get("message")
            reported = AgentFailure(cause) if cause else transcript.failure
            transcript.close(None if status == "success" else reported or AgentFailure("It failed"))


def _count(stats: Event, transcript: Transcript) -> None:
    if total := stats.get("total_tokens"):  # its `output_tokens` leaves thoughts out
        transcript.count(stats["input_tokens"], total - stats["input_tokens"], stats.get("cached"))
    models = stats.get("models") or {}  # a small one may have routed the request
    transcript.model = max(models, key=lambda name: models[name]["total_tokens"], default=None)


def chosen_method(folder: Path) -> object:
    """Return the way of signing in that the settings in this folder select, if any."""
    chosen: Any = read_settings(folder / "settings.json")
    for key in ("security", "auth", "selectedType"):
        chosen = chosen.get(key) if isinstance(chosen, dict) else None
    return chosen


def _folder(environ: Environ) -> Path:
    return home_folder(environ, "GEMINI_CLI_HOME", "") / ".gemini"


def _is_personal_account(environ: Environ) -> bool:
    """Whether the login is Google's with no Cloud project. It serves only licensed accounts now."""
    project = environ.get("GOOGLE_CLOUD_PROJECT") or environ.get("GOOGLE_CLOUD_PROJECT_ID")
    return not project and chosen_method(_folder(environ)) in (None, "oauth-personal")


def _check_login(environ: Environ) -> bool:
    folder = _folder(environ)
    return bool(chosen_method(folder)) or (folder / "oauth_creds.json").is_file()


def _read_models(output: str) -> list[str]:
    return [each["id"] for each in json.loads(output)]


PROVIDER = AgentProvider(
    name="gemini",
    title="Gemini CLI",
    program="gemini",
    recipient="Google (Gemini CLI)",
    family="google",
    key_variables=("GEMINI_API_KEY", "GOOGLE_API_KEY"),
    secret_prefixes=("GEMINI_", "GOOGLE_"),
    login="gemini",
    install="npm install -g @google/gemini-cli",
    check_login=_check_login,
    doubts_login=_is_personal_account,
    models_command="models --output-format json",
    read_models=_read_models,
    launch=_launch,
    read=_read,
    hopeless_retry=r"Attempt 3 failed.{0,300}?(?=\.? Retrying|\n)",  # it would go on for minutes
    window=400_000,
    can_research=True,
    at_sign="\\@",
)
