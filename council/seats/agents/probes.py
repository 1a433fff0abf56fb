"""Learns about an installed agent from its settings and its free subcommands."""

import json
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from council.seats.agents.adapter import AgentAdapter
from council.seats.agents.environment import find_program, seat_environment
from council.seats.agents.scratch import temp_root
from council.seats.provider import Environ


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
