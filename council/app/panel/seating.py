"""Turns seat specs, settings and perspectives into the members of a panel."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import cycle, islice
from typing import Self

from council.app.panel.replaceable import ReplaceableSeat
from council.app.panel.seat_failures import quarantined
from council.app.requests import PanelRequest
from council.config.sources import suggestion
from council.model.base import digest
from council.model.deliberation import Member
from council.model.errors import CouncilError
from council.model.limits import MAX_SEATS, MIN_SEATS
from council.model.providers import PROVIDER_NAMES
from council.model.seat import Seat, SeatInfo
from council.model.settings import SeatConfig, Settings
from council.model.text import clip, slug
from council.seats.discovery import discover
from council.seats.provider import Environ, SeatContext
from council.seats.registry import provider

PERSPECTIVES = (
    *("correctness", "security", "maintainability", "skeptic"),
    *("performance", "operations", "user", "cost"),
)
_PERSPECTIVES_OF_ONE_MODEL = 3  # perspectives for a single model
_ANSWER_NEUTRAL = {
    "timeout",
    "api_key_env",
    "headers",
    "perspective",
    "input_price",
    "output_price",
}


@dataclass(frozen=True)
class Seating:
    members: list[Member]
    chair: Member | None  # None leaves it to the fastest member
    discovered: bool  # nobody named these seats
    specs: dict[str, str] = field(default_factory=dict)  # what each member was seated as, by name

    @property
    def seats(self) -> list[Seat]:
        """Each distinct seat once, the chair's included."""
        return list(
            {id(each.seat): each.seat for each in [*self.members, self.chair] if each}.values()
        )

    @property
    def replaced(self) -> list[Member]:
        """The members whose seat failed to authenticate and gave way to another."""
        return [m for m in self.members if isinstance(m.seat, ReplaceableSeat) and m.seat.replaced]

    def as_answered(self) -> Self:
        """The seating with each replaced member under the provider and model that answered."""

        def updated(member: Member) -> Member:
            traits = member.seat.traits
            actual = {"provider": traits.provider, "model": traits.model}
            return replace(member, info=member.info.model_copy(update=actual))

        members = [updated(member) for member in self.members]
        return replace(self, members=members, chair=self.chair and updated(self.chair))


@dataclass(frozen=True)
class _BuiltSeat:
    name: str
    spec: str
    seat: Seat
    identity: object  # what, besides the perspective, decides its answers
    perspective: str | None = None


def seat_panel(settings: Settings, request: PanelRequest, seat_context: SeatContext) -> Seating:
    size = request.size if request.size is not None else None if request.seats else settings.size
    specs: Sequence[str | Seat] = request.seats or configured_panel(settings)
    chair = request.chair
    if chair is None and (not request.seats or settings.chair in request.seats):
        chair = settings.chair  # naming the seats also keeps the code from an unnamed chair
    perspectives = [clip(each, 80) for each in request.perspectives or settings.perspectives]
    discovered = not specs
    replacements: dict[str, list[str]] = {}
    if discovered:
        replacements = discover(
            seat_context, found_size(size, perspectives), quarantined(seat_context.environ)
        )
        specs = list(replacements)
    elif request.seats and size is not None and size < len(specs):
        raise CouncilError(f"--size {size} is fewer than the {len(specs)} seats named.")

    builder = _Builder(settings, seat_context, replacements)
    candidates = [builder.build(spec) for spec in specs]
    members = _members(candidates, perspectives, size)
    seated_as = {member.name: each.spec for member, each in zip(members, cycle(candidates))}
    chairing = (
        _chair(builder.build(chair), members) if chair else _invoker(members, seat_context.environ)
    )
    return Seating(members, chairing, discovered, seated_as)


def found_size(size: int | None, perspectives: Sequence[str]) -> int:
    """How many seats to look for when none is named."""
    return size or max(len(perspectives), _PERSPECTIVES_OF_ONE_MODEL)


def configured_panel(settings: Settings) -> list[str]:
    """The seat specs from the settings; empty when the seats are to be discovered."""
    return settings.panel or [*settings.seats]


def seat_config(settings: Settings, spec: str) -> SeatConfig:
    """A configured name, or `provider[:model]`."""
    if spec in settings.seats:
        return settings.seats[spec]
    name, _, model = spec.partition(":")
    if name not in PROVIDER_NAMES:
        remedy = suggestion(name, [*settings.seats, *PROVIDER_NAMES])
        raise CouncilError(f"`{name}` is neither a configured seat nor a provider.", remedy)
    return SeatConfig(provider=name, model=model or None)


