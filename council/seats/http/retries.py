"""When a failed call is sent again."""

import asyncio
from collections.abc import Callable

from tenacity import AsyncRetrying, RetryCallState, retry_if_exception_type, wait_random_exponential

from council.model.errors import SeatError
from council.model.seat import Progress, Request
from council.seats.http.failures import Transient
from council.seats.turns import Turns

_ATTEMPTS = 3
_FIRST_WAIT = 0.5
_LONGEST_BACK_OFF = 8
_USUAL_TIMEOUT = 60
_LONG_WAIT = 10  # a server that asks for this long has said when it will answer


class Retries:
    """A busy server is tried for as long as `timeout` allows, and any other fault three times.

    Those others seldom pass, and a reply that broke off is billed each time.
    """

    def __init__(
        self, request: Request, turns: Turns, progress: Progress, remark: Callable[[str], None]
    ) -> None:
        self._timeout, self._turns = request.timeout, turns
        self._on_wait = request.on_wait or (lambda seconds, cause: None)
        self._progress, self._remark = progress, remark
        self._back_off = wait_random_exponential(
            _FIRST_WAIT, min=_FIRST_WAIT / 2, max=_LONGEST_BACK_OFF
        )
        self._faults = 0
        self._waits_for_turn = False
        transient = retry_if_exception_type(Transient)
        self.run = AsyncRetrying(retry=transient, wait=self._wait, sleep=self._sleep)

    def _wait(self, state: RetryCallState) -> float:
        """Return the seconds until the next try, or raise the failure if there is to be none."""
        error = state.outcome and state.outcome.exception()
        assert isinstance(error, Transient)
        if not (error.busy and self._timeout):
            self._faults += 1
        if self._faults == _ATTEMPTS:
            raise error
        left = (self._timeout or _USUAL_TIMEOUT) - (state.seconds_since_start or 0)
        if error.wait and error.wait >= left:
            remedy = f"Try again in {error.wait:,.0f} s, as it asks."
            raise SeatError("quota", error.message, remedy)
        if not error.wait and left < 2 * _FIRST_WAIT:
            raise error  # its cause says more than a timeout would
        seconds = error.wait or min(self._back_off(state), left / 2)
        if seconds >= _LONG_WAIT:
            self._progress(0)  # so that it is not dropped as a silent seat
        if error.busy and state.attempt_number == _ATTEMPTS:
            self._remark(f"is busy ({error.message.rstrip('.')}), so calls to it wait")
        self._waits_for_turn = error.busy and not error.wait
        self._on_wait(seconds, "rate limited or busy" if error.busy else "the call failed")
        return seconds

    async def _sleep(self, seconds: float) -> None:
        await (self._turns.wait(seconds) if self._waits_for_turn else asyncio.sleep(seconds))
        self._on_wait(0, "")
