"""A scripted model that speaks the four wire protocols of the real coding agents."""

import json
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support.scripts import Script

FOUND_URL = "https://example.invalid/found"


@dataclass
class Turn:
    """What the model does next: call a tool, or say something."""

    text: str = ""
    tool: str | None = None
    arguments: object = None
    id: str = "call_0"
    cut: bool = False

    @property
    def pieces(self):
        return [self.text[start : start + 40] for start in range(0, len(self.text), 40)]


@dataclass
class Received:
    path: str
    headers: dict
    body: dict
    text: str = field(init=False)  # every string in the body

    def __post_init__(self):
        self.text = "\n".join(node for node in _walk(self.body) if isinstance(node, str))

    @property
    def tools(self):
        nodes = _walk(self.body.get("tools", []))
        named = (n.get("name") or n.get("type") for n in nodes if isinstance(n, dict))
        return {name for name in named if isinstance(name, str)}

    @property
    def results(self):
        """The tool results that the agent has sent back so far."""
        return [
            json.dumps(node)
            for node in _walk({key: value for key, value in self.body.items() if key != "tools"})
            if isinstance(node, dict)
            and (
                "functionResponse" in node
                or node.get("role") == "tool"
                or str(node.get("type")).endswith(("tool_result", "_call_output"))
            )
        ]


def _walk(node):
    yield node
    if isinstance(node, dict | list):
        for child in node.values() if isinstance(node, dict) else node:
            yield from _walk(child)


class MockModel(ThreadingHTTPServer):
    """In each conversation it makes the calls in `plan`, one a turn, and then gives its `answer`.

    `plan` is a function of the request that gives (tool, arguments) pairs. `failure` is a status
    and a message to give instead, `cut` stops the answer at the token limit, and `hang` stalls.
    """

    def __init__(self, listener):
        super().__init__(listener.getsockname(), _Handler, bind_and_activate=False)
        self.socket.close()
        self.socket = listener
        self.url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        self.script = Script()
        self.answer = lambda request: self.script.reply(request.text)
        self.plan = lambda request: []
        self.failure = None
        self.cut = self.hang = False
        self.received = []
        self.closing = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self.closing.set()
        self.shutdown()
        self.server_close()

    @property
    def heard(self):
        return "\n".join(request.text for request in self.received)

    def next_turn(self, request):
        done, plan = len(request.results), self.plan(request)
        if done < len(plan):
            return Turn(tool=plan[done][0], arguments=plan[done][1], id=f"call_{done}")
        text = self.answer(request)
        if self.cut:
            return Turn(text[: len(text) // 2], cut=True)
        if (
            (tool := "StructuredOutput") in request.tools
            and done == len(plan)
            and text.startswith("{")
        ):
            (schema,) = [t["input_schema"] for t in request.body["tools"] if t["name"] == tool]
            return Turn(tool=tool, arguments=_fitted(json.loads(text), schema), id=f"call_{done}")
        return Turn(text)


def _fitted(value, schema):
    """The value with just the schema's fields, since Claude Code checks them."""
    if schema["type"] == "object":
        fields = schema["properties"].items()
        return {name: _fitted((value or {}).get(name), each) for name, each in fields}
    if schema["type"] == "array":
        return [_fitted(each, schema["items"]) for each in value or ()]
    blank = schema.get("enum", [0 if schema["type"] == "integer" else ""])[0]
    return blank if value is None else value


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self._document(404, {})

    def do_POST(self):
        raw = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        route = self.path.partition("?")[0].rpartition("/")[2].rpartition(":")[2]
        if route not in _PROTOCOLS:
            return self._document(404, {})
        request = Received(self.path, dict(self.headers), json.loads(raw))
        self.server.received.append(request)
        if self.server.hang:
            return self.server.closing.wait()
        if self.server.failure:
            status, message = self.server.failure
            error = {"message": message, "code": status, "type": "error"}
            return self._document(status, {"type": "error", "error": error})
        if route == "generateContent":  # Gemini's searches and helpers
            return self._document(200, _grounded())
        turn = self.server.next_turn(request)
        with suppress(ConnectionError):
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream")
            self.end_headers()
            for event in _PROTOCOLS[route](turn, request):
                name = f"event: {event['type']}\n" if "type" in event else ""
                self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())
            if route == "completions":
                self.wfile.write(b"data: [DONE]\n\n")
        return None

    def _document(self, status, body):
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *arguments):
        pass


