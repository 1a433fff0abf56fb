"""Streams one HTTP call, with retries. The only module that knows httpx's errors."""

import json
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from email.utils import parsedate_to_datetime
from time import time
from typing import Any

import httpx
import stamina
from httpx_sse import EventSource

from council.model.errors import FailureKind, SeatError
from council.model.limits import MAX_REPLY_CHARS
from council.model.seat import Reply
from council.model.text import clip

Frame = dict[str, Any]
Reader = Callable[[AsyncIterator[Frame]], Awaitable[Reply]]

_ATTEMPTS = 3
_LONGEST_WAIT = 60
_SPENT = ("insufficient_quota", "credit_balance_exhausted", "spend_limit", "usage_limit_exceeded")
_BY_STATUS: dict[int, tuple[FailureKind, str]] = {
    401: ("auth", "Check its key."),
    402: ("quota", "Add credit, or seat another model."),
    403: ("auth", "Check what its key may use."),
    404: ("model", "Check its `model` and `base_url`."),
    413: ("overflow", "Set its `window` to the model's context size."),
}


class Transient(SeatError):
    """A failure worth another try, after `wait` seconds if the server said how long."""

    wait: float | None = None


class Transport:
    def __init__(self, url: str) -> None:
        self._url = httpx.URL(url)
        self._client: httpx.AsyncClient | None = None

    async def post(self, headers: Mapping[str, str], body: Frame, read: Reader) -> Reply:
        retries = stamina.retry_context(
            on=_backoff, attempts=_ATTEMPTS, timeout=None, wait_initial=0.2, wait_jitter=0.3
        )
        async for attempt in retries:
            with attempt:
                return await self._once(headers, body, read)
        raise AssertionError("stamina raises the last error")

    async def close(self) -> None:
        if self._client:
            await self._client.aclose()

    async def _once(self, headers: Mapping[str, str], body: Frame, read: Reader) -> Reply:
        # Loading certificates takes 20 ms, which a plain-HTTP server on this machine need not pay.
        self._client = self._client or httpx.AsyncClient(
            timeout=httpx.Timeout(None, connect=10), verify=self._url.scheme == "https"
        )
        try:
            async with self._client.stream(
                "POST", self._url, headers=headers, json=body
            ) as response:
                if not response.is_success:
                    raise _refusal(response, await _body(response))
                return await read(_frames(response))
        except httpx.RequestError as error:
            cause = f"{self._url.host} could not be reached ({str(error) or type(error).__name__})."
            raise Transient("unreachable", cause, "Check that the server is up.") from None


def _backoff(error: BaseException) -> bool | float:
    if not isinstance(error, Transient):
        return False
    return True if error.wait is None else error.wait <= _LONGEST_WAIT and error.wait + 0.01


async def _body(response: httpx.Response) -> str:
    text = ""
    async for piece in response.aiter_text():
        if len(text := text + piece) > 2 * MAX_REPLY_CHARS:
            raise SeatError("reply", f"Its reply passed {MAX_REPLY_CHARS:,} characters.")
    return text


async def _frames(response: httpx.Response) -> AsyncIterator[Frame]:
    if "text/event-stream" not in response.headers.get("content-type", ""):
        yield _frame(await _body(response))
        return
    async for event in EventSource(response).aiter_sse():
        if event.data and event.data != "[DONE]":
            yield _frame(event.data)


def _frame(text: str) -> Frame:
    try:
        frame = json.loads(text)
    except ValueError:
        frame = None
    if not isinstance(frame, dict):
        raise SeatError(
            "error", "The server did not answer in JSON.", "Check its `base_url`.", text
        )
    return frame


def _refusal(response: httpx.Response, body: str) -> SeatError:
    status = response.status_code
    try:
        said = str(json.loads(body)["error"]["message"])
    except (ValueError, KeyError, TypeError):
        said = body
    cause = f"HTTP {status}: {clip(said, 2000).rstrip('.')}."
    if status == 429 and any(code in body for code in _SPENT):
        status = 402
    if status in (408, 409, 429) or status >= 500:
        error = Transient("error", cause, "Try again later.")
        error.wait = _retry_after(response.headers.get("retry-after", ""))
        return error
    kind, remedy = _BY_STATUS.get(status, ("error", ""))
    return SeatError(kind, cause, remedy)


def _retry_after(header: str) -> float | None:
    try:
        return (
            float(header)
            if header[:1].isdigit()
            else parsedate_to_datetime(header).timestamp() - time()
        )
    except ValueError:
        return None
