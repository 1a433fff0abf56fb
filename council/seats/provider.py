"""A provider: one way of getting seats, described as data."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from council.model.errors import CouncilError
from council.model.events import Emit, ignore
from council.model.seat import Seat
from council.model.settings import SeatConfig

Environ = Mapping[str, str]
INSIDE_A_SEAT = "COUNCIL_INSIDE_SEAT"  # set for every process that a seat starts


def _no_snapshot() -> Path:
    raise CouncilError("There is no repository for this seat to read.")


@dataclass(frozen=True)
class SeatContext:
    """What a seat may use of the run that it takes part in."""

    environ: Environ
    emit: Emit = ignore
    confirm: Callable[[str], bool] = lambda question: True
    snapshot: Callable[[], Path] = _no_snapshot  # a disposable copy of the code, made on first use
    key_variables: Collection[str] = ()  # those that the user's seats name, however plain
    # Whether a seat may propose a download: the user named that seat, or is there to be asked.
    may_download: Callable[[SeatConfig], bool] = lambda seat: True


@dataclass(frozen=True)
class Availability:
    """What can be learnt about a provider on this machine without paying for a call."""

    ready: bool
    detail: str  # a few words, such as "signed in" or "OPENAI_API_KEY is not set"
    remedy: str = ""
    installed: bool | None = None  # each is None where it does not apply or cannot be known
    signed_in: bool | None = None
    key_present: bool | None = None
    model: str | None = None  # the model to seat, where only the probe can tell


@dataclass(frozen=True)
class Provider:
    name: str
    kind: Literal["cli", "http", "local"]
    build: Callable[[SeatConfig, SeatContext], Seat]  # cheap: no network, no process
    probe: Callable[[Environ], Availability]
    family: str | None = None  # the maker of its default model; None if that is the user's choice
    default_model: str | None = None
    key_variables: tuple[str, ...] = ()
    list_models: Callable[[SeatConfig, Environ], list[str]] | None = None
    on_request: bool = False  # never seated unless named
    documented_only: bool = False  # known from its documentation, and never run
    invoked_by: tuple[str, ...] = ()  # variables that this agent sets for the commands it runs
    login: tuple[str, ...] = ()  # the vendor's own commands
    install: tuple[str, ...] = ()
    upgrade: tuple[str, ...] = ()
    free_tier: bool = False
