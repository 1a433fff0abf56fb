import json
import os

import pytest

from council.model.errors import CouncilError
from council.model.providers import REGISTERED
from council.model.settings import SeatConfig
from council.seats.provider import provider
from tests.seats.agents.stand_in import AGENTS


def probe(name):
    return provider(name).probe(os.environ)


@pytest.mark.parametrize("name", sorted(AGENTS.keys() - {"command"}))
def test_a_missing_agent_says_how_to_install_it(name):
    found = probe(name)
    assert (found.ready, found.installed) == (False, False)
    assert provider(name).install in found.remedy


@pytest.mark.parametrize("name", ["claude", "codex"])
def test_an_agent_with_a_status_command_is_asked(name, stand_in):
    agent = stand_in(name)
    assert (probe(name).ready, probe(name).signed_in) == (False, False)
    assert "login" in probe(name).remedy
    agent.sign_in()
    assert (probe(name).ready, probe(name).signed_in) == (True, True)
    assert not agent.calls


@pytest.mark.parametrize(
    ("name", "path", "content"),
    [
        ("gemini", ".gemini/settings.json", {"security": {"auth": {"selectedType": "vertex-ai"}}}),
        ("qwen", ".qwen/settings.json", {"security": {"auth": {"selectedType": "openai"}}}),
        ("opencode", ".local/share/opencode/auth.json", {"openai": {"type": "api"}}),
        ("copilot", ".copilot/config.json", {"loggedInUsers": [{"login": "tester"}]}),
        ("pi", ".pi/agent/auth.json", {"openai": {"type": "api_key"}}),
    ],
)
def test_any_other_is_judged_by_its_files(name, path, content, stand_in, home):
    agent, file = stand_in(name), home / path
    file.parent.mkdir(parents=True)
    for damaged in ("", "[]", "{}"):
        file.write_text(damaged)
        assert not probe(name).ready
    file.write_text(f"\ufeff// a comment\r\n{json.dumps(content)}")
    assert probe(name).ready
    assert not agent.calls


def test_a_key_is_enough(stand_in, monkeypatch):
    stand_in("gemini")
    monkeypatch.setenv("GEMINI_API_KEY", "dummy")
    found = probe("gemini")
    assert (found.ready, found.signed_in, found.key_present) == (True, False, True)


def test_agents_known_from_documentation_are_seated_only_on_request():
    documented = [name for name in AGENTS if provider(name).documented_only]
    assert documented == ["antigravity", "cursor", "goose", "amp"]
    assert all(REGISTERED[name].on_request for name in documented)


def test_models_are_listed_from_an_empty_folder(stand_in):
    agent = stand_in("pi").plays("provider  model  context\nopenai    gpt-6  272K\n")
    config = SeatConfig(provider="pi")
    assert provider("pi").list_models(config, os.environ) == ["openai/gpt-6"]
    assert agent.calls[0]["cwd"] != os.getcwd()  # noqa: PTH109
    agent.plays("No models available.")
    with pytest.raises(CouncilError, match="listed no models"):
        provider("pi").list_models(config, os.environ)
