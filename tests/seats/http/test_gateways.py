"""Servers and gateways that are busy, frame replies oddly, or need more than a key."""

import asyncio
import json
import threading
import time

import pytest

from council.model.errors import CouncilError
from council.seats.http import retries
from council.seats.provider import SeatContext
from tests.seats.contract import GOOD, SCHEMA, ask, closed, failure, request
from tests.seats.http.peer import MODELS, PROVIDERS, answers, objects, says

NAME = "openai-compatible"
BUSY = answers(429, {"error": {"message": "One at a time"}})
TOKEN = "plainwordsonly"


def chunk(finish=None, **delta):
    return json.dumps({"choices": [{"delta": delta, "finish_reason": finish}]})


def events(*frames):
    return "".join(f"data: {frame}\n\n" for frame in frames)


def sends(text, content_type="text/event-stream", delimited=False):
    def play(handler):
        length = {"Content-Length": len(text.encode())} if delimited else None
        handler.head(content_type=content_type, headers=length)
        handler.wfile.write(text.encode())

    return play


def test_seats_take_turns_at_a_server_that_serves_one_call_at_a_time(peer, monkeypatch):
    monkeypatch.setattr(retries, "_FIRST_WAIT", 1_000)  # only a turn can end the wait
    monkeypatch.setattr(retries, "_LONGEST_BACK_OFF", 1_000)
    slot = threading.Lock()

    def one_at_a_time(handler):
        if not slot.acquire(blocking=False):
            return BUSY(handler)
        while len(peer.received) < 4:
            time.sleep(0.01)
        time.sleep(0.2)
        slot.release()
        return says(GOOD)(handler)

    peer.plays, context = [one_at_a_time], SeatContext(peer.environ)
    seats = [PROVIDERS[NAME].build(peer.config(NAME, model=name), context) for name in "abcd"]

    async def ask_all():
        async with asyncio.timeout(60):
            replies = await asyncio.gather(*(s.ask(request(timeout=9_000), int) for s in seats))
        await asyncio.gather(*(seat.close() for seat in seats))
        return [reply.text for reply in replies]

    assert asyncio.run(ask_all()) == [GOOD] * 4
    assert len(peer.received) == 7


@pytest.mark.parametrize("provider", MODELS)
def test_a_busy_server_is_tried_for_as_long_as_the_timeout_allows(peer, provider):
    assert ask(peer.seat(provider, *[BUSY] * 6, says(GOOD)), timeout=60).text == GOOD
    assert "is busy (HTTP 429: One at a time)" in peer.remarks[0]
    assert "One at a time" in failure(peer.seat(provider, BUSY), timeout=0.2).message


WHOLE = {"choices": [{"message": {"content": GOOD}, "finish_reason": "stop"}]}
STREAM = events(chunk(content=GOOD), chunk("stop"))
COMPLETE = {
    "in the reasoning": sends(events(chunk(reasoning_content=GOOD), chunk("stop", content=""))),
    "after reasoning": sends(events(chunk("stop", reasoning=f"Hm.\n```json\n{GOOD}\n```"))),
    "as a tool call": sends(
        events(chunk("tool_calls", tool_calls=[{"function": {"arguments": GOOD}}]))
    ),
    "already parsed": sends(events(chunk("stop", content=json.loads(GOOD)))),
    "no finish reason": sends(events(chunk(content=GOOD), "[DONE]")),
    "only the body's end": sends(events(chunk(content=GOOD)), delimited=True),
    "an unknown finish reason": sends(events(chunk("COMPLETE", content=GOOD))),
    "events called JSON": sends(STREAM, "application/json"),
    "JSON called events": sends(json.dumps(WHOLE, indent=2)),
    "lines": sends(f"{chunk(content=GOOD)}\n{chunk('stop')}", "text/plain"),
    "an array": sends(f"[{chunk(content=GOOD)},\n{chunk('stop')}]", "application/json"),
    "no blank lines": sends(STREAM.replace("\n\n", "\r").strip()),
    "keep-alives": sends(f"\ufeffevent: ping\ndata: ping\n\n{STREAM}"),
    "an event of several lines": sends(events(*json.dumps(WHOLE, indent=1).split("\n"))),
}
INCOMPLETE = {
    "half a reply": events(chunk(content=GOOD[:-3]), "[DONE]"),
    "half an event": events(chunk(content=GOOD)) + 'data: {"choi',
    "a field short": events(chunk(content='{"stance": "approve"}'), "[DONE]"),
    "a second thought": events(chunk(content=GOOD + ' No: {"stance": "rej'), "[DONE]"),
    "a draft in the reasoning": events(chunk("stop", reasoning=f"{GOOD} But wait")),
    "reasoning at the limit": events(chunk("length", reasoning=GOOD), "[DONE]"),
    "another word for the limit": events(chunk("MAX_TOKENS", content=GOOD), "[DONE]"),
}