class _Builder:
    """Builds each distinct seat once, so that members on one model share its connection."""

    def __init__(
        self, settings: Settings, seat_context: SeatContext, replacements: dict[str, list[str]]
    ) -> None:
        self._replacements = replacements
        self._settings = settings
        self._seat_context = seat_context
        self._seats: dict[str, Seat] = {}

    def build(self, spec: str | Seat) -> _BuiltSeat:
        if isinstance(spec, Seat):
            identity: object = (spec.traits.provider, spec.traits.model)
            name = spec.traits.model or spec.traits.provider
            return _BuiltSeat(name, name, spec, identity)
        config = seat_config(self._settings, spec)
        name = spec if spec in self._settings.seats else config.provider
        key = config.model_dump_json(exclude={"perspective"})
        if key not in self._seats:
            try:
                self._seats[key] = self._replaceable(spec)
            except CouncilError as error:
                raise CouncilError(f"Seat `{name}`: {error.message}", error.remedy) from None
        seat = self._seats[key]
        identity = (
            config.model_dump(exclude=_ANSWER_NEUTRAL, exclude_none=True),
            seat.traits.model,
        )
        return _BuiltSeat(name, spec, seat, identity, config.perspective)

    def _replaceable(self, spec: str) -> Seat:
        seat = self._new_seat(spec)
        if others := self._replacements.get(spec):
            return ReplaceableSeat(seat, [spec, *others], self._new_seat, self._seat_context.emit)
        return seat

    def _new_seat(self, spec: str) -> Seat:
        config = seat_config(self._settings, spec)
        return provider(config.provider).build(config, self._seat_context)


def _members(
    candidates: list[_BuiltSeat], perspectives: list[str], size: int | None
) -> list[Member]:
    if size is None:
        size = max(len(candidates), len(perspectives))
        size = _PERSPECTIVES_OF_ONE_MODEL if size == 1 else size
    if not MIN_SEATS <= size <= MAX_SEATS:
        raise CouncilError(
            f"A panel has {MIN_SEATS} to {MAX_SEATS} seats, not {size}.", "Set --size."
        )
    if len(perspectives) > size:
        raise CouncilError(
            f"{len(perspectives)} perspectives do not fit {size} seats.", "Raise --size."
        )
    seated = list(islice(cycle(candidates), size))
    sharing = Counter(id(each.seat) for each in seated)
    same_name = Counter(each.name for each in seated)
    taken = {*perspectives, *(each.perspective for each in seated)}
    spare = cycle([each for each in PERSPECTIVES if each not in taken] or PERSPECTIVES)
    members: list[Member] = []
    for place, candidate in enumerate(seated):
        view = perspectives[place] if place < len(perspectives) else None
        view = view or (candidate.perspective if place < len(candidates) else None)
        shared = sharing[id(candidate.seat)] > 1
        view = view or (next(spare) if shared else None)
        suffix = (view if shared else candidate.seat.traits.model) or ""
        name = f"{candidate.name} {suffix}" if same_name[candidate.name] > 1 else candidate.name
        members.append(_member(candidate, name, view, members))
    return members


def _chair(candidate: _BuiltSeat, members: list[Member]) -> Member:
    seated = (member for member in members if member.seat is candidate.seat)
    return next(seated, None) or _member(candidate, candidate.name, None, members)


def _invoker(members: list[Member], environ: Environ) -> Member | None:
    """The member on the coding agent that is running council, if it has a seat."""
    for member in members:
        name = member.info.provider
        if name in PROVIDER_NAMES and any(map(environ.get, provider(name).invoked_by)):
            return member
    return None


def _member(candidate: _BuiltSeat, name: str, view: str | None, others: list[Member]) -> Member:
    """Makes a member, with a name that is unique and safe as a file name."""
    name = slug(name) or "seat"
    while name in [other.name for other in others]:
        name = f"{name}-{len(others) + 1}"
    traits = candidate.seat.traits
    info = SeatInfo(
        name=name,
        provider=traits.provider,
        model=traits.model,
        perspective=view,
        embedded=traits.embedded,
    )
    return Member(info, candidate.seat, digest(name, view, candidate.identity))
