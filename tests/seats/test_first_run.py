"""What a first run meets: a login that is refused, a gateway's headers, and other clouds."""

import json
import os
import subprocess
import sys
from types import SimpleNamespace

import pytest

from council.app.pull_request.push import missing_key
from council.config.load import load
from council.model.errors import CouncilError
from council.model.settings import Settings
from council.seats.discovery import discover
from council.seats.provider import SeatContext
from tests.seats.http.peer import Peer, fails
from tests.setup.conftest import program  # noqa: F401
from tests.support.project import COUNCIL

REFUSED = (
    "Error authenticating: IneligibleTierError: This client is no longer supported for Gemini Code "
    "Assist for individuals.\n" + "  error: 'a long dump',\n" * 20
)


@pytest.fixture
def gemini(program, home):  # noqa: F811
    """Gemini CLI, signed in with a Google account that it no longer serves."""
    (home / ".gemini").mkdir()
    (home / ".gemini/oauth_creds.json").write_text("{}")
    program("gemini", f"sys.stdin.read(); sys.exit({REFUSED!r})")


@pytest.fixture
def router(seat, home):
    """The variables of an OpenRouter key whose three default models answer."""
    models = ("anthropic/claude-opus-5.6", "openai/gpt-6.3-astra", "google/gemini-4-carbon")
    server = seat()
    server.scripts = dict(zip(models, server.scripts.values(), strict=True))
    (home / "council.toml").write_text("")
    url = f"http://127.0.0.1:{server.server_port}/v1"
    return {"OPENROUTER_API_KEY": "router-key", "OPENROUTER_BASE_URL": url}


def test_a_key_outranks_a_personal_google_login(gemini):
    keyed = {**os.environ, "GEMINI_API_KEY": "key"}
    assert list(discover(SeatContext(keyed), 3)) == ["google"]
    assert list(discover(SeatContext(keyed | {"GOOGLE_CLOUD_PROJECT": "shop"}), 3)) == ["gemini"]
    assert list(discover(SeatContext(os.environ), 3)) == ["gemini"]


def test_a_found_seat_that_cannot_authenticate_gives_way(branch, gemini, router):
    with Peer() as google:
        google.plays = [fails("bad_key")]
        env = router | {"GEMINI_API_KEY": "old-key", "GOOGLE_GEMINI_BASE_URL": google.url}
        result = branch.council("decide", "--json", env=env | {"GOOGLE_CLOUD_PROJECT": "shop"})
    notices = " ".join(result.err.split())
    assert "gemini failed to authenticate, so google takes its place" in notices
    assert "google failed to authenticate, so openrouter:google/gemini-4-carbon takes" in notices
    meta = json.loads(branch.read(f"{result.json['path']}/meta.json"))
    assert [seat["provider"] for seat in meta["panel"]] == ["openrouter"] * 3


def test_neither_a_named_seat_nor_the_cap_gives_way(branch, gemini):
    with Peer() as google:
        env = {"GEMINI_API_KEY": "key", "GOOGLE_GEMINI_BASE_URL": google.url}
        env["GOOGLE_CLOUD_PROJECT"] = "shop"
        named = branch.council("decide", "--seat", "gemini", env=env, code=3)
        capped = branch.council("decide", env=env | {"COUNCIL_MAX_COST": "0.001"}, code=3)
        assert google.received == []
    assert "seat `google`" in " ".join(named.err.split())
    assert "google cannot take the place of gemini" in " ".join(capped.err.split())


def test_headers_reach_neither_the_prompt_nor_the_screen(branch, seat):
    server = seat()
    branch.council("config", "set", "seats.ash.headers.X-Team", "Bearer plainwordsonly")
    branch.council("config", "set", "seats.ash.headers.X-Site", "$SITE")
    branch.commit("Add a note", {"shop/note.py": "# plainwordsonly and otherplainwords\n"})
    shown = branch.council("config", "list").out
    shown += branch.council("config", "get", "seats.ash.headers.X-Team").out
    branch.decide(env={"SITE": "otherplainwords"})
    sent = str(server.received[0].__dict__ | {"headers": None})
    assert "X-Team" in shown
    assert "[REDACTED] and [REDACTED]" in sent
    assert "plainwords" not in shown + sent + branch.git("log", "-p", "--", ".council")


def test_headers_are_for_the_users_own_http_seats():
    table = b'[seats.a]\nprovider = "%b"\nheaders = { X-Team = "x" }'
    with pytest.raises(CouncilError, match=r"`seats\.a\.headers` is refused"):
        load({}, table % b"openai", user_toml=b"")
    with pytest.raises(CouncilError, match="HTTP seats only"):
        load({}, user_toml=table % b"claude")


@pytest.mark.parametrize(
    ("switch", "secret"),
    [
        ("FOUNDRY", "AZURE_CLIENT_SECRET"),
        ("MANTLE", "AWS_SECRET_ACCESS_KEY"),
        ("ANTHROPIC_AWS", "AWS_SESSION_TOKEN"),
    ],
)
def test_claude_code_keeps_the_credentials_of_its_cloud(branch, program, home, switch, secret):  # noqa: F811
    seen = home / "seen"
    program("claude", f"sys.stdin.read(); open({str(seen)!r}, 'w').write(' '.join(os.environ))")
    env = {f"CLAUDE_CODE_USE_{switch}": "1", secret: "x", "OTHER_SECRET": "x"}
    branch.council("decide", "--seat", "claude", "--size", "2", env=env, code=3)
    assert {secret, "OTHER_SECRET"} & set(seen.read_text().split()) == {secret}


def test_a_local_ollama_needs_no_key_on_a_runner():
    def missing(spec):
        return missing_key(SimpleNamespace(settings=Settings(panel=[spec]), environ={}), "")

    assert missing("ollama:qwen3") is None
    assert "openai" in missing("openai")


@pytest.mark.parametrize(("key", "loaded"), [("", ""), ("key", "httpx")])
def test_finding_seats_loads_only_what_it_needs(gemini, key, loaded):
    code = (
        "import os, sys; from council.seats import discovery, provider\n"
        "discovery.discover(provider.SeatContext(os.environ), 3)\n"
        "print(*{'httpx', 'filelock'} & set(sys.modules))"
    )
    env = {**os.environ, "OPENAI_API_KEY": key}
    assert subprocess.check_output([sys.executable, "-c", code], env=env).decode().strip() == loaded


def test_a_panel_of_http_seats_loads_no_agent():
    code = (
        "import os, sys, council.seats.agents.scratch\n"
        "from council.seats import discovery, provider\n"
        "print(*discovery.discover(provider.SeatContext(os.environ), 3))\n"
        "print(*{'psutil', 'council.seats.agents.adapter'} & set(sys.modules))"
    )
    env = {**os.environ, "OPENAI_API_KEY": "key"}
    assert subprocess.check_output([sys.executable, "-c", code], env=env).split() == [b"openai"]


def test_piped_output_is_utf_8_under_a_legacy_code_page(branch):
    branch.council("record", "Use 日本語 é")
    env = {**os.environ, "PYTHONIOENCODING": "cp1252"}
    listed = subprocess.check_output([*COUNCIL, "list"], cwd=branch.root, env=env)
    assert "Use 日本語 é" in listed.decode()
