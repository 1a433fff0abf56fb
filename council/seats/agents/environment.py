"""What a seat's process inherits: no git variable, and no secret but its own."""

import os
import re
import shutil
from collections.abc import Iterable
from pathlib import Path

from council.seats.agents.catalog import AGENTS, Agent
from council.seats.provider import INSIDE_A_SEAT, Environ

_SECRET_NAME = re.compile(
    r"(?:KEYS?|TOKEN|SECRET|PASSW(?:OR)?D|CREDENTIALS?|WEBHOOK)(?:_|\d|$)|_(?:PAT|PASS|AUTH|DSN)$"
)
_SECRET_VALUE = re.compile(r"://[^\s/:@]*:[^\s/@]+@")
_WITHHELD = {
    *(name for agent in AGENTS.values() for name in agent.invoked_by),
    # These make an agent trust its folder, or approve every tool.
    *("COPILOT_ALLOW_ALL", "GEMINI_CLI_TRUST_WORKSPACE", "OPENCODE_PERMISSION"),
    # These point at the user's checkout, or join the session of the agent that called council.
    *("PWD", "OLDPWD", "INIT_CWD", "CLAUDE_PROJECT_DIR", "CLAUDE_CODE_SSE_PORT", "SSH_AUTH_SOCK"),
}
_WITHHELD_PREFIXES = ("GIT_", "GITHUB_", "ACTIONS_", "INPUT_", "GEMINI_CLI_IDE_", "QWEN_CODE_IDE_")


def seat_environment(agent: Agent, environ: Environ, also: Iterable[str] = ()) -> dict[str, str]:
    """`also` gives the names, or prefixes of names, of further secrets that this seat needs."""
    own = (*agent.key_variables, *agent.owns, *also)

    def passes(name: str, value: str) -> bool:
        if name in _WITHHELD or name.startswith("GIT_"):
            return False
        if name.startswith(own) and "_IDE_" not in name:
            return True
        secret = _SECRET_NAME.search(name) or (_SECRET_VALUE.search(value) and "PROXY" not in name)
        return not secret and not name.startswith(_WITHHELD_PREFIXES)

    kept = {name: value for name, value in environ.items() if passes(name.upper(), value)}
    return kept | {"PATH": _search_path(environ), "NO_COLOR": "1", INSIDE_A_SEAT: "1"}


def find_program(name: str, environ: Environ) -> str | None:
    """Never one in the current folder, where a repository could have put it."""
    found = shutil.which(name, path=_search_path(environ))
    return found if found and Path(found).is_absolute() else None


def _search_path(environ: Environ) -> str:
    folders = environ.get("PATH", os.defpath).split(os.pathsep)
    return os.pathsep.join(folder for folder in folders if Path(folder).is_absolute())
