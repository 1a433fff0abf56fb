"""Sends a seat's HTTP requests, and splits each response into JSON objects."""

import json
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import httpx
from httpx_sse import EventSource

from council.model.errors import SeatError
from council.model.limits import MAX_REPLY_CHARS
from council.seats.http.answer import Frame
from council.seats.http.endpoint import Endpoint
from council.seats.http.failures import Transient, refusal, too_long
from council.version import VERSION

_FRAME_BYTES = 8 * MAX_REPLY_CHARS  # one frame may hold the whole reply, escaped
_STREAM_BYTES = 64_000_000  # framing adds about 300 bytes to each token, reasoning included
_HEADERS = {"User-Agent": f"git-council/{VERSION}", "Accept-Encoding": "identity"}


class Transport:
    """Streams calls to one endpoint. Redirects are not followed, so a key goes nowhere else."""

    def __init__(self, endpoint: Endpoint, headers: Mapping[str, str]) -> None:
        self._endpoint = endpoint
        with _translated(endpoint):
            self._client = httpx.AsyncClient(
                timeout=httpx.Timeout(None, connect=10),  # the engine times the whole call
                **_options(endpoint, headers, httpx.AsyncHTTPTransport),
            )

    async def frames(
        self, url: str, body: Frame, on_comment: Callable[[], None]
    ) -> AsyncGenerator[Frame, None]:
        """The JSON objects of the response: events, lines, or the whole of a plain body."""
        content = json.dumps(body, ensure_ascii=False).encode(errors="replace")
        headers = {"Content-Type": "application/json"}
        with _translated(self._endpoint):
            async with self._client.stream("POST", url, content=content, headers=headers) as reply:
                if not reply.is_success:
                    body_text = await _error_text(reply)
                    raise refusal(self._endpoint, reply.status_code, reply.headers, body_text)
                async for text in _Body(reply, on_comment).payloads():
                    yield _parse(self._endpoint, text)

    async def close(self) -> None:
        await self._client.aclose()


def fetch(
    endpoint: Endpoint,
    headers: Mapping[str, str],
    url: str,
    body: Frame | None = None,
    timeout: float = 20,
) -> Frame:
    """One free look-up, such as a list of models. It is a POST if there is a body."""
    with (
        _translated(endpoint),
        httpx.Client(timeout=timeout, **_options(endpoint, headers, httpx.HTTPTransport)) as client,
        client.stream("POST" if body else "GET", url, json=body) as response,
    ):
        content = bytearray()
        for chunk in response.iter_bytes():
            content += chunk
            if len(content) > _STREAM_BYTES:
                raise too_long()
    text = content.decode(errors="replace")
    if not response.is_success:
        raise refusal(endpoint, response.status_code, response.headers, text[:_FRAME_BYTES])
    return _parse(endpoint, text)


class _Body:
    """A response split into frames, and cut off before one frame or their sum grows too large."""

    def __init__(self, response: httpx.Response, on_comment: Callable[[], None]) -> None:
        self._response = response
        self._on_comment = on_comment
        self._unframed = 0

    async def payloads(self) -> AsyncIterator[str]:
        kind = self._response.headers.get("content-type", "").lower()
        if "event-stream" not in kind and "ndjson" not in kind:
            yield b"".join([chunk async for chunk in self._chunks()]).decode(errors="replace")
            return
        async for text in self._events() if "event-stream" in kind else self._lines():
            self._unframed = 0
            if text.strip() not in ("", "[DONE]"):
                yield text
            elif text:
                return  # some servers hold the connection open after this

    async def _chunks(self) -> AsyncIterator[bytes]:
        total = 0
        async for chunk in self._response.aiter_bytes():
            total += len(chunk)
            self._unframed += len(chunk)
            if total > _STREAM_BYTES or self._unframed > _FRAME_BYTES:
                raise too_long()
            if chunk.startswith(b":"):
                self._on_comment()
            yield chunk

    async def _events(self) -> AsyncIterator[str]:
        headers = {"Content-Type": "text/event-stream"}
        bounded = httpx.Response(200, headers=headers, content=self._chunks())
        async for event in EventSource(bounded).aiter_sse():
            yield event.data.strip()

    async def _lines(self) -> AsyncIterator[str]:
        # httpx's own splitter also breaks at U+0085, which JSON allows inside a string.
        pending = bytearray()
        async for chunk in self._chunks():
            pending += chunk
            if b"\n" in chunk:
                *lines, pending = pending.split(b"\n")
                for line in lines:
                    yield line.strip().decode(errors="replace")
        yield pending.strip().decode(errors="replace")


def _options(
    endpoint: Endpoint, headers: Mapping[str, str], direct: Callable[..., object]
) -> dict[str, Any]:
    # Loading certificates takes 20 ms, which plain HTTP need not pay.
    verify = not endpoint.base_url.lower().startswith("http:")
    # Given a transport, httpx ignores the environment's proxies.
    route = {"transport": direct(verify=verify)} if endpoint.loopback else {"verify": verify}
    return {"headers": {**_HEADERS, **headers}, **route}


@contextmanager
def _translated(endpoint: Endpoint) -> Iterator[None]:
    try:
        yield
    except httpx.LocalProtocolError:  # its text quotes the header, which may be the key
        raise SeatError("auth", "A header could not be sent.", "Copy its key again.") from None
    except (httpx.ReadError, httpx.RemoteProtocolError):
        cause = f"The connection to {endpoint.host} broke off."
        raise Transient("unreachable", cause, "Try again later.") from None
    except httpx.RequestError as error:
        detail = endpoint.redact(str(error)) or type(error).__name__
        cause = f"{endpoint.host} could not be reached ({detail})."
        if "CERTIFICATE_VERIFY_FAILED" in detail:
            remedy = "If you trust its issuer, name that certificate in SSL_CERT_FILE."
            raise SeatError("unreachable", cause, remedy) from None
        remedy = "Start the server." if endpoint.loopback else "Check the network and any proxy."
        raise Transient("unreachable", cause, remedy) from None
    except (httpx.InvalidURL, ImportError, OSError, ValueError) as error:
        cause = f"No connection to {endpoint.host} could be set up ({type(error).__name__})."
        remedy = "Check its URL, SSL_CERT_FILE and the proxy variables; SOCKS needs `socksio`."
        raise SeatError("unreachable", cause, remedy) from None


async def _error_text(response: httpx.Response) -> str:
    content = bytearray()
    async for chunk in response.aiter_bytes():
        content += chunk
        if len(content) > _FRAME_BYTES:
            break
    return content.decode(errors="replace")


def _parse(endpoint: Endpoint, text: str) -> Frame:
    try:
        frame = json.loads(text.removeprefix("\ufeff"))
    except (ValueError, RecursionError):
        frame = None
    if not isinstance(frame, dict):
        cause = f"{endpoint.host} did not answer in JSON."
        raise SeatError(
            "error", cause, "Check its `base_url`.", endpoint.redact(text)[:MAX_REPLY_CHARS]
        )
    return frame
