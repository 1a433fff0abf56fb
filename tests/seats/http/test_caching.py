"""Which calls ask for the prompt cache, and when they are sent."""

import asyncio
from collections import defaultdict

import pytest

from council.seats.http import caching
from tests.seats.contract import GOOD, SCHEMA, ask, request, run, until
from tests.seats.http.billing import Biller
from tests.seats.http.peer import fails, hangs, objects, says
from tests.support.scripts import Script

LONG = "A line of the diff. " * 1_000
both = pytest.mark.parametrize("provider", ["openai", "anthropic"])


def biller(delay=0):
    return Biller(defaultdict(lambda: Script(delay=delay)))


def uses(play):
    return ["read" if each.read else "write" if each.written else "plain" for each in play.bills]


@both
def test_later_stages_read_what_the_first_wrote(peer, provider):
    seat = peer.seat(provider, play := biller())
    for stage in ("opinion", "review", "synthesis"):
        ask(seat, stage=stage, evidence=LONG, schema=SCHEMA | {"title": stage})
    assert uses(play) == ["write", "read", "read"]


@both
@pytest.mark.parametrize("case", [{"reused": False}, {"stage": "synthesis"}, {"evidence": "Tiny."}])
def test_nothing_is_written_that_nothing_will_read(peer, provider, case):
    ask(peer.seat(provider, play := biller()), **{"evidence": LONG} | case)
    assert uses(play) == ["plain"]
    assert "anyOf" not in str(peer.bodies)


@both
def test_a_chair_with_its_own_effort_does_not_write_again(peer, provider):
    seat = peer.seat(provider, play := biller())
    ask(seat, evidence=LONG)
    ask(seat, evidence=LONG, stage="synthesis", effort="max")
    assert uses(play) == ["write", "plain"]


@both
def test_simultaneous_calls_write_once(peer, provider):
    seat = peer.seat(provider, play := biller(delay=0.1))
    run(seat, lambda: asyncio.gather(*(seat.ask(request(evidence=LONG), int) for _ in range(3))))
    assert uses(play) == ["write", "read", "read"]


def second_call(peer, seat):
    async def work():
        first = asyncio.create_task(seat.ask(request(evidence=LONG), int))
        await until(lambda: peer.received)
        try:
            return await seat.ask(request(evidence=LONG), int)
        finally:
            first.cancel()
            await asyncio.gather(first, return_exceptions=True)

    return run(seat, work)


def test_a_call_waits_only_until_the_first_one_begins(peer, monkeypatch):
    def begins(handler):
        handler.accept()
        handler.begin()
        hangs(handler)

    monkeypatch.setattr(caching, "_LONGEST_HOLD", 999)
    assert second_call(peer, peer.seat("anthropic", begins, says(GOOD))).text == GOOD


def test_a_hung_first_call_does_not_hold_the_rest(peer, monkeypatch):
    monkeypatch.setattr(caching, "_LONGEST_HOLD", 0.05)
    assert second_call(peer, peer.seat("anthropic", hangs, says(GOOD))).text == GOOD


def test_when_the_first_call_fails_the_next_one_writes(peer):
    seat = peer.seat("anthropic", fails("overflow"), play := biller(delay=0.1))
    calls = [seat.ask(request(evidence=LONG), int) for _ in range(3)]
    run(seat, lambda: asyncio.gather(*calls, return_exceptions=True))
    assert uses(play) == ["write", "read"]


def test_a_shared_schema_that_is_too_large_gives_way_to_the_stages_own(peer):
    ask(
        peer.seat("anthropic", objects("The compiled grammar is too large"), play := biller()),
        evidence=LONG,
    )
    assert peer.bodies[1]["output_config"]["format"]["schema"] == SCHEMA
    assert uses(play) == ["plain"]


@pytest.mark.parametrize(
    ("provider", "model", "marks"),
    [
        ("openai", "gpt-5.5", 0),
        ("openai", "gpt-5-mini", 0),
        ("openai", "gpt-5.6-sol", 1),
        ("openrouter", "openai/gpt-6.2-sol", 1),
        ("openrouter", "anthropic/claude-opus-5.6", 1),
        ("openrouter", "qwen/qwen3", 0),
    ],
)
def test_only_models_that_take_a_marker_get_one(peer, provider, model, marks):
    ask(peer.seat(provider, model=model), evidence=LONG)
    body = str(peer.bodies[0])
    assert body.count("prompt_cache_breakpoint") + body.count("cache_control") == marks
