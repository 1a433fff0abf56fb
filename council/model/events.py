"""Progress, as a stream of events that feeds the terminal, the live page and MCP alike."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from council.model.base import Mode, Stage
from council.model.seat import SeatInfo

CallState = Literal["started", "streaming", "done", "resumed", "failed"]


@dataclass(frozen=True)
class Convened:
    """Sent once, before any evidence leaves the machine."""

    question: str
    members: list[SeatInfo]
    recipients: list[str]
    evidence_items: int
    evidence_tokens: int
    mode: Mode | None = None


@dataclass(frozen=True)
class CallUpdate:
    seat: str
    stage: Stage
    state: CallState
    seconds: float = 0.0
    tokens: int = 0  # output so far; an estimate while streaming
    detail: str = ""  # a stance, or the cause of a failure or of a wait
    retry_in: float = 0.0  # seconds for which the call waits, before it is sent again


@dataclass(frozen=True)
class FindingRaised:
    """A serious finding in an opinion that has just arrived. Nobody has reviewed it yet."""

    seat: str
    severity: str
    title: str
    place: str = ""
    conflict: str = ""  # the title of the standing decision that it names

    @property
    def text(self) -> str:
        place = f" ({self.place})" if self.place else ""
        conflict = f" Conflicts with: {self.conflict}" if self.conflict else ""
        return f"{self.seat}: {self.severity}, not yet reviewed: {self.title}{place}{conflict}"


@dataclass(frozen=True)
class Remark:
    text: str


@dataclass(frozen=True)
class Transfer:
    """A long job with a known size, such as a download."""

    label: str
    done: int
    total: int


Event = Convened | CallUpdate | FindingRaised | Remark | Transfer
Emit = Callable[[Event], None]


def ignore(event: Event) -> None:
    """An `Emit` for callers that show no progress."""
