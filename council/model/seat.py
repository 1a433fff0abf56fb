"""The contract between the engine and anything that can answer a prompt."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from pydantic import Field

from council.model.base import Model, Stage

FailureKind = Literal[
    "auth", "quota", "model", "unreachable", "overflow", "refused", "timeout", "reply", "error"
]

JsonSchema = dict[str, Any]
Progress = Callable[[int], None]
"""Told how many characters (perhaps none) the model has just produced, as a sign of life."""


class Usage(Model):
    """What a call used. None means unknown, never zero."""

    input_tokens: int | None = None  # cached and cache-written tokens included
    cached_tokens: int | None = None
    cache_write_tokens: int | None = None
    output_tokens: int | None = None  # reasoning included
    cost_usd: float | None = None


@dataclass(frozen=True)
class ShortTask:
    """How a seat that reads slowly wants its task cut down. It is not offered abstention."""

    fields: Collection[str]  # the fields of the reply to ask for
    guides: Mapping[str, str]  # shorter words for the guide to some of them
    opinions: Sequence[Mapping[str, Any]]  # shown in place of the request's


@dataclass(frozen=True)
class Request:
    """One call. `system` and `evidence` are the same in all of a seat's calls; `task` comes last.

    A new schema voids most providers' prompt caches, so a seat may send `shared_schema`, which
    is the same at every stage and wraps the answer as `{"reply": ...}`, in place of `schema`.
    """

    stage: Stage
    system: str
    evidence: str
    task: str
    schema: JsonSchema
    shared_schema: JsonSchema
    reused: bool = True  # whether other calls will share this prefix
    effort: str | None = None  # overrides the seat's own setting
    max_output_tokens: int | None = None  # likewise
    research: bool = False
    timeout: float | None = None  # seconds after which the call is cancelled
    # Told the seconds and the cause when the call must wait to be sent again, and 0 once it is.
    on_wait: Callable[[float, str], None] = field(default=lambda *wait: None, compare=False)
    # What the texts above were made from, for a seat that constrains or shortens its own prompt.
    evidence_kinds: Mapping[str, str] = field(default_factory=dict)  # by the item's id
    opinions: Sequence[Mapping[str, Any]] = ()  # as shown: label, stance, findings and so on
    earlier_assumptions: int = 0  # how many the chair must check, numbered from 1
    wants_challenge: bool = False
    repair: str = ""  # the end of `task`, when it asks again after an unusable reply
    shorten: Callable[[ShortTask], str] | None = None  # words the task afresh, without `repair`


class Reply(Model):
    text: str
    usage: Usage = Field(default_factory=Usage)
    model: str | None = None  # as the provider reported it
    sources: list[str] = []


@dataclass(frozen=True)
class Traits:
    """What council must know about a seat before calling it."""

    provider: str
    model: str | None = None
    recipient: str = "your own code"  # who receives the evidence, in words for the user
    window: int = 128_000  # tokens, prompt and reply together
    timeout: float | None = None  # overrides the `timeout` setting
    silent: bool = False  # cannot show progress, so it gets its timeout rather than the grace
    embedded: bool = False  # too weak to approve anything
    reads_files: bool = False  # can cite the snapshot as well as the evidence
    can_research: bool = False
    metered: bool = False  # billed by the token, so a spending cap needs its price


class Seat(ABC):
    """A model that council can ask. One seat may serve several members of a panel at once."""

    traits: Traits

    @abstractmethod
    async def ask(self, request: Request, progress: Progress) -> Reply:
        """Return a complete reply or raise `SeatError`. Cancelling must stop all its work."""

    async def prepare(self) -> None:  # noqa: B027
        """Slow set-up, done before any call's clock starts."""

    async def close(self) -> None:  # noqa: B027
        """Release whatever `prepare` and `ask` opened."""

    def price(self, usage: Usage) -> float | None:
        """US dollars for this usage; None when unknown."""
        return None


class SeatInfo(Model):
    """A member of the panel, as recorded."""

    name: str
    provider: str
    model: str | None = None
    perspective: str | None = None
    embedded: bool = False

    @property
    def spec(self) -> str:
        return f"{self.provider}:{self.model}" if self.model else self.provider


class Call(Model):
    seat: str
    stage: Stage
    seconds: float
    usage: Usage
    model: str | None = None
    resumed: bool = False  # answered from the spool, and paid for by an earlier attempt


class Absence(Model):
    """A call that gave nothing usable."""

    seat: str
    stage: Stage
    kind: FailureKind
    reason: str
    remedy: str = ""
    raw: str = ""


def total_usage(calls: list[Call]) -> Usage:
    return sum_usage([call.usage for call in calls])


def sum_usage(usages: Sequence[Usage]) -> Usage:
    """Adds up usage. A total is unknown if any one figure is."""
    columns = {name: [getattr(usage, name) for usage in usages] for name in Usage.model_fields}
    return Usage(**{name: sum(values) for name, values in columns.items() if None not in values})
