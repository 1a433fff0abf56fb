"""OpenCode."""

import json

from council.seats.agents.adapter import AgentAdapter, AgentCall, Event, Launch, option
from council.seats.agents.transcript import CUT, REFUSED, Complaint, Transcript

_ENDINGS = {"stop": None, "length": CUT, "content-filter": REFUSED}


def _launch(job: AgentCall) -> Launch:
    # Its own plan agent runs commands, and an agent name it does not know means "allow all".
    permission = {
        "*": "deny",
        **dict.fromkeys(("read", "grep", "glob"), "allow"),
        "external_directory": {f"{job.code.as_posix()}/**": "allow"},
    }
    config = {
        "share": "disabled",
        "agent": {"council": {"mode": "primary", "permission": permission}},
    }
    arguments = [
        *("run", "--format", "json", "--pure", "--agent", "council", "--title", "council"),
        *option("--model", job.config.model),
        *option("--variant", job.effort),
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
            transcript.say("")
        case {"type": "text", "part": {"text": text}}:
            transcript.working(text)
            transcript.say(transcript.text + text)
        case {"type": "step_finish", "part": {"tokens": tokens} as step}:
            cache = tokens.get("cache") or {}
            cached, written = cache.get("read", 0), cache.get("write", 0)
            output = tokens["output"] + tokens.get("reasoning", 0)
            prompt = tokens["input"] + cached + written
            transcript.count(prompt, output, cached, written, step.get("cost"))
            if (reason := step.get("reason", "stop")) in _ENDINGS:
                transcript.close(_ENDINGS[reason])
        case {"type": "error", "error": error}:
            data = error.get("data") or {}
            transcript.close(
                Complaint(data.get("message") or error["name"], data.get("statusCode"))
            )


DIALECT = AgentAdapter(_launch, _read, collision="Failed query|database is locked")
