"""Retries, and where a key may and may not go."""

import time
from email.utils import formatdate

import pytest

from council import network
from council.model.errors import CouncilError
from tests.seats.contract import GOOD, KEY, ask, failure
from tests.seats.http.peer import MODELS, Peer, answers, says
from tests.seats.http.wires import Gemini

BUSY = {"error": {"message": "Slow down", "code": "rate_limit_exceeded"}}


@pytest.mark.parametrize("status", [408, 409, 429, 500, 503, 529])
def test_a_passing_failure_is_tried_three_times(peer, status):
    busy = answers(status, BUSY)
    assert ask(peer.seat("openai", busy, busy, says(GOOD))).text == GOOD
    assert failure(peer.seat("openai", busy)).message == f"HTTP {status}: Slow down."
    assert len(peer.received) == 6


@pytest.mark.parametrize(
    ("provider", "busy"),
    [
        ("anthropic", answers(429, BUSY, retry_after="0.2")),
        ("azure", answers(429, BUSY, retry_after_ms="200", retry_after="50")),
        ("google", answers(*Gemini().quota("PerMinute", "0.2s"))),
    ],
)
def test_the_wait_that_a_server_asks_for_is_kept(peer, provider, busy):
    assert ask(peer.seat(provider, busy, says(GOOD))).text == GOOD
    first, second = peer.received
    assert second.at - first.at >= 0.2


@pytest.mark.parametrize("wait", [lambda: "3600", lambda: formatdate(time.time() + 3_600)])
def test_a_long_wait_is_reported_rather_than_sat_out(peer, wait):
    error = failure(peer.seat("openai", answers(429, BUSY, retry_after=wait())))
    assert error.remedy.startswith("Try again in 3,")
    assert len(peer.received) == 1


@pytest.mark.parametrize("wait", ["soon", "-1", "nan", "1e999", "Sun, 99 Jan 99999 00:00:00 GMT"])
def test_a_wait_that_makes_no_sense_is_ignored(peer, wait):
    assert ask(peer.seat("openai", answers(429, BUSY, retry_after=wait), says(GOOD))).text == GOOD


def test_a_server_can_forbid_a_retry(peer):
    failure(peer.seat("openai", answers(500, BUSY, x_should_retry="false")))
    assert len(peer.received) == 1


def test_an_overload_in_mid_stream_starts_the_reply_afresh(peer):
    def overloaded(handler):
        handler.accept()
        handler.begin("half a reply")
        handler.send({"type": "error", "error": {"type": "overloaded_error", "message": "Busy"}})

    assert ask(peer.seat("anthropic", overloaded, says(GOOD))).text == GOOD


def test_a_finished_reply_is_not_bought_again_for_its_token_counts(peer):
    def drops_the_connection(handler):
        handler.head(headers={"Content-Length": "99999"})
        handler.send({"choices": [{"delta": {"content": GOOD}, "finish_reason": "stop"}]})

    reply = ask(peer.seat("openai-compatible", drops_the_connection))
    assert (reply.text, reply.usage.input_tokens, len(peer.received)) == (GOOD, None, 1)


def test_a_stopped_server_is_named_without_its_password(peer):
    with Peer() as stopped:
        host = stopped.url.removeprefix("http://")
    error = failure(peer.seat("openai-compatible", base_url=f"http://me:hunter22@{host}/v1"))
    assert (error.kind, error.remedy) == ("unreachable", "Start the server.")
    assert error.message.startswith(f"{host} could not be reached")
    assert "hunter22" not in str(error)


@pytest.mark.parametrize("provider", MODELS)
def test_a_redirect_is_not_followed(peer, provider):
    with Peer() as elsewhere:
        moved = answers(307, {}, location=f"{elsewhere.url}/v1/responses")
        assert "redirect" in failure(peer.seat(provider, moved)).message
        assert elsewhere.received + elsewhere.looked_up == []


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
def test_a_proxy_does_not_capture_a_loopback_call(peer, monkeypatch, host):
    with Peer() as proxy:
        for name in ("HTTP_PROXY", "ALL_PROXY"):
            monkeypatch.setenv(name, proxy.url)
        assert ask(peer.seat("ollama", base_url=f"http://{host}:{peer.server_port}")).text == GOOD
        assert proxy.received + proxy.looked_up == []


def test_other_calls_go_through_the_proxy(peer, monkeypatch):
    monkeypatch.setattr(network, "is_loopback", lambda host: False)
    with Peer() as proxy:
        monkeypatch.setenv("HTTP_PROXY", proxy.url)
        ask(peer.seat("openai-compatible"))
        assert proxy.received[0].path == f"{peer.url}/v1/chat/completions"


@pytest.mark.parametrize(
    "play",
    [
        answers(400, {"error": {"message": f"{'x' * 285} {KEY}"}}),  # where the message is cut
        answers(401, {"error": {"message": f"Incorrect key: {KEY[:14]}*********{KEY[-4:]}"}}),
        answers(200, {"error": f"Bad header: Bearer {KEY}"}),
        answers(200, [KEY]),
        answers(200, {"choices": KEY}),
    ],
)
def test_a_key_that_the_server_quotes_is_removed(peer, play):
    error = failure(peer.seat("openai-compatible", play))
    assert KEY[:12] not in f"{error} {error.raw}"


@pytest.mark.parametrize("key", [f"{KEY}\nmore", f"{KEY}é", f"\u200b{KEY}", f"Bearer {KEY}"])
def test_a_malformed_key_is_refused_and_not_shown(peer, key):
    with pytest.raises(CouncilError, match="OPENAI_API_KEY holds") as caught:
        peer.seat("openai", env={"OPENAI_API_KEY": key})
    assert KEY not in str(caught.value)


def test_a_key_pasted_in_place_of_its_variable_is_not_shown(peer):
    with pytest.raises(CouncilError, match="not the key itself") as caught:
        peer.seat("openai-compatible", api_key_env=KEY)
    assert KEY not in str(caught.value)
