"""The models that an agent offers, from those that will say without a paid call."""

import json
import re
from collections.abc import Callable

from council.model.errors import CouncilError
from council.model.settings import SeatConfig
from council.seats.agents.catalog import Agent
from council.seats.agents.environment import find_program
from council.seats.agents.probes import consult, install_remedy, login_remedy
from council.seats.provider import Environ


def _codex(output: str) -> list[str]:
    return [each["slug"] for each in json.loads(output)["models"] if each["visibility"] == "list"]


def _gemini(output: str) -> list[str]:
    return [each["id"] for each in json.loads(output)]


def _opencode(output: str) -> list[str]:
    return re.findall(r"^\S+/\S+", output, re.MULTILINE)


def _pi(output: str) -> list[str]:
    return ["/".join(row) for row in re.findall(r"^(\S+) +(\S+) +\d", output, re.MULTILINE)]


def _droid(output: str) -> list[str]:
    table = output.partition("Available Models:")[2].strip().partition("\n\n")[0]
    return [row.split()[0] for row in table.splitlines()]


LISTINGS: dict[str, tuple[str, Callable[[str], list[str]]]] = {
    "codex": ("debug models --bundled", _codex),
    "gemini": ("models --output-format json", _gemini),
    "opencode": ("models", _opencode),
    "pi": ("--list-models", _pi),
    "droid": ("exec --help", _droid),
}


def list_models(agent: Agent, config: SeatConfig, environ: Environ) -> list[str]:
    if not find_program(agent.program, environ):
        raise CouncilError(f"{agent.title} is not installed.", install_remedy(agent))
    arguments, parse = LISTINGS[agent.name]
    code, output = consult(agent, environ, *arguments.split(), patience=60) or (1, "")
    try:
        models = [] if code else parse(output)
    except (ValueError, LookupError, TypeError):
        models = []
    if not models:
        raise CouncilError(f"`{agent.program} {arguments}` listed no models.", login_remedy(agent))
    return models
