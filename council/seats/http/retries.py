"""When a failed call is sent again."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from tenacity import AsyncRetrying, RetryCallState, retry_if_exception_type, wait_random_exponential

from council.model.errors import SeatError
from council.model.seat import Progress, Request
from council.seats.http.failures import Transient

_ATTEMPTS = 3
_FIRST_WAIT = 0.5
_LONGEST_BACK_OFF = 8
_USUAL_TIMEOUT = 60
_LONG_WAIT = 10  # a server that asks for this long has said when it will answer


@dataclass
class Retries:
    """A busy server is tried for as long as `timeout` allows, and any other fault three times.

    Those others seldom pass, and a reply that broke off is billed each time.
    """

    request: Request
    turns: asyncio.Condition
    progress: Progress
    remark: Callable[[str], None]
    _faults: int = 0
    _waits_for_turn: bool = False

    def retrying(self) -> AsyncRetrying:
        transient = retry_if_exception_type(Transient)
        return AsyncRetrying(retry=transient, wait=self._wait, sleep=self._sleep)

    def _wait(self, state: RetryCallState) -> float:
        """Return the seconds until the next try, or raise the failure if there is to be none."""
        error = state.outcome and state.outcome.exception()
        assert isinstance(error, Transient)
        if not (error.busy and self.request.timeout):
            self._faults += 1
        if self._faults == _ATTEMPTS:
            raise error
        left = (self.request.timeout or _USUAL_TIMEOUT) - (state.seconds_since_start or 0)
        if error.wait and error.wait >= left:
            remedy = f"Try again in {error.wait:,.0f} s, as it asks."
            raise SeatError("quota", error.message, remedy)
        if not error.wait and left < 2 * _FIRST_WAIT:
            raise error  # its cause says more than a timeout would
        back_off = wait_random_exponential(_FIRST_WAIT, min=_FIRST_WAIT / 2, max=_LONGEST_BACK_OFF)
        seconds = error.wait or min(back_off(state), left / 2)
        if seconds >= _LONG_WAIT:
            self.progress(0)  # so that it is not dropped as a silent seat
        if error.busy and state.attempt_number == _ATTEMPTS:
            self.remark(f"is busy ({error.message.rstrip('.')}), so calls to it wait")
        self._waits_for_turn = error.busy and not error.wait
        self.request.on_wait(seconds, "rate limited or busy" if error.busy else "the call failed")
        return seconds

    async def _sleep(self, seconds: float) -> None:
        if self._waits_for_turn:
            with suppress(TimeoutError):
                async with asyncio.timeout(seconds), self.turns:
                    await self.turns.wait()
        else:
            await asyncio.sleep(seconds)
        self.request.on_wait(0, "")
