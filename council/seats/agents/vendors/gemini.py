"""Gemini CLI."""

import json

from council.seats.agents.adapter import AgentAdapter, AgentCall, Event, Launch, option
from council.seats.agents.transcript import Complaint, Transcript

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


def _launch(job: AgentCall) -> Launch:
    allowed = [*_READING, _SEARCH] if job.research else _READING
    name = "research.toml" if job.research else "read.toml"
    policy = job.write(name, _POLICY.format(allowed=json.dumps(allowed)))
    job.write(".gemini/settings.json", json.dumps(_SETTINGS))
    arguments = [
        *("--output-format", "stream-json", *option("--model", job.config.model)),
        *("--skip-trust", "--approval-mode", "default", "--policy", policy),
        *("--allowed-mcp-server-names", "none", "--extensions", "none"),
        *("--include-directories", str(job.code)),
    ]
    # What it trusts is the desk. With the flag alone, it does not load the settings there.
    return Launch(arguments, {"GEMINI_CLI_TRUST_WORKSPACE": "true", "NO_BROWSER": "true"})


def _read(event: Event, transcript: Transcript) -> None:
    match event:
        case {"type": "message", "role": "assistant", "content": text}:
            transcript.working(text)
            transcript.say(transcript.text + text)
        case {"type": "tool_use", "tool_name": tool}:
            transcript.working()
            transcript.say("")  # what came before was a remark on the way
            transcript.searched |= tool == _SEARCH
        case {"type": "error", "severity": "error", "message": message}:
            transcript.complaint = Complaint(message)
        case {"type": "result", "status": status}:
            _count(event.get("stats") or {}, transcript)
            said = (event.get("error") or {}).get("message")
            complaint = Complaint(said) if said else transcript.complaint
            transcript.close(None if status == "success" else complaint or Complaint("It failed"))


def _count(stats: Event, transcript: Transcript) -> None:
    if total := stats.get("total_tokens"):  # its `output_tokens` leaves thoughts out
        transcript.count(stats["input_tokens"], total - stats["input_tokens"], stats.get("cached"))
    models = stats.get("models") or {}  # a small one may have routed the request
    transcript.model = max(models, key=lambda name: models[name]["total_tokens"], default=None)


DIALECT = AgentAdapter(
    _launch,
    _read,
    futile=r"Attempt 3 failed.{0,300}?(?=\.? Retrying|\n)",  # it would go on for minutes
    window=400_000,
    can_research=True,
    at_sign="\\@",
)
