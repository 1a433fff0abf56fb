"""A reply while it streams in."""

from dataclasses import dataclass, field
from typing import Any

from council.model.limits import MAX_REPLY_CHARS
from council.model.seat import FailureKind, Progress, Usage
from council.seats.http.failures import too_long

Frame = dict[str, Any]


@dataclass
class StreamedReply:
    progress: Progress
    limit: int  # output tokens
    begun: bool = False  # the prompt has been read, so the provider's cache now holds it
    finish: str | None = None  # the provider's own word for how the reply ended
    closed: bool = False  # the server ended its response on purpose, with or without a `finish`
    failure: FailureKind | None = None
    usage: Usage = field(default_factory=Usage)
    model: str | None = None
    sources: list[str] = field(default_factory=list)
    searches: int = 0
    _pieces: list[str] = field(default_factory=list)
    _size: int = 0

    @property
    def text(self) -> str:
        return "".join(self._pieces)

    def write(self, text: str | None) -> None:
        if text:
            self._size += len(text)
            if self._size > MAX_REPLY_CHARS:
                raise too_long()
            self._pieces.append(text)
            self.think(text)

    def think(self, text: str | None) -> None:
        if text:
            self.begun = True
            self.progress(len(text))

    def cite(self, url: str | None) -> None:
        if url:
            self.sources.append(url)

    def end(self, finish: str, failure: FailureKind | None) -> None:
        """Record how the reply ended. A failure is kept, as a normal finish follows a refusal."""
        if self.failure is None:
            self.finish, self.failure = finish, failure


def present(**fields: Any) -> Frame:
    """Keep the fields that have a value, since providers refuse nulls."""
    return {name: value for name, value in fields.items() if value is not None}
