"""The CLI providers."""

from functools import partial

from council.model.errors import CouncilError
from council.model.seat import Seat
from council.model.settings import SeatConfig
from council.seats.agents.catalog import AGENTS, Agent
from council.seats.agents.probes import probe
from council.seats.provider import Provider, Venue


def _build(agent: Agent, config: SeatConfig, venue: Venue) -> Seat:
    raise CouncilError(f"{agent.title} cannot be seated yet.")


PROVIDERS = {
    name: Provider(
        name=name,
        kind="cli",
        build=partial(_build, agent),
        probe=partial(probe, agent),
        family=agent.family,
        key_variables=agent.key_variables,
        on_request=agent.on_request or agent.documented_only,
        documented_only=agent.documented_only,
        invoked_by=agent.invoked_by,
        login=agent.login,
        install=agent.install,
        upgrade=agent.upgrade,
        free_tier=agent.free_tier,
    )
    for name, agent in AGENTS.items()
}
