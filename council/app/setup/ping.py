"""`council doctor --ping`: one tiny call to each seat, with nothing of the repository in it."""

import asyncio
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from council.app.setup.context import SetupContext
from council.app.setup.doctor import Ping, Report, SeatCheck
from council.model.errors import CouncilError
from council.model.events import Emit, Remark
from council.model.seat import JsonSchema, Request
from council.seats.provider import INSIDE_A_SEAT, SeatContext, provider
from council.seats.quarantine import update_streaks

_LONGEST_WAIT = 120


def _object(name: str, value: JsonSchema) -> JsonSchema:
    closed = {"required": [name], "additionalProperties": False}
    return {"type": "object", "properties": {name: value}, **closed}


_SCHEMA = _object("answer", {"type": "string", "enum": ["ready"]})
_REQUEST = Request(
    stage="opinion",
    system="Answer with one JSON object and nothing else.",
    evidence="This is a check of the connection.",
    task='Reply with {"answer": "ready"}.',
    schema=_SCHEMA,
    shared_schema=_object("reply", _SCHEMA),
    reused=False,
)


async def ping(setup: SetupContext, report: Report, emit: Emit, named: bool) -> Report:
    """Calls the `named` seats, or else every one that `decide` might seat."""
    if setup.environ.get(INSIDE_A_SEAT):
        raise CouncilError("A seat cannot call other seats.", "Give your own opinion.")
    finding = not setup.settings.named_panel

    def in_use(check: SeatCheck) -> bool:
        findable = finding and not check.on_request and check.kind != "local"
        return findable or check.configured or check.on_panel or check.resting

    called = [check for check in report.seats if check.ready and (named or in_use(check))]
    specs = ", ".join(check.spec for check in called)
    emit(Remark(f"Calling {specs}." if called else "No seat is ready to be called."))
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as empty:
        # A check is no reason to download a model.
        seat_context = SeatContext(
            setup.environ,
            emit,
            confirm=lambda question: False,
            snapshot=lambda: Path(empty),
            key_variables=setup.settings.key_variables,
        )
        pings = await asyncio.gather(*(_ping(setup, check, seat_context) for check in called))
    results = {
        check: replace(check, ping=result, resting=check.resting and not result.ok)
        for check, result in zip(called, pings, strict=True)
    }
    passed = [check.spec for check, result in zip(called, pings, strict=True) if result.ok]
    update_streaks(setup.environ, passed, failed=())
    return replace(report, seats=[results.get(check, check) for check in report.seats])


async def _ping(setup: SetupContext, check: SeatCheck, seat_context: SeatContext) -> Ping:
    config = setup.settings.seat_config(check.spec)
    limit = config.timeout or min(setup.settings.timeout, _LONGEST_WAIT)
    started, detail, remedy = time.monotonic(), "", ""
    try:
        seat = provider(config.provider).build(config, seat_context)
        try:
            await seat.prepare()
            await asyncio.wait_for(seat.ask(_REQUEST, lambda size: None), limit)
        finally:
            await seat.close()
    except TimeoutError:
        detail = f"No answer within {limit:g} s."
    except CouncilError as error:
        detail, remedy = setup.redact(error.message), setup.redact(error.remedy)
    return Ping(not detail, round(time.monotonic() - started, 2), detail, remedy)
