"""What is particular to each provider's requests and replies."""

import pytest

from tests.seats.contract import GOOD, KEY, SCHEMA, ask, failure
from tests.seats.http.peer import MODELS, answers, fails, objects, says
from tests.seats.http.wires import Counts, Responses

SEARCHERS = ["openai", "azure", "anthropic", "google", "openrouter"]
PAGES = ["https://example.org/a", "https://example.org/b"]


def at(body, path):
    for name in path.split("."):
        body = body[name]
    return body


@pytest.mark.parametrize(
    ("provider", "schema", "effort", "limit"),
    [
        ("openai", "text.format.schema", "reasoning.effort", "max_output_tokens"),
        ("azure", "text.format.schema", "reasoning.effort", "max_output_tokens"),
        ("anthropic", "output_config.format.schema", "output_config.effort", "max_tokens"),
        (
            "google",
            "generationConfig.responseJsonSchema",
            "generationConfig.thinkingConfig.thinkingLevel",
            "generationConfig.maxOutputTokens",
        ),
        (
            "openrouter",
            "response_format.json_schema.schema",
            "reasoning.effort",
            "max_tokens",
        ),
        ("ollama", "format", "think", "options.num_predict"),
        (
            "openai-compatible",
            "response_format.json_schema.schema",
            "reasoning_effort",
            "max_tokens",
        ),
    ],
)
def test_schema_effort_and_limit_are_native_and_a_request_overrides_the_seat(
    peer, provider, schema, effort, limit
):
    seat = peer.seat(provider, effort="low", max_output_tokens=700)
    ask(seat)
    ask(seat, effort="high", max_output_tokens=900)
    sent = [(at(body, schema), at(body, effort).lower(), at(body, limit)) for body in peer.bodies]
    assert sent == [(SCHEMA, "low", 700), (SCHEMA, "high", 900)]


@pytest.mark.parametrize(
    ("provider", "env", "path", "header", "value"),
    [
        ("openai", {}, "/v1/responses", "authorization", f"Bearer {KEY}"),
        ("openai", {"OPENAI_PROJECT_ID": "p1"}, "/v1/responses", "openai-project", "p1"),
        ("azure", {}, "/openai/v1/responses", "api-key", KEY),
        (
            "azure",
            {"AZURE_OPENAI_API_KEY": "", "AZURE_OPENAI_AD_TOKEN": "t"},
            "/openai/v1/responses",
            "authorization",
            "Bearer t",
        ),
        ("anthropic", {"ANTHROPIC_API_KEY": f" {KEY}\r\n"}, "/v1/messages", "x-api-key", KEY),
        (
            "anthropic",
            {"ANTHROPIC_API_KEY": "", "ANTHROPIC_AUTH_TOKEN": "t"},
            "/v1/messages",
            "authorization",
            "Bearer t",
        ),
        ("openrouter", {}, "/api/v1/chat/completions", "authorization", f"Bearer {KEY}"),
        ("ollama", {"OLLAMA_API_KEY": KEY}, "/api/chat", "authorization", None),
    ],
)
def test_the_key_goes_in_the_providers_own_header(peer, provider, env, path, header, value):
    ask(peer.seat(provider, env=env))
    (call,) = peer.received
    assert (call.path, call.headers.get(header)) == (path, value)


@pytest.mark.parametrize(
    ("provider", "cost"),
    [
        ("openai", 1_000 * 2 + 20_000 * 0.1 + 4_000 * 2.5 + 500 * 10),
        ("anthropic", 1_000 * 2 + 20_000 * 0.1 + 4_000 * 2.5 + 500 * 10),
        ("openrouter", 12_300),
        ("ollama", 0),
    ],
)
def test_a_call_is_priced_in_millionths_of_a_dollar(peer, provider, cost):
    counts = Counts(fresh=1_000, read=20_000, written=4_000, output=500)
    assert ask(peer.seat(provider, says(GOOD, counts=counts))).usage.cost_usd == pytest.approx(
        cost / 1e6
    )


@pytest.mark.parametrize("provider", MODELS)
def test_totals_include_cached_and_reasoning_tokens(peer, provider):
    reply = ask(peer.seat(provider, says(GOOD, counts=Counts(fresh=100, read=900, output=50))))
    assert (reply.usage.input_tokens, reply.usage.output_tokens) == (1_000, 50)
    assert reply.usage.cached_tokens == (None if provider == "ollama" else 900)
    assert reply.model == MODELS[provider]
    assert peer.remarks == []


@pytest.mark.parametrize(
    "provider", ["openai", "anthropic", "google", "azure", "openai-compatible"]
)
def test_an_unlisted_model_has_no_price_until_the_user_gives_one(peer, provider):
    assert ask(peer.seat(provider, model="house")).usage.cost_usd is None
    priced = peer.seat(provider, model="house", input_price=1, output_price=10)
    assert ask(priced).usage.cost_usd == pytest.approx(300 / 1e6)


def test_a_cut_reply_still_says_what_it_cost(peer):
    assert failure(peer.seat("anthropic", says(GOOD, "cut"))).usage.cost_usd == pytest.approx(4e-4)


@pytest.mark.parametrize("provider", SEARCHERS)
def test_research_searches_and_returns_its_sources(peer, provider):
    seat = peer.seat(provider, says(GOOD), says(GOOD, sources=PAGES * 2))
    plain, searched = ask(seat), ask(seat, research=True)
    assert seat.traits.can_research
    assert (plain.sources, searched.sources) == ([], PAGES)
    asked = [any(word in str(body) for word in ("earch", "'web'")) for body in peer.bodies]
    assert asked == [False, True]
    if provider != "openrouter":  # which reports its own charge
        assert searched.usage.cost_usd >= plain.usage.cost_usd + 0.0099


