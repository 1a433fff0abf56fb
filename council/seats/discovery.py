"""Finds seats when none are configured, without paying for a call."""

import os
import shutil
from collections.abc import Collection, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import chain

from council.model.errors import NoSeats
from council.model.events import Remark
from council.model.extras import install_hint
from council.model.limits import USUAL_SEATS
from council.model.providers import REGISTERED
from council.seats.provider import Availability, Environ, Provider, SeatContext, provider

_WAYS_WITHOUT_A_DOWNLOAD = (
    "Sign in to a coding agent, such as Claude Code, Codex or Gemini CLI: `council seats install`",
    "Set OPENAI_API_KEY, ANTHROPIC_API_KEY, GEMINI_API_KEY or OPENROUTER_API_KEY",
    "Run Ollama with a model: `ollama pull qwen3`",
    "Add a server: `council seats add openai-compatible:MODEL --base-url URL`",
)
WAYS_TO_GET_A_SEAT = (
    *_WAYS_WITHOUT_A_DOWNLOAD,
    f"Try the embedded model, which needs no account. {install_hint('local')}",
)
OTHER_SEATS = "".join(f"\n  - {way}" for way in _WAYS_WITHOUT_A_DOWNLOAD)
_KEYS_WITHHELD = (
    "Gemini CLI gives an MCP server only the keys that are named in its `env` in settings.json, "
    'such as "GEMINI_API_KEY": "$GEMINI_API_KEY". '
)


@dataclass(frozen=True)
class _PossibleSeat:
    spec: str
    family: str | None
    tier: int


def probe_all(names: Iterable[str], environ: Environ) -> dict[str, Availability]:
    """Probe these providers at once, so that the wait is that of the slowest."""
    providers = [provider(name) for name in names]

    def probe(each: Provider) -> Availability:
        try:
            return each.probe(environ)
        except OSError as error:  # one unreadable folder must not hide the other providers
            return Availability(False, f"could not be checked ({error.strerror or error})")

    with ThreadPoolExecutor(max(1, len(providers))) as pool:
        return dict(zip((each.name for each in providers), pool.map(probe, providers), strict=True))


def discover(
    seat_context: SeatContext,
    size: int | None,
    quarantined: Collection[str] = (),
    probed: Mapping[str, Availability] | None = None,
) -> dict[str, list[str]]:
    """Find the strongest seat of each family on this machine, avoiding quarantined ones.

    Each spec maps to the other ways to reach its family, the best first. `probed` holds the
    results of a caller that has probed the providers already.
    """
    environ = seat_context.environ
    findable = {name: each for name, each in REGISTERED.items() if not each.on_request}
    strong = [name for name, each in findable.items() if not each.fallback]
    fallbacks = [[name] for name, each in findable.items() if each.fallback]
    for names in [strong, *fallbacks]:
        found = probe_all(_worth_probing(names, environ), environ) if probed is None else probed
        offers = chain.from_iterable(_candidates(name, found.get(name)) for name in names)
        ranked = sorted(offers, key=lambda offer: offer.tier)
        if not (best := _one_per_family(ranked, size)):
            continue
        unfailing = [offer for offer in ranked if offer.spec not in quarantined]
        healthy = _one_per_family(unfailing, size)
        for spec in best:
            if spec in quarantined:
                seat_context.emit(Remark(_quarantine_notice(spec, replaced=bool(healthy))))
        return healthy or best
    ways = "".join(f"\n  - {way}" for way in WAYS_TO_GET_A_SEAT)
    hint = _KEYS_WITHHELD if environ.get("GEMINI_CLI") else ""
    raise NoSeats("No seat was found.", f"{hint}`council doctor` says why. To get one:{ways}")


def _worth_probing(names: list[str], environ: Environ) -> Iterator[str]:
    """Leave out the providers whose program or key is missing, without loading their code."""
    for name in names:
        program, keys = REGISTERED[name].program, REGISTERED[name].found_by
        installed = not program or shutil.which(program, path=environ.get("PATH", os.defpath))
        if installed and (not keys or any(map(environ.get, keys))):
            yield name


def _candidates(name: str, found: Availability | None) -> Iterator[_PossibleSeat]:
    """Yield a provider's seats. Subscriptions rank first, then keys, then the other agents."""
    if not (found and found.ready):
        return
    offered = provider(name)
    spec = f"{name}:{found.model}" if found.model else name
    if REGISTERED[name].kind == "cli":
        yield _PossibleSeat(spec, offered.family, 0 if found.signed_in and offered.family else 2)
        return
    yield _PossibleSeat(spec, offered.family, 1)
    for family, model in offered.other_families.items():
        yield _PossibleSeat(f"{name}:{model}", family, 1)


def _one_per_family(offers: list[_PossibleSeat], size: int | None) -> dict[str, list[str]]:
    """Map the best spec of each family to the rest of that family."""
    families: dict[str, list[str]] = {}
    for offer in offers:
        families.setdefault(offer.family or offer.spec, []).append(offer.spec)
    return {best: rest for best, *rest in list(families.values())[: max(1, size or USUAL_SEATS)]}


def _quarantine_notice(spec: str, replaced: bool) -> str:
    if replaced:
        until = "until `council doctor --ping` passes or a day goes by"
        return f"{spec} failed its last three runs, so it rests {until}."
    return f"{spec} failed its last three runs, but no seat as strong was found, so it sits anyway."
