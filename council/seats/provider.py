"""What every provider of seats offers, and what it is given."""

from abc import ABC, abstractmethod
from asyncio import Condition
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path

from council.model.errors import CouncilError
from council.model.events import Emit, ignore
from council.model.providers import REGISTERED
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
    # By server: the calls that it turned away wait here until it has finished another.
    turns: Mapping[str, Condition] = field(default_factory=lambda: defaultdict(Condition))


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


@dataclass(frozen=True, kw_only=True)
class Provider(ABC):
    """One way to get seats. Each is the `PROVIDER` of a module that model/providers.py lists."""

    name: str
    family: str | None = None  # the maker of its default model; None if that is the user's choice
    default_model: str | None = None
    other_families: Mapping[str, str] = field(default_factory=dict)  # each with a model to seat
    key_variables: tuple[str, ...] = ()  # any one of these signs it in
    documented_only: bool = False  # known from its documentation, and never run
    login: str = ""  # the vendor's own commands, as typed in a shell
    install: str = ""
    upgrade: str = ""  # where installing it again would not do
    free_tier: bool = False

    def needed_key_variables(self, config: SeatConfig) -> tuple[str, ...]:
        """Return the variables of which this seat needs one; none if it can do without a key."""
        return ()

    @abstractmethod
    def build(self, config: SeatConfig, context: SeatContext) -> Seat:
        """Make a seat, without calling a model."""

    @abstractmethod
    def probe(self, environ: Environ) -> Availability:
        """Find out whether it can be seated on this machine, without paying for a call."""

    @abstractmethod
    def list_models(self, config: SeatConfig, environ: Environ) -> list[str]:
        """Return the names of its models, or raise `CouncilError` if it cannot tell."""


def provider(name: str) -> Provider:
    """Return the provider of this name. Its module is loaded only now."""
    loaded: Provider = import_module(REGISTERED[name].module).PROVIDER
    return loaded