@pytest.mark.parametrize("how", COMPLETE)
def test_a_complete_reply_is_used_however_it_is_framed(peer, how):
    assert json.loads(ask(peer.seat(NAME, COMPLETE[how])).text) == json.loads(GOOD)
    assert len(peer.received) == 1


@pytest.mark.parametrize("how", INCOMPLETE)
def test_an_incomplete_reply_still_fails(peer, how):
    failure(peer.seat(NAME, sends(INCOMPLETE[how], delimited=True)))


@pytest.mark.parametrize("provider", MODELS)
def test_every_protocol_takes_a_whole_reply_with_an_unknown_ending(peer, provider):
    assert ask(peer.seat(provider, says(GOOD, "finished"))).text == GOOD


@pytest.mark.parametrize("provider", MODELS)
@pytest.mark.parametrize(
    ("status", "message"),
    [
        (500, "Jinja Exception: System role not supported"),
        (400, "Developer instruction is not enabled for models/gemma"),
        (400, "Unsupported value: 'messages[0].role' does not support 'system' with this model."),
    ],
)
def test_a_server_that_refuses_the_system_role_is_asked_without_it(peer, provider, status, message):
    ask(peer.seat(provider, answers(status, {"error": {"message": message}}), says(GOOD)))
    again = peer.received[1]
    assert again.prompt.startswith(f"{request().system}\n\n{request().evidence}")
    assert again.prompt.count(request().system) == 1


@pytest.mark.parametrize("provider", MODELS)
def test_headers_are_sent_and_never_quoted(peer, provider):
    headers = {"X-Team": "Bearer ${TEAM}", "AUTHORIZATION": "Basic written-out"}
    quoting = objects(f"{TOKEN} and written-out are wrong")
    error = failure(peer.seat(provider, quoting, env={"TEAM": TOKEN}, headers=headers))
    assert "[REDACTED] and [REDACTED] are wrong" in error.message
    for call in peer.received + peer.looked_up:
        assert call.headers["x-team"] == f"Bearer {TOKEN}"
        assert call.headers["authorization"] == "Basic written-out"


@pytest.mark.parametrize(("value", "cause"), [("", "TEAM is not set"), ("a\nb: c", "line break")])
def test_a_header_that_cannot_be_sent_is_refused(peer, value, cause):
    with pytest.raises(CouncilError, match=cause):
        peer.seat(NAME, env={"TEAM": value}, headers={"X-Team": "$TEAM"})


def test_anthropic_is_told_the_workspace(peer):
    ask(peer.seat("anthropic", env={"ANTHROPIC_WORKSPACE_ID": "wrkspc_1"}))
    assert peer.received[0].headers["anthropic-workspace-id"] == "wrkspc_1"
    unscoped = objects("This API key is not scoped to a workspace")
    assert "ANTHROPIC_WORKSPACE_ID" in failure(peer.seat("anthropic", unscoped)).remedy


def test_a_reply_that_broke_the_schema_is_discarded_but_counted(peer):
    broken = says(json.dumps({"stance": "x", "why": ""}), "schema_enforcement_failed")
    reply = ask(peer.seat("anthropic", broken, says(GOOD)))
    assert (reply.text, reply.usage.output_tokens) == (GOOD, 40)
    assert failure(peer.seat("anthropic", broken), timeout=60).usage.output_tokens == 60


def test_openrouter_gets_the_name_of_the_limit_that_its_hosts_list(peer):
    message = "No endpoints found that can handle the requested parameters."
    ask(peer.seat("openrouter", answers(404, {"error": {"message": message}}), says(GOOD)))
    names = [[name for name in body if name.startswith("max_")] for body in peer.bodies]
    assert names == [["max_tokens"], ["max_completion_tokens"]]


@pytest.mark.parametrize("status", [200, 400])
@pytest.mark.parametrize("raw", ["No region", json.dumps([{"error": {"message": "No region"}}])])
def test_openrouter_shows_what_the_host_said(peer, status, raw):
    error = {"message": "Provider returned error", "code": 400, "metadata": {"raw": raw}}
    message = failure(peer.seat("openrouter", answers(status, {"error": error}))).message
    assert message.endswith("Provider returned error: No region.")


def test_a_gateway_to_gemini_gets_no_enum_of_numbers(peer):
    schema = closed(**SCHEMA["properties"], score={"type": "integer", "enum": [1, 2]})
    ask(peer.seat("openrouter", model="google/gemini-4-carbon"), schema=schema)
    objection = objects("Invalid value at 'response_schema.properties[2].value.enum[0]'")
    ask(peer.seat(NAME, objection, says(GOOD)), schema=schema)
    sent = [body["response_format"]["json_schema"]["schema"]["properties"] for body in peer.bodies]
    assert ["enum" in fields["score"] for fields in sent] == [False, True, False]
    assert all("enum" in fields["stance"] for fields in sent)
