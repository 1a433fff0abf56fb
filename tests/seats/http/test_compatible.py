"""Servers that speak Chat Completions in their own way."""

import json

import pytest

from council.model.seat import Traits, Usage
from council.model.settings import SeatConfig
from council.seats.http.chat import ChatSeat
from council.seats.http.endpoint import Endpoint
from council.seats.prices import Pricing
from council.seats.provider import SeatContext
from tests.seats.contract import GOOD, SCHEMA, ask, failure
from tests.seats.http.peer import answers, objects, says
from tests.seats.http.wires import Counts

NAME = "openai-compatible"


def whole(content, finish="stop"):
    return answers(200, {"choices": [{"message": {"content": content}, "finish_reason": finish}]})


def test_a_server_without_schemas_is_given_the_schema_in_the_prompt(peer):
    unsupported = objects("This response_format type is unavailable now")
    assert ask(peer.seat(NAME, unsupported, unsupported, says(GOOD))).text == GOOD
    kinds = [body.get("response_format", {}).get("type") for body in peer.bodies]
    assert kinds == ["json_schema", "json_object", None]
    assert [json.dumps(SCHEMA) in call.prompt for call in peer.received] == [False, True, True]
    assert "does not take a reply schema" in peer.remarks[0]


def test_a_server_that_ignores_the_schema_is_shown_it_next_time(peer):
    seat = peer.seat(NAME, says("Looks fine to me."))
    ask(seat)
    ask(seat)
    assert [json.dumps(SCHEMA) in call.prompt for call in peer.received] == [False, True]


def test_an_output_limit_is_renamed_but_never_dropped(peer):
    objection = objects("'max_tokens' is not supported. Use 'max_completion_tokens' instead.")
    failure(peer.seat(NAME, objection, max_output_tokens=500))
    limits = [(body.get("max_tokens"), body.get("max_completion_tokens")) for body in peer.bodies]
    assert limits == [(500, None), (None, 500)]


def test_an_objection_to_something_else_is_reported_at_once(peer):
    echo = {"msg": "Field required", "loc": ["body", "user"], "input": "stream insufficient_quota"}
    error = failure(peer.seat(NAME, answers(422, {"detail": [echo]})))
    assert (error.kind, error.message) == ("error", "HTTP 422: Field required.")
    assert len(peer.received) == 1


def test_a_server_that_refuses_to_stream(peer):
    assert ask(peer.seat(NAME, objects("Streaming is not supported"), whole(GOOD))).text == GOOD
    assert peer.bodies[1]["stream"] is False
    assert "stream_options" not in peer.bodies[1]


@pytest.mark.parametrize("content", [GOOD, [{"type": "thinking"}, {"type": "text", "text": GOOD}]])
def test_an_answer_in_one_piece_with_no_counts(peer, content):
    reply = ask(peer.seat(NAME, whole(content)))
    assert (reply.text, reply.usage) == (GOOD, Usage())


@pytest.mark.parametrize("finish", ["length", None])
def test_an_answer_in_one_piece_must_still_have_finished(peer, finish):
    assert failure(peer.seat(NAME, whole(GOOD, finish))).raw == GOOD


@pytest.mark.parametrize("document", [{"choices": "x"}, {"usage": {"prompt_tokens": "many"}}])
def test_json_of_another_shape_names_the_protocol(peer, document):
    assert "protocol" in failure(peer.seat(NAME, answers(200, document))).message


def test_bytes_split_anywhere_and_a_connection_left_open(peer):
    def dribbles(handler):
        handler.head()
        wire = handler.wire
        frames = [wire.text("house", GOOD), *wire.closing("house", "", "ok", Counts(), ())]
        for byte in b"".join(map(wire.encode, frames)):
            handler.wfile.write(bytes([byte]))
        handler.server.closing.wait()

    assert ask(peer.seat(NAME, dribbles)).text == GOOD


def test_a_base_url_keeps_its_query(peer):
    ask(peer.seat(NAME, base_url=f"{peer.url}/v1/?api-version=2"))
    assert peer.received[0].path == "/v1/chat/completions?api-version=2"


def test_extra_fields_join_every_request(peer):
    config, traits = SeatConfig(provider="local"), Traits(provider="local", model="m")
    extra = {"top_k": 1, "response_format": None}
    ask(ChatSeat(config, traits, Endpoint(f"{peer.url}/v1"), Pricing(), SeatContext({}), extra))
    assert peer.bodies[0]["top_k"] == 1
    assert "response_format" not in peer.bodies[0]
    assert "authorization" not in peer.received[0].headers
