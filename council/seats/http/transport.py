"""Sends a seat's HTTP requests, and splits the responses into JSON objects."""

import json
import re
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Iterator
from contextlib import contextmanager
from urllib.parse import urlencode

import httpx

from council import network
from council.model.errors import SeatError
from council.model.limits import MAX_REPLY_CHARS
from council.seats.failures import parse_json, too_long
from council.seats.http.attempt import Frame, StreamedReply
from council.seats.http.endpoint import Endpoint
from council.seats.http.failures import Transient, refusal

_WAIT = httpx.Timeout(None, connect=10)  # the engine times the whole call
_FRAME_BYTES = 8 * MAX_REPLY_CHARS  # one frame may hold the whole reply, escaped
_STREAM_BYTES = 64_000_000  # framing adds about 300 bytes to each token, reasoning included
_LINE_BREAK = re.compile(rb"[\r\n]")  # not U+0085 or U+2028, which JSON allows inside a string
_OTHER_EVENT_FIELDS = ("event:", "id:", "retry:")


class Transport:
    """Streams calls to one endpoint. Redirects are not followed, so a key goes nowhere else."""

    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        self._client: httpx.AsyncClient | None = None  # made by the first call

    async def frames(
        self, url: str, body: Frame, answer: StreamedReply, comments_show_work: bool
    ) -> AsyncGenerator[Frame, None]:
        """Yield the JSON objects of the response, then note in `answer` whether it was closed."""

        def on_comment() -> None:
            if comments_show_work:
                answer.progress(0)

        content = json.dumps(body, ensure_ascii=False).encode(errors="replace")
        headers = {"Content-Type": "application/json"}
        reader = _FrameReader(self._endpoint, on_comment)
        with _translated(self._endpoint):
            if not self._client:
                self._client = network.async_client(url, self._endpoint.headers, timeout=_WAIT)
            async with self._client.stream("POST", url, content=content, headers=headers) as reply:
                if not reply.is_success:
                    body_text = await _error_text(reply)
                    raise refusal(self._endpoint, reply.status_code, reply.headers, body_text)
                async for frame in reader.frames(reply.aiter_bytes()):
                    yield frame
        # Without either header, the end of a body cannot be told from a lost connection.
        delimited = "content-length" in reply.headers or "transfer-encoding" in reply.headers
        answer.closed |= reader.done or delimited

    async def close(self) -> None:
        client, self._client = self._client, None
        if client:
            await client.aclose()


class _FrameReader:
    """Reads one response, and cuts it off before one frame or their sum grows too large.

    It takes events, lines, an array or one object. The content decides and the content type does
    not, because gateways label streams wrongly.
    """

    def __init__(self, endpoint: Endpoint, on_comment: Callable[[], None]) -> None:
        self._endpoint = endpoint
        self._on_comment = on_comment
        self._pending: list[str] = []  # the lines of a value that spans several
        self._unframed = 0
        self._in_events = False
        self.done = False  # the server sent [DONE]

    async def frames(self, chunks: AsyncIterator[bytes]) -> AsyncIterator[Frame]:
        async for line in self._lines(chunks):
            for frame in self._read(line.decode(errors="replace").strip(" \t\ufeff")):
                yield frame
            if self.done:  # some servers hold the connection open after it
                break
        for frame in self._flush():
            yield frame

    async def _lines(self, chunks: AsyncIterator[bytes]) -> AsyncIterator[bytearray]:
        line, total = bytearray(), 0
        async for chunk in chunks:
            total += len(chunk)
            self._unframed += len(chunk)
            if total > _STREAM_BYTES or self._unframed > _FRAME_BYTES:
                raise too_long()
            *ended, rest = _LINE_BREAK.split(chunk)
            for piece in ended:
                yield line + piece
                line.clear()
            line += rest
        yield line

    def _read(self, line: str) -> Iterator[Frame]:
        if line.startswith(":"):
            self._on_comment()
            return
        if line.startswith("data:"):
            self._in_events = True
            line = line.removeprefix("data:").lstrip()
        if not line or line.startswith(_OTHER_EVENT_FIELDS):
            return
        if line == "[DONE]":
            self.done = True
            return
        if self._in_events and not self._pending and not line.startswith(("{", "[")):
            return  # a keep-alive, such as `data: ping`
        self._pending.append(line)
        # An object in events may span a few lines. Parsing a long one at each would be quadratic.
        may_be_whole = len(self._pending) == 1 or (self._in_events and len(self._pending) < 500)
        if may_be_whole and line.endswith("}") and parse_json("\n".join(self._pending)) is not None:
            yield from self._flush()

    def _flush(self) -> list[Frame]:
        text, self._pending, self._unframed = "\n".join(self._pending), [], 0
        value = parse_json(text) if text else []
        frames = value if isinstance(value, list) else [value]
        if all(isinstance(frame, dict) for frame in frames):
            return frames
        if self._in_events and text.startswith("{"):
            raise Transient("error", "The reply broke off.", "Try again later.")
        raise _not_json(self._endpoint, text)


def _not_json(endpoint: Endpoint, text: str) -> SeatError:
    cause, raw = f"{endpoint.host} did not answer in JSON.", endpoint.redact(text)[:MAX_REPLY_CHARS]
    return SeatError("error", cause, "Check its `base_url`.", raw)


def fetch(
    endpoint: Endpoint,
    path: str,
    query: Frame | None = None,
    body: Frame | None = None,
    timeout: float = 20,
) -> Frame:
    """One free look-up, such as a list of models. It is a POST if there is a body."""
    url = endpoint.url(path, urlencode(query or {}))
    with (
        _translated(endpoint),
        network.client(endpoint.headers, timeout=timeout) as client,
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
    if not isinstance(frame := parse_json(text.removeprefix("\ufeff")), dict):
        raise _not_json(endpoint, text)
    return frame


@contextmanager
def _translated(endpoint: Endpoint) -> Iterator[None]:
    try:
        yield
    except network.SetupError as error:
        cause = f"No connection to {endpoint.host} could be set up: {error}."
        raise SeatError("unreachable", cause, "Correct that variable, or unset it.") from None
    except httpx.LocalProtocolError:  # its text quotes the header, which may be the key
        raise SeatError("auth", "A header could not be sent.", "Copy its key again.") from None
    except (httpx.ReadError, httpx.RemoteProtocolError):
        cause = f"The connection to {endpoint.host} broke off."
        raise Transient("unreachable", cause, "Try again later.") from None
    except httpx.RequestError as error:
        detail = endpoint.redact(str(error)) or type(error).__name__
        cause = f"{endpoint.host} could not be reached ({detail})."
        if "certificate" in detail.lower():
            remedy = "If you trust its issuer, add it to the system's store or to SSL_CERT_FILE."
            raise SeatError("unreachable", cause, remedy) from None
        remedy = "Start the server." if endpoint.loopback else "Check the network and any proxy."
        raise Transient("unreachable", cause, remedy) from None
    except (httpx.InvalidURL, OSError, ValueError) as error:
        cause = f"No connection to {endpoint.host} could be set up ({type(error).__name__})."
        raise SeatError("unreachable", cause, "Check its URL and headers.") from None


async def _error_text(response: httpx.Response) -> str:
    content = bytearray()
    async for chunk in response.aiter_bytes():
        content += chunk
        if len(content) > _FRAME_BYTES:
            break
    return content.decode(errors="replace")