@pytest.mark.parametrize("provider", MODELS)
def test_a_prompt_too_long_is_named_as_such(peer, provider):
    error = failure(peer.seat(provider, fails("overflow")))
    assert (error.kind, len(peer.received)) == ("overflow", 1)
    assert "`window`" in error.remedy


@pytest.mark.parametrize("provider", MODELS)
def test_an_unknown_finish_reason_is_a_failure(peer, provider):
    assert "wandered_off" in failure(peer.seat(provider, says(GOOD[:-3], "wandered_off"))).message


@pytest.mark.parametrize(
    ("provider", "finish", "kind"),
    [
        ("anthropic", "model_context_window_exceeded", "overflow"),
        ("anthropic", "schema_enforcement_failed", "error"),
        ("anthropic", "pause_turn", "error"),
        ("google", "CONTINUATION", "reply"),
        ("google", "RECITATION", "refused"),
        ("openai-compatible", "abort", "error"),
    ],
)
def test_other_endings(peer, provider, finish, kind):
    assert failure(peer.seat(provider, says(GOOD, finish))).kind == kind


REFUSAL = {"type": "message", "content": [{"type": "refusal", "refusal": "I cannot."}]}


@pytest.mark.parametrize(
    ("provider", "status", "document"),
    [
        ("google", 200, {"promptFeedback": {"blockReason": "PROHIBITED_CONTENT"}}),
        ("azure", 400, {"error": {"code": "content_filter", "message": "It was filtered."}}),
        ("openrouter", 403, {"error": {"code": 403, "message": "Your input was flagged"}}),
        ("openai", 200, Responses().response("m", "completed", [REFUSAL])),
        (
            "openai-compatible",
            200,
            {"choices": [{"delta": {"refusal": "No"}, "finish_reason": "stop"}]},
        ),
    ],
)
def test_other_refusals(peer, provider, status, document):
    assert failure(peer.seat(provider, answers(status, document))).kind == "refused"


def test_code_is_kept_private_and_whole(peer):
    for provider in ("openai", "openrouter", "ollama"):
        ask(peer.seat(provider))
    openai, openrouter, ollama = peer.bodies
    assert openai["store"] is False
    assert openrouter["provider"] == {"require_parameters": True, "data_collection": "deny"}
    assert openrouter["plugins"] == [{"id": "context-compression", "enabled": False}]
    assert (ollama["truncate"], ollama["shift"], ollama["options"]["num_ctx"]) == (
        False,
        False,
        32_768,
    )


def test_a_response_called_complete_at_its_limit_was_cut(peer):
    seat = peer.seat("openai", says(GOOD, counts=Counts(output=50)), max_output_tokens=50)
    assert "token limit" in failure(seat).message


def test_an_ollama_that_truncates_anyway_is_caught(peer):
    seat = peer.seat("ollama", says(GOOD, counts=Counts(fresh=4_096)), window=4_096)
    assert failure(seat).kind == "overflow"


def test_the_default_output_limit_leaves_a_small_window_room_for_the_prompt(peer):
    ask(peer.seat("openrouter", window=16_000))
    assert peer.bodies[0]["max_tokens"] == 4_000


def test_a_model_name_cannot_change_geminis_path(peer):
    ask(peer.seat("google", model="../../files?x="))
    assert peer.received[0].path.startswith("/v1beta/models/..%2F..%2Ffiles%3Fx%3D:stream")


def test_an_answer_from_another_model_is_pointed_out_once(peer):
    def substitutes(handler):
        handler.model = "cheaper"
        says(GOOD)(handler)

    seat = peer.seat("openai", substitutes)
    assert [ask(seat).model, ask(seat).model] == ["cheaper"] * 2
    (remark,) = peer.remarks
    assert remark.startswith("gpt-6.2-sol at 127.0.0.1")
    assert remark.endswith("was answered by cheaper.")


def test_a_gateway_without_responses_is_asked_through_chat(peer):
    seat = peer.seat("openai", answers(404, {"detail": "Not Found"}), says(GOOD))
    assert [ask(seat).text, ask(seat).text] == [GOOD] * 2
    assert [call.path for call in peer.received] == ["/v1/responses", *["/v1/chat/completions"] * 2]


@pytest.mark.parametrize(
    ("provider", "objection", "field"),
    [
        ("openai", "Unsupported parameter: 'reasoning.effort'", "reasoning"),
        ("openai", "prompt_cache_options is not supported on this model", "prompt_cache_options"),
        ("anthropic", "adaptive thinking is not supported on this model", "thinking"),
        ("ollama", '"tiny" does not support thinking', "think"),
        ("openai-compatible", "Unrecognized request argument: stream_options", "stream_options"),
        ("openai-compatible", "Unknown field reasoning_effort", "reasoning_effort"),
    ],
)
def test_a_field_that_the_model_lacks_is_dropped_for_good(peer, provider, objection, field):
    seat = peer.seat(provider, objects(objection), says(GOOD))
    assert [ask(seat, effort="high").text, ask(seat, effort="high").text] == [GOOD] * 2
    first, *later = peer.bodies
    del first[field]
    assert later == [first, first]


def test_openrouter_does_without_effort_when_no_host_takes_it(peer):
    said = "No endpoints found that can handle the requested parameters."
    seat = peer.seat("openrouter", answers(404, {"error": {"message": said}}), says(GOOD))
    assert ask(seat, effort="high").text == GOOD
    assert "does not take this effort" in peer.remarks[0]
