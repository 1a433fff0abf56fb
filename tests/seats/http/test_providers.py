"""Finding, building and listing HTTP seats."""

import subprocess
import sys

import pytest

from council.model.errors import CouncilError
from council.model.seat import Usage
from council.model.settings import SeatConfig
from council.seats.http.ollama import host_url
from council.seats.provider import SeatContext
from tests.seats.contract import KEY, ask
from tests.seats.http.peer import PROVIDERS, Peer

KEYED = ["openai", "anthropic", "google", "openrouter"]


def installed(name, size, family="llama", **more):
    return {"name": name, "details": {"parameter_size": size, "family": family}, **more}


def test_a_provider_is_loaded_only_when_it_is_asked_for():
    code = (
        "import sys, council.config.load, council.seats.provider as seats\n"
        "assert not {'council.seats.agents', 'httpx2', 'genai_prices'} & set(sys.modules)\n"
        "seats.provider('claude'); print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "council.seats.agents.vendors.claude" in loaded
    assert "httpx" not in loaded


@pytest.mark.parametrize("name", KEYED)
def test_a_key_is_all_it_takes(name):
    provider = PROVIDERS[name]
    missing = provider.probe({provider.key_variables[0]: " "})
    assert (missing.ready, missing.key_present) == (False, False)
    assert provider.key_variables[0] in missing.remedy
    for variable in provider.key_variables:
        assert provider.probe({variable: KEY}).ready
        assert not provider.probe({variable: f"{KEY}\nx"}).ready
        seat = provider.build(SeatConfig(provider=name), SeatContext({variable: KEY}))
        assert seat.traits.model == provider.default_model
        assert seat.traits.recipient.lower().startswith(name)
        assert seat.price(Usage(input_tokens=1_000, output_tokens=1_000)) > 0


def test_another_address_is_named_as_the_recipient(peer):
    assert peer.seat("openai").traits.recipient == peer.url.removeprefix("http://")


@pytest.mark.parametrize(
    ("provider", "settings", "said"),
    [
        ("openai-compatible", {"base_url": None}, "needs a `base_url`"),
        ("openai-compatible", {"model": None}, "needs a `model`"),
        ("openai-compatible", {"base_url": "localhost:8000/v1"}, "not an http"),
        ("openai-compatible", {"base_url": "http://[::1/v1"}, "not an http"),
        ("openai-compatible", {"base_url": "http://localhost:port/v1"}, "not an http"),
        ("openai-compatible", {"api_key_env": "UNSET"}, "UNSET is not set"),
        ("openai-compatible", {"input_price": 1}, "go together"),
        ("azure", {"model": None}, "deployment"),
    ],
)
def test_bad_settings_are_refused_before_any_call(peer, provider, settings, said):
    with pytest.raises(CouncilError, match=said):
        peer.seat(provider, **settings)


def test_azure_needs_its_endpoint_too():
    found = PROVIDERS["azure"].probe({"AZURE_OPENAI_API_KEY": KEY})
    assert (found.ready, found.key_present) == (False, True)
    assert found.detail == "AZURE_OPENAI_ENDPOINT is not set"


@pytest.mark.parametrize("tail", ["/", "/openai/v1/", "/openai/deployments/d/x?api-version=1"])
def test_any_address_from_the_azure_portal_works(peer, tail):
    ask(peer.seat("azure", base_url=peer.url + tail))
    assert peer.received[0].path == "/openai/v1/responses"


@pytest.mark.parametrize(
    ("host", "url"),
    [
        ("0.0.0.0", "http://127.0.0.1:11434"),
        (":8080", "http://127.0.0.1:8080"),
        ("box", "http://box:11434"),
        ("::1", "http://[::1]:11434"),
        ("[::]:9", "http://127.0.0.1:9"),
        ("box/ollama", "http://box:11434/ollama"),
        ("https://box", "https://box"),
        ("http://localhost:11434/v1", "http://localhost:11434"),
    ],
)
def test_ollama_host_in_its_many_forms(host, url):
    assert host_url(host) == url


def test_ollama_seats_its_largest_chat_model_that_runs_here(peer):
    models = [
        installed("small", "999M"),
        installed("large", "14.8B"),
        installed("nomic-embed-text", "70B"),
        installed("bge", "70B", "bert"),
        installed("huge:cloud", "1T"),
        installed("alias", "1T", remote_host="https://ollama.com:443"),
    ]
    facts = {"general.architecture": "llama", "llama.context_length": 8_192}
    peer.pages = {"/api/tags": {"models": models}, "/api/show": {"model_info": facts}}
    assert PROVIDERS["ollama"].probe(peer.environ).model == "large"
    traits = peer.seat("ollama", model=None).traits
    assert (traits.model, traits.window, traits.metered) == ("large", 8_192, False)
    assert traits.recipient == "Ollama on this machine"


def test_a_named_cloud_model_says_where_the_code_goes(peer):
    seat = peer.seat("ollama", model="huge:cloud")
    assert ask(seat).usage.cost_usd is None
    assert (seat.traits.recipient, seat.traits.metered) == ("Ollama Cloud", True)
    assert "JSON Schema" in peer.received[0].prompt


@pytest.mark.parametrize(
    ("tags", "said"), [({"models": []}, "no chat model"), ({"models": 3}, "list of models")]
)
def test_an_ollama_with_nothing_to_seat(peer, tags, said):
    peer.pages = {"/api/tags": tags}
    found = PROVIDERS["ollama"].probe(peer.environ)
    assert not found.ready
    assert said in found.detail


def test_an_ollama_that_is_not_running():
    with Peer() as stopped:
        environ = stopped.environ
    found = PROVIDERS["ollama"].probe(environ)
    assert not found.ready
    assert "ollama serve" in found.remedy


def gemini(name, method="generateContent"):
    return {"name": f"models/{name}", "supportedGenerationMethods": [method]}


@pytest.mark.parametrize(
    ("provider", "pages"),
    [
        ("openai", {"/v1/models": {"data": [{"id": "a"}, {"id": "text-embedding-3"}]}}),
        ("openai-compatible", {"/v1/models": {"data": [{"id": "a"}]}}),
        ("anthropic", {"/v1/models": {"data": [{"id": "a"}, {"id": "b", "lifecycle": "retired"}]}}),
        (
            "openrouter",
            {"/api/v1/models": {"data": [{"id": "a"}, {"id": "b", "supported_parameters": ["x"]}]}},
        ),
        ("ollama", {"/api/tags": {"models": [installed("a", "1B"), installed("embed", "1B")]}}),
        (
            "google",
            {
                "/v1beta/models": {"models": [gemini("e", "embedContent")], "nextPageToken": "2"},
                "/v1beta/models?pageSize=1000&pageToken=2": {"models": [gemini("a")]},
            },
        ),
    ],
)
def test_only_models_that_can_be_seated_are_listed(peer, provider, pages):
    peer.pages = pages
    assert PROVIDERS[provider].list_models(peer.config(provider), peer.environ) == ["a"]
    assert provider == "ollama" or KEY in str(peer.looked_up[0].headers)
