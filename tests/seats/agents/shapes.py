"""What each agent prints, cut down from real runs; the last four come from their documentation.

Each function takes how the call ends and some text, and gives the output and the exit code, or
None if the agent has no way to end like that. The text is the reply, or else the error.
"""

import json

PIECE = 50_000


def pieces(text):
    return [text[start : start + PIECE] for start in range(0, len(text), PIECE)]


def lines(*events):
    return "".join(json.dumps(event, ensure_ascii=False) + "\n" for event in events)


def _claude_stream(text):
    deltas = [{"type": "content_block_delta", "delta": {"text": each}} for each in pieces(text)]
    return lines(
        {"type": "system", "subtype": "init", "model": "the-model"},
        *({"type": "stream_event", "event": each} for each in [{"type": "message_start"}, *deltas]),
    )


def claude(end, text, status=None):
    usage = {"input_tokens": 100, "cache_read_input_tokens": 30, "output_tokens": 20}
    result = {"type": "result", "subtype": "success", "is_error": end == "error", "result": text}
    stop = {"cut": "max_tokens", "refused": "refusal"}.get(end, "end_turn")
    result |= {"usage": usage, "stop_reason": stop, "api_error_status": status}
    if end == "error":
        return lines(result), 1
    return _claude_stream(text) + lines(*[result] * (end != "broken")), 0


def qwen(end, text, status=None):
    usage = {"input_tokens": 130, "cache_read_input_tokens": 30, "output_tokens": 20}
    result = {"type": "result", "is_error": False, "usage": usage | {"total_tokens": 150}}
    error = {"is_error": True, "error": {"message": f"[API Error: {status} {text}]"}}
    return {
        "whole": (_claude_stream(text) + lines(result | {"result": text}), 0),
        "broken": (_claude_stream(text), 0),
        "error": (lines(result | error), 1),
    }.get(end)


def codex(end, text, status=None):
    def said(text):
        return {"type": "item.completed", "item": {"type": "agent_message", "text": text}}

    def failed(message):
        return {"type": "turn.failed", "error": {"message": message}}

    start = [{"type": "error", "message": "Reconnecting... 1/5"}, said("I will look first.")]
    usage = {"input_tokens": 130, "cached_input_tokens": 30, "output_tokens": 20}
    cut = "Incomplete response returned, reason: max_output_tokens"
    return {
        "whole": (lines(*start, said(text), {"type": "turn.completed", "usage": usage}), 0),
        "broken": (lines(said(text)), 0),
        "cut": (lines(said(text), failed(cut)), 1),
        "error": (lines(failed(f"unexpected status {status}: {text}")), 1),
    }.get(end)


def gemini(end, text, status=None):
    def said(text):
        return {"type": "message", "role": "assistant", "content": text, "delta": True}

    echo = {"type": "message", "role": "user", "content": "{}"}
    tool = {"type": "tool_use", "tool_name": "read_file"}
    stream = lines(echo, said("I will look first."), tool, *map(said, pieces(text)))
    stats = {"total_tokens": 150, "input_tokens": 130, "output_tokens": 15, "cached": 30}
    result = {"type": "result", "status": "success", "stats": stats}
    error = {"status": "error", "error": {"message": f"[API Error: {text}]"}}
    return {
        "whole": (stream + lines(result), 0),
        "broken": (stream, 0),
        "error": (lines(result | error), 1, f"    at main (x.js:1:1) {{\n  code: {status}\n}}\n"),
    }.get(end)


def opencode(end, text, status=None):
    stream = lines({"type": "step_start"}, {"type": "text", "part": {"text": text}})
    tokens = {"input": 100, "output": 15, "reasoning": 5, "cache": {"write": 0, "read": 30}}
    if end == "error":
        error = {"name": "APIError", "data": {"message": text, "statusCode": status}}
        return lines({"type": "error", "error": error}), 1
    reason = {"whole": "stop", "cut": "length", "refused": "content-filter"}.get(end, "unknown")
    step = {"reason": reason, "tokens": tokens, "cost": 0}
    return stream + lines({"type": "step_finish", "part": step}), 0


