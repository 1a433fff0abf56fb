"""What every kind of seat must do. Subclass `SeatContract`, and give it a `harness` fixture."""

import asyncio
import json
import time
from abc import ABC, abstractmethod

import pytest

from council.model.errors import SeatError
from council.model.limits import MAX_REPLY_CHARS
from council.model.seat import Request

KEY = "sk-contract-4f9d2c7b1e8a4d6c"
GOOD = json.dumps(
    {"stance": "approve", "why": "Ça marche: 日本語 \u2028\x85 🎉"}, ensure_ascii=False
)


def closed(**properties):
    shape = {"properties": properties, "required": [*properties], "additionalProperties": False}
    return {"type": "object", **shape}


SCHEMA = closed(stance={"type": "string", "enum": ["approve", "reject"]}, why={"type": "string"})


def request(**fields):
    usual = {
        "stage": "opinion",
        "system": "You sit on a panel.",
        "evidence": "The evidence: a small diff.",
        "task": "# Your task: an independent opinion",
        "schema": SCHEMA,
        "shared_schema": closed(reply={"anyOf": [SCHEMA]}),
    }
    return Request(**usual | fields)


def run(seat, work):
    """Run `work()` between the seat's set-up and its release."""

    async def session():
        try:
            await seat.prepare()
            async with asyncio.timeout(120):
                return await work()
        finally:
            await seat.close()

    return asyncio.run(session())


def ask(seat, progress=lambda characters: None, **fields):
    return run(seat, lambda: seat.ask(request(**fields), progress))


def failure(seat, **fields):
    with pytest.raises(SeatError) as caught:
        ask(seat, **fields)
    return caught.value


async def until(condition, seconds=20):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "the condition never held"
        await asyncio.sleep(0.01)


class Harness(ABC):
    """Stands a scripted peer behind a real seat. A seat that needs a key is given `KEY`."""

    @abstractmethod
    def seat(self, scene, text=""):
        """A seat whose peer plays `scene` in its own protocol; `pytest.skip` if it has no way to.

        says         answers `text`, and finishes normally
        cut          sends `text`, and reports that it reached the token limit
        breaks_off   sends `text`, then stops with no closing event
        late_error   sends `text`, then an error that holds "boom", all under a success status
        refuses      reports that the model refused
        floods       sends 10 MB of reply in small pieces
        endless_line sends one line that never ends
        garbage      sends something that is not its protocol
        bad_key      refuses the credentials, quoting `KEY` if it was given that
        spent_quota  says that the credit or the day's quota is used up
        retired      says that the model does not exist
        hangs        takes the prompt and never answers
        """

    @abstractmethod
    def prompts(self):
        """All the text that the peer was given, as one string for each call."""

    @abstractmethod
    def busy(self):
        """Whether any connection or process of a call is still alive."""


class SeatContract:
    def test_a_good_reply_comes_back_whole(self, harness):
        reply = ask(harness.seat("says", GOOD))
        assert json.loads(reply.text) == json.loads(GOOD)

    def test_the_evidence_comes_before_the_task(self, harness):
        ask(harness.seat("says", GOOD))
        (prompt,) = harness.prompts()
        assert request().system in prompt
        assert prompt.index(request().evidence) < prompt.index(request().task)

    def test_a_300_kb_prompt_arrives_whole(self, harness):
        evidence = "".join(f"line {number} of the diff, déjà vu\n" for number in range(11_000))
        ask(harness.seat("says", GOOD), evidence=evidence)
        assert evidence in harness.prompts()[0]

    def test_failure_comes_from_the_protocol_and_not_from_words(self, harness):
        why = "fatal: permission denied. Error 401, insufficient_quota, rate limit, not logged in."
        reply = ask(harness.seat("says", json.dumps({"stance": "reject", "why": why})))
        assert json.loads(reply.text)["why"] == why

    def test_it_shows_progress_or_says_that_it_cannot(self, harness):
        seen, seat = [], harness.seat("says", GOOD)
        ask(seat, seen.append)
        assert seen or seat.traits.silent

    def test_one_seat_serves_several_calls_at_once(self, harness):
        seat = harness.seat("says", GOOD)
        asked = [request(task=f"{request().task} {number}") for number in range(3)]
        replies = run(seat, lambda: asyncio.gather(*(seat.ask(each, int) for each in asked)))
        assert [json.loads(reply.text) for reply in replies] == [json.loads(GOOD)] * 3
        assert len(set(harness.prompts())) == 3

    def test_a_cut_reply_fails_even_if_it_parses(self, harness):
        error = failure(harness.seat("cut", GOOD))
        assert error.kind == "reply"
        assert len(harness.prompts()) == 1

    def test_a_reply_that_breaks_off_fails_even_if_it_parses(self, harness):
        assert failure(harness.seat("breaks_off", GOOD)).message

    def test_an_empty_reply_fails(self, harness):
        assert failure(harness.seat("says", " ")).kind == "reply"

    def test_an_error_under_a_success_status_fails(self, harness):
        assert "boom" in failure(harness.seat("late_error", GOOD)).message

    def test_a_refusal_is_not_asked_again(self, harness):
        assert failure(harness.seat("refuses")).kind == "refused"
        assert len(harness.prompts()) == 1

    @pytest.mark.parametrize("scene", ["floods", "endless_line"])
    def test_a_huge_reply_is_cut_off(self, harness, scene):
        error = failure(harness.seat(scene))
        assert error.kind == "reply"
        assert len(error.raw) <= MAX_REPLY_CHARS
        assert len(harness.prompts()) == 1
        asyncio.run(until(lambda: not harness.busy()))

    def test_another_protocol_fails_in_one_line(self, harness):
        error = failure(harness.seat("garbage"))
        assert 0 < len(str(error)) < 600
        assert "\n" not in str(error)

    @pytest.mark.parametrize(
        ("scene", "kind"), [("bad_key", "auth"), ("spent_quota", "quota"), ("retired", "model")]
    )
    def test_a_lasting_failure_has_its_own_cause_and_is_not_retried(self, harness, scene, kind):
        error = failure(harness.seat(scene))
        assert error.kind == kind
        assert error.remedy
        assert KEY not in f"{error} {error.raw}"
        assert len(harness.prompts()) == 1

    def test_cancelling_stops_its_work(self, harness):
        seat = harness.seat("hangs")

        async def cancel():
            call = asyncio.create_task(seat.ask(request(), int))
            await until(lambda: harness.prompts() and harness.busy())
            call.cancel()
            with pytest.raises(asyncio.CancelledError):
                await call
            await until(lambda: not harness.busy())

        run(seat, cancel)
