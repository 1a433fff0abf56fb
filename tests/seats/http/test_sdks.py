"""Council's requests against the official SDKs' types, and the mocks against their clients."""

import types
from collections.abc import Iterable, Sequence
from typing import Annotated, Literal, Required, Union, get_args, get_origin

import pytest
from typing_extensions import get_type_hints, is_typeddict

from tests.seats.contract import GOOD, KEY, ask
from tests.seats.http.peer import fails, says
from tests.seats.http.wires import Counts

COUNTS = Counts(fresh=100, read=2_000, written=300, output=40)
SOURCES = ["https://example.org/a"]
CASES = [
    {},
    {"evidence": "A long diff. " * 2_000, "effort": "max", "max_output_tokens": 900},
    {"research": True, "effort": "none", "reused": False},
]


def conforms(value, kind):
    """Whether JSON fits a TypedDict, with no unknown key and no null anywhere."""
    origin, arguments = get_origin(kind), get_args(kind)
    if origin in (Required, Annotated):
        return conforms(value, arguments[0])
    if origin in (Union, types.UnionType):
        return any(conforms(value, each) for each in arguments)
    if origin is Literal:
        return value in arguments
    if origin in (list, Iterable, Sequence):
        return isinstance(value, list) and all(conforms(item, arguments[0]) for item in value)
    if is_typeddict(kind):
        fields = get_type_hints(kind, include_extras=True)
        needed = {name for name, each in fields.items() if get_origin(each) is Required}
        named = isinstance(value, dict) and needed <= value.keys() <= fields.keys()
        return named and all(conforms(item, fields[name]) for name, item in value.items())
    return value is not None and isinstance(value, origin or kind)


def sdk_type(provider):
    from anthropic.types.message_create_params import MessageCreateParamsStreaming
    from openai.types.chat.completion_create_params import CompletionCreateParamsStreaming
    from openai.types.responses.response_create_params import ResponseCreateParamsStreaming

    return {
        "anthropic": MessageCreateParamsStreaming,
        "openai-compatible": CompletionCreateParamsStreaming,
    }.get(provider, ResponseCreateParamsStreaming)


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("provider", ["openai", "azure", "anthropic", "openai-compatible"])
def test_a_request_fits_the_sdk_type(peer, provider, case):
    ask(peer.seat(provider), **case)
    (body,), kind = peer.bodies, sdk_type(provider)
    assert conforms(body, kind)
    assert not body.keys() & {"temperature", "top_p", "n", "stop", "seed"}
    for wrong in ({"streem": True}, {"tools": [{"type": "searching"}]}, {"metadata": None}):
        assert not conforms(body | wrong, kind)


@pytest.mark.filterwarnings("error")  # the SDK only warns of an unknown enum value
@pytest.mark.parametrize("case", CASES)
def test_a_gemini_request_fits_the_sdk_types(peer, case):
    from google.genai import types as gemini

    ask(peer.seat("google"), **case)
    (body,) = peer.bodies
    gemini.GenerationConfig.model_validate(body.pop("generationConfig"))
    for content in [body.pop("systemInstruction"), *body.pop("contents")]:
        gemini.Content.model_validate(content)
    for tool in body.pop("tools", []):
        assert gemini.Tool.model_validate(tool).google_search
    assert body == {}


def test_openais_client_reads_the_mock(peer):
    import openai

    peer.plays = [*[says(GOOD, counts=COUNTS, sources=SOURCES)] * 2, fails("spent_quota")]
    strict = {"_strict_response_validation": True, "max_retries": 0}
    with openai.OpenAI(base_url=f"{peer.url}/v1", api_key=KEY, **strict) as client:
        with client.responses.stream(model="gpt-6.2-sol", input="Hello") as stream:
            response = stream.get_final_response()
        assert response.output_text == GOOD
        assert response.usage.input_tokens_details.cached_tokens == 2_000
        assert response.output[1].action.sources[0].url == SOURCES[0]
        chunks = list(client.chat.completions.create(model="m", messages=[], stream=True))
        assert "".join(c.delta.content or "" for each in chunks for c in each.choices) == GOOD
        assert chunks[-1].usage.prompt_tokens == 2_400
        with pytest.raises(openai.RateLimitError, match="current quota"):
            client.responses.create(model="gpt-6.2-sol", input="Hello")


def test_anthropics_client_reads_the_mock(peer):
    import anthropic

    ask(peer.seat("anthropic", says(GOOD, counts=COUNTS, sources=SOURCES)))
    strict = {"_strict_response_validation": True}
    with (
        anthropic.Anthropic(base_url=peer.url, api_key=KEY, **strict) as client,
        client.messages.stream(model="claude-sonnet-5-6", max_tokens=9, messages=[]) as stream,
    ):
        message = stream.get_final_message()
    assert (message.content[-1].text, message.stop_reason) == (GOOD, "end_turn")
    assert (message.usage.cache_read_input_tokens, message.usage.output_tokens) == (2_000, 40)
    assert message.content[1].content[0].url == SOURCES[0]
    ours, theirs = peer.received
    assert ours.path == theirs.path
    assert ours.headers["anthropic-version"] == theirs.headers["anthropic-version"]


def test_googles_client_reads_the_mock(peer):
    from google import genai

    ask(peer.seat("google", says('{"a": "é"}', counts=COUNTS, sources=SOURCES)))
    options = {"base_url": peer.url, "api_version": "v1beta"}
    with genai.Client(api_key=KEY, http_options=options) as client:
        chunks = list(client.models.generate_content_stream(model="gemini-4-neon", contents="Hi"))
    assert "".join(chunk.text or "" for chunk in chunks) == '{"a": "é"}'
    assert chunks[-1].usage_metadata.cached_content_token_count == 2_000
    assert chunks[-1].candidates[0].grounding_metadata.grounding_chunks[0].web.uri == SOURCES[0]
    ours, theirs = peer.received
    assert ours.path == theirs.path
    assert ours.headers["x-goog-api-key"] == theirs.headers["x-goog-api-key"]
