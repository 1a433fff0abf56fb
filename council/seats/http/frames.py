"""Splits a response into JSON objects."""

import re
from collections.abc import AsyncIterator, Callable, Iterator

from council.model.errors import SeatError
from council.model.limits import MAX_REPLY_CHARS
from council.seats.failures import parse_json, too_long
from council.seats.http.answer import Frame
from council.seats.http.endpoint import Endpoint
from council.seats.http.failures import Transient

FRAME_BYTES = 8 * MAX_REPLY_CHARS  # one frame may hold the whole reply, escaped
STREAM_BYTES = 64_000_000  # framing adds about 300 bytes to each token, reasoning included
_LINE_BREAK = re.compile(rb"[\r\n]")  # not U+0085 or U+2028, which JSON allows inside a string
_OTHER_EVENT_FIELDS = ("event:", "id:", "retry:")


class FrameReader:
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
            if total > STREAM_BYTES or self._unframed > FRAME_BYTES:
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
        raise not_json(self._endpoint, text)


def not_json(endpoint: Endpoint, text: str) -> SeatError:
    cause, raw = f"{endpoint.host} did not answer in JSON.", endpoint.redact(text)[:MAX_REPLY_CHARS]
    return SeatError("error", cause, "Check its `base_url`.", raw)
