import os
import sys
import time
from dataclasses import replace

import pytest

from council.app.panel.seating import seat_panel
from council.app.requests import PanelRequest
from council.model.errors import NoSeats
from council.model.seat import Absence, Seat, Traits
from council.model.settings import Settings
from council.seats import discovery, quarantine
from council.seats.agents.vendors import claude
from council.seats.discovery import discover
from council.seats.provider import Availability, SeatContext

KEYS = {"OPENAI_API_KEY": "one", "ANTHROPIC_API_KEY": "two", "GEMINI_API_KEY": "three"}
SIGNED_IN = Availability(True, "signed in", signed_in=True)
READY = Availability(True, "ready")


def chosen(found, size=None, resting=(), emit=lambda event: None):
    return list(discover(SeatContext({}, emit), size, resting, found))


@pytest.mark.parametrize(
    ("signed_in", "ready", "expected"),
    [
        ("claude codex gemini qwen", "openai", "claude codex gemini"),
        ("codex", "openai anthropic google", "codex anthropic google"),
        ("opencode claude", "anthropic openai", "claude openai opencode"),
        ("", "claude anthropic", "anthropic"),
        ("claude", "ollama local", "claude"),
        ("", "ollama local", "ollama"),
        ("goose aider", "azure local", "local"),
    ],
)
def test_the_strongest_seat_of_each_family_and_no_padding(signed_in, ready, expected):
    found = dict.fromkeys(signed_in.split(), SIGNED_IN) | dict.fromkeys(ready.split(), READY)
    assert chosen(found) == expected.split()


def test_one_openrouter_key_fills_the_missing_families():
    first, *routed = chosen({"claude": SIGNED_IN, "openrouter": READY})
    assert first == "claude"
    assert [spec.partition("/")[0] for spec in routed] == ["openrouter:openai", "openrouter:google"]


def test_no_seat_lists_the_ways_to_get_one():
    with pytest.raises(NoSeats) as caught:
        chosen({})
    for way in ("seats install", "OPENAI_API_KEY", "ollama pull", "seats add", "[local]"):
        assert way in str(caught.value)


def test_a_resting_seat_gives_way_but_never_to_a_weak_one():
    said = []
    found = {"claude": SIGNED_IN, "anthropic": READY, "local": READY}
    assert chosen(found, resting={"claude"}, emit=said.append) == ["anthropic"]
    assert chosen(found, resting={"claude", "anthropic"}, emit=said.append) == ["claude"]
    assert "claude failed its last three runs, so it rests" in said[0].text
    assert "sits anyway" in said[1].text


def test_agents_are_probed_at_the_same_time(program, tmp_path):
    """Each stand-in is signed in only if it sees the other running."""
    for name, other in [("claude", "codex"), ("codex", "claude")]:
        log = str(tmp_path / "programs" / f"{other}.log")
        program(name, f"import time\nwhile not os.path.exists({log!r}): time.sleep(0.01)")
    assert list(discover(SeatContext(os.environ), None)) == ["claude", "codex"]


def test_a_probe_that_fails_hides_no_other(monkeypatch, program):
    program("claude", "")

    def check_login(environ):
        raise PermissionError(13, "Permission denied")

    broken = replace(
        claude.PROVIDER, program=sys.executable, status_command="", check_login=check_login
    )
    monkeypatch.setattr(claude, "PROVIDER", broken)
    assert "Permission denied" in discovery.probe_all(["claude"], os.environ)["claude"].detail
    assert list(discover(SeatContext({**os.environ, "OPENAI_API_KEY": "one"}), None)) == ["openai"]


class Agent(Seat):
    def __init__(self, name):
        self.traits = Traits(provider=name)

    async def ask(self, request, progress):
        raise AssertionError("seating makes no call")


def test_the_invoking_agent_chairs_only_when_seated_and_no_chair_is_named():
    claude, codex = Agent("claude"), Agent("codex")

    def chair(variable, **request):
        venue = SeatContext({**os.environ, variable: "1"})
        member = seat_panel(Settings(), PanelRequest([claude, codex], **request), venue).chair
        return member and member.name

    assert chair("CODEX_THREAD_ID") == "codex"
    assert chair("CODEX_THREAD_ID", chair=claude) == "claude"
    assert chair("GEMINI_CLI") is None


def test_three_failures_in_a_row_rest_a_found_seat_for_a_day(monkeypatch):
    environ = {**os.environ, **KEYS}

    def run(kind=None, seats=()):
        seating = seat_panel(Settings(), PanelRequest(seats), SeatContext(environ))
        failure = Absence(seat="openai", stage="opinion", kind=kind or "error", reason="")
        quarantine.note_run(environ, seating.specs, seating.discovered, [failure] if kind else [])
        return "openai" in [member.name for member in seating.members]

    assert all(run(kind) for kind in ("auth", "auth", None, "auth", "overflow", "auth"))
    assert run("auth", seats=["openai", "google"])
    assert run("timeout")
    assert not run()
    assert run("auth", seats=["openai", "google"])
    tomorrow = time.time() + 24 * 60 * 60
    monkeypatch.setattr(time, "time", lambda: tomorrow)
    assert run("auth")
    assert not run()
