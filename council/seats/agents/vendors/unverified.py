"""Agents known from their documentation alone. None of this has been run against the real thing."""

import json
import re

from council.seats.agents.adapter import AgentAdapter, AgentCall, Event, Launch, option
from council.seats.agents.transcript import Complaint, Transcript
from council.seats.agents.vendors import claude

# Whether they honour `\@` is not known, and no parser takes the full-width sign for a mention.
_WIDE_AT = "\uff20"


def _launch_antigravity(job: AgentCall) -> Launch:
    arguments = [
        *("--input-format", "stream-json", "--output-format", "stream-json", "--mode", "plan"),
        *option("--model", job.config.model),
        *option("--effort", job.effort),
    ]
    turn = {"event": "user", "message": {"role": "user", "content": job.prompt}}
    return Launch(arguments, stdin=json.dumps(turn) + "\n")


def _read_antigravity(event: Event, transcript: Transcript) -> None:
    match event:
        case {"event": "step_update", "step_update": {"text_delta": text}}:
            transcript.working(text)
        case {"event": "result"}:
            result = event.get("result") or event
            usage = result.get("usage") or {}
            transcript.count(usage.get("input_tokens"), usage.get("output_tokens"))
            transcript.say(result.get("response") or "")
            status = str(result.get("status"))
            complaint = Complaint(str(result.get("error") or f"It ended with {status}"))
            transcript.close(None if status.upper() == "SUCCESS" else complaint)


def _launch_cursor(job: AgentCall) -> Launch:
    arguments = ["-p", "--trust", "--mode", "ask", "--output-format", "stream-json"]
    return Launch([*arguments, *option("--model", job.config.model)])


def _launch_goose(job: AgentCall) -> Launch:
    provider, slash, model = (job.config.model or "").partition("/")
    choice = ["--provider", provider, "--model", model] if slash else option("--model", provider)
    arguments = ["run", "--no-session", "--output-format", "json", *choice, "-i", "-"]
    return Launch(arguments, {"GOOSE_MODE": "chat"})  # its only mode without tools that write


def _finish_goose(job: AgentCall, plain: str, transcript: Transcript) -> None:
    """Its output is a banner, and then one document."""
    start = re.search(r"^\{", plain, re.MULTILINE)
    try:
        document, _ = json.JSONDecoder().raw_decode(plain, start.start() if start else 0)
        last = [each for each in document["messages"] if each["role"] == "assistant"][-1]
        transcript.say("".join(part.get("text", "") for part in last["content"]))
        status = (document.get("metadata") or {}).get("status", "completed")
    except (ValueError, LookupError, TypeError, AttributeError):
        return
    transcript.close(None if status == "completed" else Complaint(f"It ended with {status}"))


def _launch_amp(job: AgentCall) -> Launch:
    settings = {"amp.permissions": [{"tool": "*", "action": "reject"}]}
    return Launch(["--stream-json", "--no-ide", "--settings-file", job.write_json(settings), "-x"])


ANTIGRAVITY = AgentAdapter(
    _launch_antigravity,
    _read_antigravity,
    efforts={"none": "low", "minimal": "low", "xhigh": "high", "max": "high"},
    starts_in_snapshot=True,
    at_sign=_WIDE_AT,
)
CURSOR = AgentAdapter(_launch_cursor, claude.read, starts_in_snapshot=True, at_sign=_WIDE_AT)
GOOSE = AgentAdapter(_launch_goose, finish=_finish_goose, reads_files=False)
AMP = AgentAdapter(_launch_amp, claude.read, reads_files=False, takes_model=False, at_sign=_WIDE_AT)
