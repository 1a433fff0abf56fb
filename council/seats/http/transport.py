"""Sends a seat's HTTP requests."""

import json
from collections.abc import AsyncGenerator, Iterator
from contextlib import contextmanager
from urllib.parse import urlencode

import httpx

from council import network
from council.model.errors import SeatError
from council.seats.failures import parse_json, too_long
from council.seats.http.answer import Frame, StreamedReply
from council.seats.http.endpoint import Endpoint
from council.seats.http.failures import Transient, refusal
from council.seats.http.frames import FRAME_BYTES, STREAM_BYTES, FrameReader, not_json

_WAIT = httpx.Timeout(None, connect=10)  # the engine times the whole call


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
        reader = FrameReader(self._endpoint, on_comment)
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
            if len(content) > STREAM_BYTES:
                raise too_long()
    text = content.decode(errors="replace")
    if not response.is_success:
        raise refusal(endpoint, response.status_code, response.headers, text[:FRAME_BYTES])
    if not isinstance(frame := parse_json(text.removeprefix("\ufeff")), dict):
        raise not_json(endpoint, text)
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
        if len(content) > FRAME_BYTES:
            break
    return content.decode(errors="replace")
