"""`council seats install` and `login`: the vendors' own commands."""

import shlex
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass

from council.app.setup.context import SetupContext
from council.model.errors import CouncilError
from council.model.providers import PROVIDER_NAMES
from council.seats.agents.environment import find_program
from council.seats.discovery import probe_all
from council.seats.provider import Provider, provider


@dataclass(frozen=True)
class VendorCommand:
    provider: str
    action: str  # install, upgrade or login
    command: list[str]
    free_tier: bool

    @property
    def typed(self) -> str:
        return shlex.join(self.command)


def install_commands(setup: SetupContext, specs: Sequence[str], free: bool) -> list[VendorCommand]:
    """For the named agents, or for all: how to install each, or to upgrade it if it is there."""
    named = [provider(setup.settings.seat_config(spec).provider) for spec in specs]
    for each in named:
        if not each.install:
            raise _nothing_to("install", each, setup)
        if free and not each.free_tier:
            raise CouncilError(f"{each.name} has no free tier.", "Drop --free, or leave it out.")
    agents = {
        each.name: each
        for each in named or map(provider, PROVIDER_NAMES)
        if each.install and (each.free_tier or not free)
    }
    commands = []
    for name, found in probe_all(agents, setup.environ).items():
        agent = agents[name]
        action = "upgrade" if found.installed else "install"
        command = agent.upgrade if found.installed and agent.upgrade else agent.install
        commands.append(VendorCommand(name, action, shlex.split(command), agent.free_tier))
    return commands


def login_command(setup: SetupContext, spec: str) -> VendorCommand:
    agent = provider(setup.settings.seat_config(spec).provider)
    if not agent.login:
        raise _nothing_to("sign in to", agent, setup)
    command = shlex.split(agent.login)
    if not find_program(command[0], setup.environ):
        remedy = f"Run `council seats install {agent.name}`."
        raise CouncilError(f"{agent.name} is not installed.", remedy)
    return VendorCommand(agent.name, "login", command, agent.free_tier)


def run_command(setup: SetupContext, wanted: VendorCommand) -> None:
    """Run a vendor's command in the terminal. Its output is progress, so it goes to stderr."""
    name, *arguments = wanted.command
    if not (program := find_program(name, setup.environ)):
        raise CouncilError(f"`{wanted.typed}` needs {name}, which was not found.", "Install it.")
    # Agents and package managers obey the settings of the folder that they start in.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as empty:
        code = subprocess.call(
            [program, *arguments], cwd=empty, env=setup.environ, stdout=sys.stderr
        )
    if code:
        raise CouncilError(f"`{wanted.typed}` failed with exit code {code}.")


def _nothing_to(action: str, offered: Provider, setup: SetupContext) -> CouncilError:
    found = offered.probe(setup.environ)
    cause = f"{offered.name} has no program to {action} ({found.detail})."
    return CouncilError(cause, found.remedy)
