"""pi, which exits with 0 after an error. It gets no tools, as they reach any file."""

from council.seats.agents.adapter import AgentAdapter, AgentCall, Event, Launch, option
from council.seats.agents.transcript import CUT, Complaint, Transcript


def _launch(job: AgentCall) -> Launch:
    arguments = [
        *("-p", "--mode", "json", "--no-session", "--no-tools"),
        *option("--model", job.config.model),
        *option("--thinking", job.effort),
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
        transcript.count(usage["input"] + cached + written, usage["output"], cached, written, cost)
    transcript.model = message.get("model")
    transcript.say("".join(part.get("text", "") for part in message["content"]))
    match message["stopReason"]:
        case "stop":
            transcript.close()
        case "length":
            transcript.close(CUT)
        case "error" | "aborted":
            transcript.complaint = Complaint(message.get("errorMessage") or "It gave up")


DIALECT = AgentAdapter(_launch, _read, efforts={"none": "off", "max": "xhigh"}, reads_files=False)
