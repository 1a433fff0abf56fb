"""Progress, as a stream of events that feeds the terminal, the live page and MCP alike."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from council.model.base import Stage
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


@dataclass(frozen=True)
class CallUpdate:
    seat: str
    stage: Stage
    state: CallState
    seconds: float = 0.0
    tokens: int = 0  # output so far; an estimate while streaming
    detail: str = ""  # a stance, or the cause of a failure


@dataclass(frozen=True)
class Remark:
    text: str


@dataclass(frozen=True)
class Transfer:
    """A long job with a known size, such as a download."""

    label: str
    done: int
    total: int


Event = Convened | CallUpdate | Remark | Transfer
Emit = Callable[[Event], None]


def ignore(event: Event) -> None:
    """An `Emit` for callers that show no progress."""