def _messages(turn, request):
    usage = {"input_tokens": 100, "cache_read_input_tokens": 30, "output_tokens": 1}
    message = {"id": f"msg_{turn.id}", "type": "message", "role": "assistant", "content": []}
    model = request.body["model"]
    yield {"type": "message_start", "message": {**message, "model": model, "usage": usage}}
    if "web_search" in request.tools:  # Claude Code's search is a request of its own
        page = {"type": "web_search_result", "title": "Found", "url": FOUND_URL}
        block = {"type": "web_search_tool_result", "tool_use_id": "srv_1", "content": [page]}
        deltas, stop = [], "end_turn"
    elif turn.tool:
        block = {"type": "tool_use", "id": turn.id, "name": turn.tool, "input": {}}
        deltas = [{"type": "input_json_delta", "partial_json": json.dumps(turn.arguments)}]
        stop = "tool_use"
    else:
        block = {"type": "text", "text": ""}
        deltas = [{"type": "text_delta", "text": piece} for piece in turn.pieces]
        stop = "max_tokens" if turn.cut else "end_turn"
    yield {"type": "content_block_start", "index": 0, "content_block": block}
    for delta in deltas:
        yield {"type": "content_block_delta", "index": 0, "delta": delta}
    yield {"type": "content_block_stop", "index": 0}
    yield {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": {"output_tokens": 20}}
    yield {"type": "message_stop"}


def _responses(turn, request):
    yield {"type": "response.created", "response": {"id": "resp_1"}}
    if "web_search" in request.tools:
        action = {"type": "open_page", "url": FOUND_URL}
        search = {"type": "web_search_call", "id": "ws_1", "status": "completed", "action": action}
        yield {"type": "response.output_item.done", "item": search}
    if not turn.tool:
        content = [{"type": "output_text", "text": turn.text}]
        item = {"type": "message", "role": "assistant", "id": "msg_1", "content": content}
    elif isinstance(turn.arguments, str):
        item = {"type": "custom_tool_call", "input": turn.arguments}
    else:
        item = {"type": "function_call", "arguments": json.dumps(turn.arguments)}
    call = {"name": turn.tool, "call_id": turn.id} if turn.tool else {}
    yield {"type": "response.output_item.done", "item": item | call}
    usage = {"input_tokens": 130, "output_tokens": 20, "total_tokens": 150}
    usage["input_tokens_details"] = {"cached_tokens": 30}
    reason = {"incomplete_details": {"reason": "max_output_tokens"}} if turn.cut else {}
    yield {
        "type": "response.incomplete" if turn.cut else "response.completed",
        "response": {"id": "resp_1", "usage": usage, **reason},
    }


def _generate(turn, request):
    call = {"functionCall": {"name": turn.tool, "args": turn.arguments}}
    *first, last = [call] if turn.tool else [{"text": piece} for piece in turn.pieces]
    for part in first:
        yield {"candidates": [{"content": {"role": "model", "parts": [part]}}]}
    finish = "MAX_TOKENS" if turn.cut else "STOP"
    usage = {"promptTokenCount": 130, "cachedContentTokenCount": 30, "candidatesTokenCount": 15}
    yield {
        "candidates": [{"content": {"role": "model", "parts": [last]}, "finishReason": finish}],
        "usageMetadata": {**usage, "thoughtsTokenCount": 5, "totalTokenCount": 150},
    }


def _grounded():
    grounding = {"groundingChunks": [{"web": {"uri": FOUND_URL, "title": "Found"}}]}
    content = {"role": "model", "parts": [{"text": "{}"}]}
    candidate = {"content": content, "finishReason": "STOP", "groundingMetadata": grounding}
    return {"candidates": [candidate]}


def _chat(turn, request):
    chunk = {"id": "chat_1", "object": "chat.completion.chunk", "created": 1}
    chunk["model"] = request.body["model"]
    function = {"name": turn.tool, "arguments": json.dumps(turn.arguments)}
    call = {"tool_calls": [{"index": 0, "id": turn.id, "type": "function", "function": function}]}
    for delta in [call] if turn.tool else [{"content": piece} for piece in turn.pieces]:
        choice = {"index": 0, "delta": {"role": "assistant", **delta}, "finish_reason": None}
        yield {**chunk, "choices": [choice]}
    finish = "tool_calls" if turn.tool else "length" if turn.cut else "stop"
    usage = {"prompt_tokens": 130, "completion_tokens": 20, "total_tokens": 150}
    usage["prompt_tokens_details"] = {"cached_tokens": 30}
    yield {**chunk, "choices": [{"index": 0, "delta": {}, "finish_reason": finish}], "usage": usage}


_PROTOCOLS = {
    "messages": _messages,
    "responses": _responses,
    "streamGenerateContent": _generate,
    "generateContent": None,
    "completions": _chat,
}
