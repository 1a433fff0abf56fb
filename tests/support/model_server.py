"""A real HTTP server that speaks Chat Completions on behalf of scripted models."""

import json
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support.scripts import Script, stage_of


@dataclass
class Received:
    model: str
    stage: str
    prompt: str
    body: dict
    headers: dict


class ModelServer(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.scripts: dict[str, Script] = {}
        self.received: list[Received] = []
        self.closing = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def calls(self, stage=None, model=None):
        return [r for r in self.received if stage in (None, r.stage) and model in (None, r.model)]

    def asked(self, stage):
        return sorted(call.model for call in self.calls(stage))

    def settings(self, top=""):
        """A settings file that seats every scripted model."""
        seats = "".join(
            f'\n[seats.{name}]\nprovider = "openai-compatible"\nmodel = "{name}"\n'
            f'base_url = "{self.url}"\n'
            for name in self.scripts
        )
        return f"{top}\n{seats}"

    def wait_for(self, condition, seconds=60):
        deadline = time.monotonic() + seconds
        while not condition() and not self.closing.wait(0.01):
            assert time.monotonic() < deadline, "the condition never held"


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        prompt = "\n".join(_text(message["content"]) for message in body["messages"])
        stage, script = stage_of(prompt), self.server.scripts[body["model"]]
        self.server.received.append(
            Received(body["model"], stage, prompt, body, dict(self.headers))
        )
        self.server.wait_for(script.after.get(stage, lambda: True))
        self.server.closing.wait(script.delay)
        faults = script.faults.get(stage)
        reply = faults.pop(0) if faults else script.reply(prompt)
        with suppress(ConnectionError):
            if callable(reply):
                reply(self)
            elif body.get("stream"):
                self.stream(reply, prompt_tokens=len(prompt) // 4)
            else:
                self.begin(content_type="application/json")
                choice = {"message": {"content": reply}, "finish_reason": "stop"}
                self.wfile.write(json.dumps({"choices": [choice]}).encode())

    def begin(self, status=200, content_type="text/event-stream", headers=None):
        self.send_response(status)
        for name, value in {"Content-Type": content_type, **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()

    def frame(self, data):
        self.wfile.write(f"data: {json.dumps(data)}\n\n".encode())

    def say(self, text, finish=None):
        self.frame({"choices": [{"index": 0, "delta": {"content": text}, "finish_reason": finish}]})

    def stream(self, text, finish="stop", prompt_tokens=100):
        self.begin()
        for start in range(0, len(text), 400):
            self.say(text[start : start + 400])
        self.say("", finish)
        usage = {"prompt_tokens": prompt_tokens, "completion_tokens": len(text) // 4}
        self.frame({"choices": [], "usage": usage})
        self.wfile.write(b"data: [DONE]\n\n")

    def log_message(self, *arguments):
        pass


def _text(content):
    return content if isinstance(content, str) else "\n".join(part["text"] for part in content)


def hang(handler):
    handler.server.closing.wait()


def http_error(status, message="Something went wrong", headers=None, **fields):
    def respond(handler):
        handler.begin(status, "application/json", headers)
        handler.wfile.write(json.dumps({"error": {"message": message, **fields}}).encode())

    return respond
