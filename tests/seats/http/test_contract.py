import pytest

from tests.seats.contract import Harness, SeatContract
from tests.seats.http.peer import MODELS, fails, hangs, says


def breaks_off(text, error=None):
    def play(handler):
        handler.accept()
        handler.begin(text)
        if error:
            handler.send(handler.wire.error(error))

    return play


def floods(handler):
    handler.accept()
    for _ in range(10_000):
        handler.send(handler.wire.text(handler.model, "x" * 1_000))


def endless_line(handler):
    handler.head()
    while not handler.server.closing.is_set():
        handler.wfile.write(b"data: " * 10_000)


def garbage(handler):
    handler.head(content_type="text/html")
    handler.wfile.write(b"<html>\n<h1>Welcome</h1>\n" * 200)


class HttpHarness(Harness):
    def __init__(self, peer, provider):
        self.peer, self.provider = peer, provider

    def seat(self, scene, text=""):
        if (scene, self.provider) == ("refuses", "ollama"):
            pytest.skip("Ollama has no signal for a refusal")
        plays = {
            "says": says(text),
            "cut": says(text, "cut"),
            "breaks_off": breaks_off(text),
            "late_error": breaks_off(text, "boom"),
            "refuses": says("", "refused"),
            "floods": floods,
            "endless_line": endless_line,
            "garbage": garbage,
            "hangs": hangs,
        }
        return self.peer.seat(self.provider, plays.get(scene) or fails(scene))

    def prompts(self):
        return [call.prompt for call in self.peer.received]

    def busy(self):
        return bool(self.peer.serving)


class TestHttpSeats(SeatContract):
    @pytest.fixture(params=MODELS)
    def harness(self, request, peer):
        return HttpHarness(peer, request.param)