def copilot(end, text, status=None):
    deltas = [
        {"type": "assistant.message_delta", "data": {"deltaContent": p}} for p in pieces(text)
    ]
    stream = lines(*deltas, {"type": "assistant.message", "data": {"content": text}})
    error = {"type": "session.error", "data": {"message": text, "statusCode": status}}
    return {
        "whole": (stream + lines({"type": "result", "exitCode": 0}), 0),
        "broken": (stream, 0),
        "error": (lines(error, {"type": "result", "exitCode": 1}), 1),
    }.get(end)


def pi(end, text, status=None):
    usage = {"input": 100, "output": 20, "cacheRead": 30, "cacheWrite": 0, "cost": {"total": 0}}
    message = {"role": "assistant", "content": [{"type": "text", "text": text}], "usage": usage}

    def ended(**fields):
        return lines({"type": "agent_end", "messages": [{"role": "user"}, message | fields]}), 0

    return {
        "whole": ended(stopReason="stop"),
        "cut": ended(stopReason="length"),
        "broken": (lines({"type": "message_end", "message": message}), 0),
        "error": ended(stopReason="error", content=[], errorMessage=f"{status} {text}"),
    }.get(end)


def droid(end, text, status=None):
    said = {"type": "message", "role": "assistant", "text": text}
    usage = {"input_tokens": 100, "output_tokens": 20, "cache_read_input_tokens": 30}
    errors = [{"type": "error", "message": each} for each in (f"{status} {text}", "Exec failed")]
    return {
        "whole": (lines(said, {"type": "completion", "finalText": text, "usage": usage}), 0),
        "broken": (lines(said), 0),
        "cut": (lines(*[said] * 9), 0),
        "error": (lines(*errors), 1),
    }.get(end)


def aider(end, text, status=None):
    banner = "Aider v0.86.2\nGit repo: none\nRepo-map: disabled\n\n"
    receipt = "Tokens: 172 sent, 15 received. Cost: $0.00058 message, $0.00058 session.\n"
    kinds = {401: "AuthenticationError", 404: "NotFoundError", 429: "RateLimitError"}
    return {
        "whole": (f"{banner}{text}\n\n{receipt}", 0),
        "broken": (banner + text, 0),
        "cut": (f"{banner}{text}\nModel gpt-4o has hit a token limit!\n", 0),
        "error": (f"{banner}litellm.{kinds.get(status, 'APIError')}: {text}\n", 0),
    }.get(end)


def command(end, text, status=None):
    return {
        "whole": (text, 0),
        "broken": (text, 1),
        "error": ("", 1, f"HTTP {status}: {text}"),
    }.get(end)


def antigravity(end, text, status=None):
    stream = lines({"event": "step_update", "step_update": {"text_delta": text}})

    def result(**fields):
        return lines({"event": "result", "result": fields})

    return {
        "whole": (stream + result(status="SUCCESS", response=text), 0),
        "broken": (stream, 0),
        "error": (result(status="ERROR", response="", error=f"code {status}: {text}"), 1),
    }.get(end)


def cursor(end, text, status=None):
    said = {"type": "assistant", "message": {"content": [{"type": "text", "text": text}]}}
    return {
        "whole": (lines(said, {"type": "result", "is_error": False, "result": text}), 0),
        "broken": (lines(said), 0),
        "error": (lines({"type": "result", "is_error": True, "error": f"{status} {text}"}), 1),
    }.get(end)


def goose(end, text, status=None):
    messages = [{"role": "assistant", "content": [{"type": "text", "text": text}]}]
    document = json.dumps({"messages": messages, "metadata": {"status": "completed"}}, indent=2)
    return {
        "whole": (f"starting session\n{document}\n", 0),
        "broken": (document[:-9], 0),
        "error": ("", 1, f"Error: {status} {text}"),
    }.get(end)


SHAPES = {
    **{each.__name__: each for each in (claude, codex, gemini, opencode, qwen, copilot, pi, droid)},
    **{each.__name__: each for each in (aider, command, antigravity, cursor, goose)},
    "amp": cursor,
}
