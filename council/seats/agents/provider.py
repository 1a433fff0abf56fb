"""The provider that a coding agent's module defines, and how it learns about an installed agent."""

import json
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from council.model.errors import CouncilError
from council.model.seat import Seat
from council.model.settings import SeatConfig
from council.seats.agents.adapter import AgentAdapter
from council.seats.agents.environment import find_program, seat_environment
from council.seats.agents.scratch import temp_root
from council.seats.agents.seat import AgentSeat
from council.seats.provider import Availability, Environ, SeatContext

# For agents that may not honour `\@`. No parser takes the full-width sign for a mention.
WIDE_AT = "\uff20"


class AgentProvider(AgentAdapter):
    def build(self, config: SeatConfig, context: SeatContext) -> Seat:
        return AgentSeat(self, config, context)

    def probe(self, environ: Environ) -> Availability:
        if not self.program:
            return Availability(False, "needs a `command` in your settings")
        if not find_program(self.program, environ):
            return Availability(False, "not installed", self.install_remedy, installed=False)
        key = next((name for name in self.key_variables if environ.get(name, "").strip()), None)
        key_present = key is not None if self.key_variables else None
        login = signed_in(self, environ)
        if login or key:
            ready, detail = True, "signed in" if login else f"{key} is set"
        elif self.status_command or self.check_login:
            ready, detail = False, "not signed in" if login is False else "no sign-in was found"
        else:
            ready, detail = True, "installed; its sign-in cannot be checked"
        remedy = "" if ready else self.login_remedy
        if login and self.doubts_login and self.doubts_login(environ):
            login, detail = None, "signed in, but with a kind of account that it may refuse"
        return Availability(ready, detail, remedy, True, login, key_present)

    def list_models(self, config: SeatConfig, environ: Environ) -> list[str]:
        if not (arguments := self.models_command):
            remedy = f"Name any model that it accepts as {self.name}:MODEL."
            raise CouncilError(f"{self.name} cannot list its models.", remedy)
        if not find_program(self.program, environ):
            raise CouncilError(f"{self.title} is not installed.", self.install_remedy)
        code, output = run_subcommand(self, environ, *arguments.split(), timeout=60)
        try:
            models = self.read_models(output) if code == 0 else []
        except (ValueError, LookupError, TypeError):
            models = []
        if not models:
            raise CouncilError(f"`{self.program} {arguments}` listed no models.", self.login_remedy)
        return models


def signed_in(agent: AgentAdapter, environ: Environ) -> bool | None:
    """Return whether it has a login of its own, API keys aside; None if that is unknown."""
    keyless = {name: value for name, value in environ.items() if not name.endswith("_API_KEY")}
    if agent.status_command:
        code, _ = run_subcommand(agent, keyless, *agent.status_command.split())
        return None if code is None else code == 0
    return agent.check_login(keyless) if agent.check_login else None


def run_subcommand(
    agent: AgentAdapter, environ: Environ, *arguments: str, timeout: float = 10
) -> tuple[int | None, str]:
    """Run a free subcommand, and return its exit code (None if it did not finish) and output."""
    if not (program := find_program(agent.program, environ)):
        return None, ""
    # An empty folder, because agents obey the settings of the one they start in. A file, because
    # a child that outlived the agent would keep a pipe open.
    with (
        tempfile.TemporaryDirectory(dir=temp_root(), ignore_cleanup_errors=True) as empty,
        tempfile.TemporaryFile() as output,
    ):
        try:
            code = subprocess.call(
                [program, *arguments],
                cwd=empty,
                env=seat_environment(agent, environ),
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.DEVNULL,
                timeout=timeout,
            )
        except (OSError, subprocess.TimeoutExpired):
            return None, ""
        output.seek(0)
        return code, output.read().decode(errors="replace")


def home_folder(environ: Environ, variable: str, default: str) -> Path:
    """Return an agent's settings folder: the one its variable names, or `default` in the home."""
    home = environ.get("HOME") or environ.get("USERPROFILE") or Path.home()
    return Path(environ.get(variable) or Path(home, default))


def read_settings(file: Path) -> dict[str, Any]:
    """Read another program's JSON settings, which may have comment lines; empty if unreadable."""
    try:
        lines = file.read_text(encoding="utf-8-sig").splitlines()
        settings = json.loads("\n".join(row for row in lines if not row.lstrip().startswith("//")))
    except (OSError, ValueError):
        return {}
    return settings if isinstance(settings, dict) else {}


def script_install(url: str) -> str:
    return f"bash -o pipefail -c 'curl -fsSL {url} | bash'"
