"""Three protocols against llama.cpp's real server."""

import asyncio
import json

import pytest

from council.model.errors import SeatError
from council.model.settings import SeatConfig
from council.seats.local.child import spawn
from council.seats.provider import SeatContext
from tests.conftest import REAL_ENVIRON
from tests.seats.contract import KEY, request
from tests.seats.http.peer import PROVIDERS
from tests.vendors.small_model import STANCE, small_model

pytestmark = pytest.mark.vendors


@pytest.fixture(scope="module")
def ask():
    """Asks a new seat on the one server, and gives its reply or its failure."""
    orders = {"path": str(small_model()), "window": 1_024, "key": KEY}
    job = spawn("council.seats.local.serve_job", orders, REAL_ENVIRON)

    async def start():
        return (await anext(await job.__aenter__()))["address"]

    async def call(provider, key=KEY, **fields):
        where = {"base_url": f"{address}/v1", "api_key_env": "KEY", "model": "tiny"}
        seat = PROVIDERS[provider].build(
            SeatConfig(provider=provider, **where), SeatContext({"KEY": key})
        )
        try:
            return await seat.ask(request(**fields), int)
        except SeatError as error:
            return error
        finally:
            await seat.close()

    with asyncio.Runner() as runner:
        address = runner.run(start())
        yield lambda provider, **fields: runner.run(call(provider, **fields))
        runner.run(job.__aexit__(None, None, None))


def test_chat_completions_enforces_the_schema_and_reuses_the_prefix(ask):
    first, second = (ask("openai-compatible", schema=STANCE, task=task) for task in ("A?", "B?"))
    assert json.loads(first.text)["stance"] in ("approve", "reject")
    assert second.usage.cached_tokens > 10


@pytest.mark.parametrize("provider", ["openai", "anthropic"])
def test_the_other_streams_are_read(ask, provider):
    asked = {"system": "Be brief.", "evidence": "", "task": "What is the capital of France?"}
    reply = ask(provider, **asked, max_output_tokens=200)
    assert "Paris" in reply.text
    assert reply.usage.input_tokens > 10


@pytest.mark.parametrize("provider", ["openai-compatible", "openai", "anthropic"])
def test_real_failures_are_told_apart(ask, provider):
    assert ask(provider, key="a-wrong-key").kind == "auth"
    assert ask(provider, evidence="word salad " * 3_000).kind == "overflow"
    assert ask(provider, max_output_tokens=3).kind == "reply"
