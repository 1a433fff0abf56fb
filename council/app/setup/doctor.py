"""`council doctor`: which seats can sit on this machine, and what each of the others lacks."""

import shutil
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace

from council.app.panel.seating import found_size
from council.app.setup.context import SetupContext
from council.model.errors import CouncilError, NoSeats
from council.model.providers import PROVIDER_NAMES, REGISTERED, provider_of
from council.model.settings import Settings
from council.repo.repository import git_version
from council.seats.discovery import discover, probe_all
from council.seats.provider import Availability, SeatContext, provider
from council.seats.quarantine import quarantined

_OLDEST_GIT = (2, 30)


@dataclass(frozen=True)
class Ping:
    ok: bool
    seconds: float
    detail: str = ""
    remedy: str = ""


@dataclass(frozen=True, kw_only=True)
class SeatCheck(Availability):
    provider: str
    spec: str  # what to give `--seat`
    kind: str
    on_request: bool
    documented_only: bool
    configured: bool = False
    on_panel: bool = False
    resting: bool = False  # left out for a day after repeated failures
    ping: Ping | None = None


@dataclass(frozen=True)
class Report:
    seats: list[SeatCheck]
    panel: list[str] = field(default_factory=list)
    git: str | None = None
    in_repository: bool = False
    user_file: str = ""
    problems: list[str] = field(default_factory=list)  # these stop council from running


def run_doctor(setup: SetupContext) -> Report:
    git, problems = _git()
    try:
        settings = setup.settings
    except CouncilError as error:
        problems.append(setup.redact(str(error)))
        settings = Settings()
    probes = probe_all(PROVIDER_NAMES, setup.environ)
    failing = quarantined(setup.environ)
    panel = settings.named_panel or found_panel(setup, settings, probes)

    found = [_as_check(setup, name, probes[name]) for name in PROVIDER_NAMES]
    bare = {check.spec for check in found} - settings.seats.keys()
    seated = [*panel, settings.chair]
    named = dict.fromkeys(filter(None, [*settings.seats, *seated, *sorted(failing)]))
    checks = [
        _check(setup, settings, spec, probes)
        for spec in named
        if spec not in bare and (spec in settings.seats or provider_of(spec) in probes)
    ]
    # A configured seat may have a provider's name, and it is then the one that the name means.
    seats = [
        replace(check, on_panel=check.spec in seated, resting=check.spec in failing)
        if check.configured or check.spec not in settings.seats
        else check
        for check in [*checks, *found]
    ]
    return Report(seats, panel, git, setup.root is not None, str(setup.user_file), problems)


def found_panel(
    setup: SetupContext, settings: Settings, probes: dict[str, Availability] | None = None
) -> list[str]:
    """Return the specs that would be seated if none were named; empty if none is found."""
    size = found_size(settings.size, settings.perspectives)
    with suppress(NoSeats):
        return list(discover(SeatContext(setup.environ), size, quarantined(setup.environ), probes))
    return []


def check_seats(setup: SetupContext, specs: Iterable[str]) -> list[SeatCheck]:
    configs = {spec: setup.settings.seat_config(spec) for spec in specs}
    agents = {each.provider for each in configs.values() if REGISTERED[each.provider].kind == "cli"}
    probes = probe_all(agents, setup.environ)
    return [_check(setup, setup.settings, spec, probes) for spec in configs]


def _check(
    setup: SetupContext, settings: Settings, spec: str, probes: dict[str, Availability]
) -> SeatCheck:
    """Check one seat. It is ready if it can be built and, for a coding agent, is signed in."""
    config = settings.seat_config(spec)
    key = bool(setup.environ.get(config.api_key_env, "").strip()) if config.api_key_env else None
    found = Availability(True, "configured; only --ping reaches it", key_present=key)
    if REGISTERED[config.provider].kind == "cli" and not config.command:
        probed = probes[config.provider]
        found = replace(found, installed=True) if key and probed.installed else probed
    model = config.model
    try:
        if found.ready:
            model = provider(config.provider).build(config, SeatContext(setup.environ)).traits.model
    except CouncilError as error:
        found = replace(found, ready=False, detail=error.message.rstrip("."), remedy=error.remedy)
    check = _as_check(setup, config.provider, found)
    return replace(check, spec=spec, model=model, configured=spec in settings.seats)


def _as_check(setup: SetupContext, name: str, found: Availability) -> SeatCheck:
    offered = provider(name)
    found = replace(found, detail=setup.redact(found.detail), remedy=setup.redact(found.remedy))
    return SeatCheck(
        provider=name,
        spec=f"{name}:{found.model}" if found.model else name,
        kind=REGISTERED[name].kind,
        on_request=REGISTERED[name].on_request,
        documented_only=offered.documented_only,
        **asdict(replace(found, model=found.model or offered.default_model)),
    )


def _git() -> tuple[str | None, list[str]]:
    """Return git's version, and what is wrong with it."""
    if not shutil.which("git"):
        return None, ["git was not found. Install git 2.30 or later."]
    version = git_version()
    shown = ".".join(map(str, version))
    too_old = f"git {shown} is too old. Install git 2.30 or later."
    return shown, [too_old] if version < _OLDEST_GIT else []
