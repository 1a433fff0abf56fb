"""A real HTTP server that answers in whichever provider's protocol the path asks for."""

import json
import select
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from council.model.providers import REGISTERED
from council.model.settings import SeatConfig
from council.seats.provider import SeatContext
from council.seats.provider import provider as provider_named
from tests.seats.contract import GOOD, KEY
from tests.seats.http import wires

PROVIDERS = {name: provider_named(name) for name, each in REGISTERED.items() if each.kind == "http"}
MODELS = {
    "openai": "gpt-6.2-sol",
    "anthropic": "claude-sonnet-5-6",
    "google": "gemini-4-neon",
    "openrouter": "anthropic/claude-opus-5.6",
    "azure": "gpt-6.2-sol",
    "ollama": "tiny",
    "openai-compatible": "house",
}
_WIRES = {
    "/api/v1/chat/completions": wires.OpenRouter(),
    "/chat/completions": wires.Chat(),
    "/responses": wires.Responses(),
    "/v1/messages": wires.Messages(),
    ":streamGenerateContent": wires.Gemini(),
    "/api/chat": wires.Ollama(),
}


@dataclass
class Received:
    path: str
    headers: dict
    body: dict
    at: float

    @property
    def prompt(self):
        names = ("system", "instructions", "systemInstruction", "messages", "input", "contents")
        return "\n".join(_texts([self.body.get(name) for name in names]))


def _texts(value):
    if isinstance(value, dict):
        value = [value.get(name) for name in ("text", "content", "parts")]
    if isinstance(value, list):
        return [text for item in value for text in _texts(item)]
    return [value] if value else []


class Peer(ThreadingHTTPServer):
    """`plays` are functions of the handler, one for each call; the last one repeats."""

    request_queue_size = 128

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.plays = [says(GOOD)]
        self.pages = {}  # the answers to look-ups, by path
        self.received, self.looked_up, self.remarks = [], [], []
        self.serving = set()
        self.closing = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.005,), daemon=True).start()

    def __exit__(self, *exception):
        self.closing.set()
        self.shutdown()
        self.server_close()

    @property
    def environ(self):
        """The providers' standard variables, all leading here."""
        return {
            **{name: KEY for each in PROVIDERS.values() for name in each.key_variables[:1]},
            "OPENAI_BASE_URL": f"{self.url}/v1",
            "ANTHROPIC_BASE_URL": self.url,
            "GOOGLE_GEMINI_BASE_URL": self.url,
            "OPENROUTER_BASE_URL": f"{self.url}/api/v1",
            "AZURE_OPENAI_ENDPOINT": self.url,
            "OLLAMA_HOST": self.url,
            "HOUSE_KEY": KEY,
        }

    def config(self, provider, **settings):
        usual = {"provider": provider, "model": MODELS[provider]}
        if provider == "openai-compatible":
            usual |= {"base_url": f"{self.url}/v1", "api_key_env": "HOUSE_KEY"}
        return SeatConfig(**usual | settings)

    def seat(self, provider, *plays, env=None, **settings):
        self.plays = list(plays) or self.plays
        venue = SeatContext(
            self.environ | (env or {}), lambda event: self.remarks.append(event.text)
        )
        return PROVIDERS[provider].build(self.config(provider, **settings), venue)

    @property
    def bodies(self):
        return [call.body for call in self.received]


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.looked_up.append(Received(self.path, self._headers(), {}, time.monotonic()))
        pages = self.server.pages
        page = pages.get(self.path) or pages.get(self.path.partition("?")[0])
        self.json(200 if page else 404, page or {"error": "not found"})

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        route = self.path.partition("?")[0]
        self.wire = next((wire for end, wire in _WIRES.items() if route.endswith(end)), None)
        if self.wire is None:
            return self.do_GET()
        self.call = Received(self.path, self._headers(), body, time.monotonic())
        self.model = body.get("model") or route.rpartition("/")[2].partition(":")[0]
        plays = self.server.plays
        self.server.serving.add(self)
        self.server.received.append(self.call)
        try:
            with suppress(ConnectionError):
                (plays.pop(0) if len(plays) > 1 else plays[0])(self)
        finally:
            self.server.serving.remove(self)
        return None

    def _headers(self):
        return {name.lower(): value for name, value in self.headers.items()}

    def head(self, status=200, content_type=None, headers=None):
        self.send_response(status)
        content_type = content_type or self.wire.content_type
        for name, value in {"Content-Type": content_type, **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()

    def json(self, status, document, headers=None):
        self.head(status, "application/json", headers)
        self.wfile.write(json.dumps(document).encode())

    def send(self, *frames):
        self.wfile.write(b"".join(map(self.wire.encode, frames)))

    def accept(self):
        self.head()
        if isinstance(self.wire, wires.Responses):
            self.send(self.wire.accepted(self.model))

    def begin(self, text="", counts=None, sources=()):
        self.send(*self.wire.opening(self.model, counts or wires.Counts(), sources))
        pieces = (text[start : start + 16] for start in range(0, len(text), 16))
        self.send(*(self.wire.text(self.model, piece) for piece in pieces))

    def end(self, text, how="ok", counts=None, sources=()):
        self.send(*self.wire.closing(self.model, text, how, counts or wires.Counts(), sources))

    def log_message(self, *arguments):
        pass


def says(text, how="ok", counts=None, sources=()):
    def play(handler):
        handler.accept()
        handler.begin(text, counts, sources)
        handler.end(text, how, counts, sources)

    return play


def answers(status, document, **headers):
    named = {name.replace("_", "-"): value for name, value in headers.items()}
    return lambda handler: handler.json(status, document, named)


def objects(message):
    return lambda handler: handler.json(400, handler.wire.error(message))


def fails(name):
    return lambda handler: handler.json(*handler.wire.failures()[name])


def hangs(handler):
    """Until the client goes away."""
    while not handler.server.closing.is_set():
        if select.select([handler.connection], [], [], 0.01)[0]:
            return
