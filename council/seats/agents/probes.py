"""Whether an agent is installed and signed in, learnt without calling a model."""

import json
import shlex
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from council.seats.agents.catalog import Agent
from council.seats.agents.environment import find_program, seat_environment
from council.seats.agents.scratch import temp_root
from council.seats.provider import Availability, Environ

_PATIENCE = 10  # seconds


def probe(agent: Agent, environ: Environ) -> Availability:
    if not agent.program:
        return Availability(False, "needs a `command` in your settings")
    if not find_program(agent.program, environ):
        return Availability(False, "not installed", install_remedy(agent), installed=False)
    key = next((name for name in agent.key_variables if environ.get(name, "").strip()), None)
    key_present = key is not None if agent.key_variables else None
    login = signed_in(agent, environ)
    if login or key:
        ready, detail = True, "signed in" if login else f"{key} is set"
    elif agent.name in _CHECKS:
        ready, detail = False, "not signed in" if login is False else "no sign-in was found"
    else:
        ready, detail = True, "installed; its sign-in cannot be checked"
    remedy = "" if ready else login_remedy(agent)
    return Availability(ready, detail, remedy, True, login, key_present)


def signed_in(agent: Agent, environ: Environ) -> bool | None:
    """Whether it has a login of its own, API keys in the environment aside. None if unknown."""
    check = _CHECKS.get(agent.name)
    keyless = {name: value for name, value in environ.items() if not name.endswith("_API_KEY")}
    return check(agent, keyless) if check else None


def install_remedy(agent: Agent) -> str:
    return f"Install it with `{shlex.join(agent.install)}`."


def login_remedy(agent: Agent) -> str:
    if not agent.login:
        return "Name its key's variable with `api_key_env` in your settings."
    advice = f"Sign in with `{shlex.join(agent.login)}`"
    return f"{advice}, or set {agent.key_variables[0]}." if agent.key_variables else f"{advice}."


def consult(
    agent: Agent, environ: Environ, *arguments: str, patience: float = _PATIENCE
) -> tuple[int, str] | None:
    """The exit code and output of a free subcommand; None if it would not run or finish."""
    if not (program := find_program(agent.program, environ)):
        return None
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
                timeout=patience,
            )
        except (OSError, subprocess.TimeoutExpired):
            return None
        output.seek(0)
        return code, output.read().decode(errors="replace")


def home_folder(environ: Environ, variable: str, default: str) -> Path:
    """An agent's settings folder: the one its variable names, or `default` under the home."""
    home = environ.get("HOME") or environ.get("USERPROFILE") or Path.home()
    return Path(environ.get(variable) or Path(home, default))


def read_settings(file: Path) -> dict[str, Any]:
    """Another program's JSON settings, which may have lines of comment; empty if unreadable."""
    try:
        lines = file.read_text(encoding="utf-8-sig").splitlines()
        settings = json.loads("\n".join(row for row in lines if not row.lstrip().startswith("//")))
    except (OSError, ValueError):
        return {}
    return settings if isinstance(settings, dict) else {}


def _status(*arguments: str) -> Callable[[Agent, Environ], bool | None]:
    def check(agent: Agent, environ: Environ) -> bool | None:
        answer = consult(agent, environ, *arguments)
        return answer[0] == 0 if answer else None

    return check


def _chosen_method(folder: Path) -> object:
    chosen: Any = read_settings(folder / "settings.json")
    for key in ("security", "auth", "selectedType"):
        chosen = chosen.get(key) if isinstance(chosen, dict) else None
    return chosen


def _gemini(agent: Agent, environ: Environ) -> bool:
    folder = home_folder(environ, "GEMINI_CLI_HOME", "") / ".gemini"
    return bool(_chosen_method(folder)) or (folder / "oauth_creds.json").is_file()


def _qwen(agent: Agent, environ: Environ) -> bool:
    # Qwen's own OAuth service has closed.
    return _chosen_method(home_folder(environ, "QWEN_HOME", ".qwen")) not in (None, "qwen-oauth")


def _opencode(agent: Agent, environ: Environ) -> bool:
    data = home_folder(environ, "XDG_DATA_HOME", ".local/share")
    return bool(read_settings(data / "opencode" / "auth.json"))


def _copilot(agent: Agent, environ: Environ) -> bool | None:
    settings = read_settings(home_folder(environ, "COPILOT_HOME", ".copilot") / "config.json")
    # It can also borrow the login of `gh`, which nothing here would show.
    return bool(settings.get("loggedInUsers")) or None


def _pi(agent: Agent, environ: Environ) -> bool:
    folder = home_folder(environ, "PI_CODING_AGENT_DIR", ".pi/agent")
    return bool(read_settings(folder / "auth.json") or read_settings(folder / "models.json"))


def _droid(agent: Agent, environ: Environ) -> bool | None:
    files = home_folder(environ, "", ".factory").glob("auth.*")
    return any(file.suffix != ".lock" for file in files) or None


_CHECKS: dict[str, Callable[[Agent, Environ], bool | None]] = {
    "claude": _status("auth", "status"),
    "codex": _status("login", "status"),
    "gemini": _gemini,
    "opencode": _opencode,
    "qwen": _qwen,
    "copilot": _copilot,
    "pi": _pi,
    "droid": _droid,
}
