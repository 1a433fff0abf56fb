"""Turns seat specs, settings and perspectives into the members of a panel."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import cycle, islice

from council.app.panel.replaceable import ReplaceableSeat
from council.app.requests import PanelRequest
from council.config.load import REPOSITORY_FILE, Configuration
from council.model.base import digest
from council.model.deliberation import Member
from council.model.errors import CouncilError
from council.model.limits import MAX_SEATS, MIN_SEATS
from council.model.providers import PROVIDER_NAMES, REGISTERED, provider_of
from council.model.seat import Seat, SeatInfo
from council.model.settings import SeatConfig, Settings
from council.model.text import clip, slug
from council.seats.discovery import discover
from council.seats.provider import Environ, SeatContext, provider
from council.seats.quarantine import quarantined

PERSPECTIVES = (
    *("correctness", "security", "maintainability", "skeptic"),
    *("performance", "operations", "user", "cost"),
)
_PERSPECTIVES_OF_ONE_MODEL = 3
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
    def panel(self) -> list[SeatInfo]:
        return [member.info for member in self.members]

    @property
    def seats(self) -> list[Seat]:
        """Each distinct seat once, the chair's included."""
        seats = {id(each.seat): each.seat for each in [*self.members, self.chair] if each}
        return list(seats.values())

    @property
    def replaced(self) -> list[Member]:
        """The members whose seat failed to authenticate and gave way to another."""
        return [m for m in self.members if isinstance(m.seat, ReplaceableSeat) and m.seat.replaced]


@dataclass(frozen=True)
class _BuiltSeat:
    name: str
    spec: str
    seat: Seat
    identity: object  # what, besides the perspective, decides its answers
    perspective: str | None = None


def seat_panel(settings: Settings, request: PanelRequest, seat_context: SeatContext) -> Seating:
    size = request.size if request.size is not None else None if request.seats else settings.size
    specs: Sequence[str | Seat] = request.seats or settings.named_panel
    chair = request.chair
    if chair is None and (not request.seats or settings.chair in request.seats):
        chair = settings.chair  # naming the seats also keeps the code from an unnamed chair
    perspectives = [clip(each, 80) for each in request.perspectives or settings.perspectives]
    discovered = not specs
    replacements: dict[str, list[str]] = {}
    if discovered:
        wanted = found_size(size, perspectives)
        replacements = discover(seat_context, wanted, quarantined(seat_context.environ))
        specs = list(replacements)
    elif request.seats and size is not None and size < len(specs):
        raise CouncilError(f"--size {size} is fewer than the {len(specs)} seats named.")

    build = _builder(settings, seat_context, replacements)
    candidates = [build(spec) for spec in specs]
    members = _members(candidates, perspectives, size)
    seated_as = {member.name: each.spec for member, each in zip(members, cycle(candidates))}
    chairing = _chair(build(chair), members) if chair else _invoker(members, seat_context.environ)
    return Seating(members, chairing, discovered, seated_as)


def found_size(size: int | None, perspectives: Sequence[str]) -> int:
    """How many seats to look for when none is named."""
    return size or max(len(perspectives), _PERSPECTIVES_OF_ONE_MODEL)


def named_by_user(configuration: Configuration, request: PanelRequest, seat: SeatConfig) -> bool:
    """Whether the request, a variable or the user's own file names that seat's provider."""
    settings = configuration.settings
    own = {key for key, origin in configuration.origins.items() if origin != REPOSITORY_FILE}
    if "seats" in own and seat in settings.seats.values():
        return True
    specs = [] if request.filled_in else [*request.seats, request.chair]
    if "panel" in own:
        specs += settings.panel
    if "chair" in own:
        specs.append(settings.chair)
    return any(
        settings.seat_config(spec) == seat
        for spec in specs
        if isinstance(spec, str) and provider_of(spec) in PROVIDER_NAMES
    )


def _builder(
    settings: Settings, seat_context: SeatContext, replacements: dict[str, list[str]]
) -> Callable[[str | Seat], _BuiltSeat]:
    """Builds each distinct seat once, so that members on one model share its connection."""
    seats: dict[str, Seat] = {}

    def new_seat(spec: str) -> Seat:
        config = settings.seat_config(spec)
        return provider(config.provider).build(config, seat_context)

    def build(spec: str | Seat) -> _BuiltSeat:
        if isinstance(spec, Seat):
            name = spec.traits.model or spec.traits.provider
            return _BuiltSeat(name, name, spec, (spec.traits.provider, spec.traits.model))
        config = settings.seat_config(spec)
        name = spec if spec in settings.seats else config.provider
        key = config.model_dump_json(exclude={"perspective"})
        if key not in seats:
            try:
                seats[key] = new_seat(spec)
            except CouncilError as error:
                raise CouncilError(f"Seat `{name}`: {error.message}", error.remedy) from None
            if others := replacements.get(spec):
                seats[key] = ReplaceableSeat(
                    seats[key], [spec, *others], new_seat, seat_context.emit
                )
        options = config.model_dump(exclude=_ANSWER_NEUTRAL, exclude_none=True)
        identity = (options, seats[key].traits.model)
        return _BuiltSeat(name, spec, seats[key], identity, config.perspective)

    return build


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
        if name in PROVIDER_NAMES and environ.get(REGISTERED[name].invoked_by):
            return member
    return None


def _member(candidate: _BuiltSeat, name: str, view: str | None, others: list[Member]) -> Member:
    """Makes a member, with a name that is unique and safe as a file name."""
    name = slug(name) or "seat"
    while name in [other.name for other in others]:
        name = f"{name}-{len(others) + 1}"
    return Member(name, candidate.seat, digest(name, view, candidate.identity), view)
