"""Antigravity CLI, known from its documentation alone and never run."""

import json

from council.seats.agents.adapter import AgentCall, Event, Launch, option
from council.seats.agents.provider import WIDE_AT, AgentProvider, script_install
from council.seats.agents.transcript import AgentFailure, Transcript


def _launch(call: AgentCall) -> Launch:
    arguments = [
        *("--input-format", "stream-json", "--output-format", "stream-json", "--mode", "plan"),
        *option("--model", call.config.model),
        *option("--effort", call.effort),
    ]
    turn = {"event": "user", "message": {"role": "user", "content": call.prompt}}
    return Launch(arguments, stdin=json.dumps(turn) + "\n")


def _read(event: Event, transcript: Transcript) -> None:
    match event:
        case {"event": "step_update", "step_update": {"text_delta": text}}:
            transcript.working(text)
        case {"event": "result"}:
            result = event.get("result") or event
            usage = result.get("usage") or {}
            transcript.count(usage.get("input_tokens"), usage.get("output_tokens"))
            transcript.set_reply(result.get("response") or "")
            status = str(result.get("status"))
            reported = AgentFailure(str(result.get("error") or f"It ended with {status}"))
            transcript.close(None if status.upper() == "SUCCESS" else reported)


PROVIDER = AgentProvider(
    name="antigravity",
    title="Antigravity CLI",
    program="agy",
    recipient="Google (Antigravity)",
    family="google",
    secret_prefixes=("ANTIGRAVITY_",),
    login="agy",
    install=script_install("https://antigravity.google/cli/install.sh"),
    upgrade="agy update",
    free_tier=True,
    documented_only=True,
    launch=_launch,
    read=_read,
    efforts={"none": "low", "minimal": "low", "xhigh": "high", "max": "high"},
    starts_in_snapshot=True,
    at_sign=WIDE_AT,
)
