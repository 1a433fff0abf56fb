"""The CLI providers."""

from functools import partial

from council.model.seat import Seat
from council.model.settings import SeatConfig
from council.seats.agents.catalog import AGENTS, Agent
from council.seats.agents.models import LISTINGS, list_models
from council.seats.agents.probes import probe
from council.seats.provider import Provider, SeatContext


def _build(agent: Agent, config: SeatConfig, seat_context: SeatContext) -> Seat:
    from council.seats.agents.seat import AgentSeat

    return AgentSeat(agent, config, seat_context)


PROVIDERS = {
    name: Provider(
        name=name,
        kind="cli",
        build=partial(_build, agent),
        probe=partial(probe, agent),
        family=agent.family,
        key_variables=agent.key_variables,
        list_models=partial(list_models, agent) if name in LISTINGS else None,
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
