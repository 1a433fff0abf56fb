"""Goose, known from its documentation alone and never run."""

import json
import re

from council.seats.agents.adapter import AgentCall, Launch, option
from council.seats.agents.provider import AgentProvider, script_install
from council.seats.agents.transcript import AgentFailure, Transcript


def _launch(call: AgentCall) -> Launch:
    provider, slash, model = (call.config.model or "").partition("/")
    choice = ["--provider", provider, "--model", model] if slash else option("--model", provider)
    arguments = ["run", "--no-session", "--output-format", "json", *choice, "-i", "-"]
    return Launch(arguments, {"GOOSE_MODE": "chat"})  # its only mode without tools that write


def _finish(call: AgentCall, plain: str, transcript: Transcript) -> None:
    """Read the reply from its output, which is a banner and then one JSON document."""
    start = re.search(r"^\{", plain, re.MULTILINE)
    try:
        document, _ = json.JSONDecoder().raw_decode(plain, start.start() if start else 0)
        last = [each for each in document["messages"] if each["role"] == "assistant"][-1]
        transcript.set_reply("".join(part.get("text", "") for part in last["content"]))
        status = (document.get("metadata") or {}).get("status", "completed")
    except (ValueError, LookupError, TypeError, AttributeError):
        return
    transcript.close(None if status == "completed" else AgentFailure(f"It ended with {status}"))


PROVIDER = AgentProvider(
    name="goose",
    title="Goose",
    program="goose",
    secret_prefixes=("GOOSE_",),
    any_provider=True,
    login="goose configure",
    install=script_install(
        "https://github.com/block/goose/releases/download/stable/download_cli.sh"
    ),
    upgrade="goose update",
    documented_only=True,
    launch=_launch,
    finish=_finish,
    reads_files=False,
)
