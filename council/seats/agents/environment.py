"""Builds the environment of an agent's process: no git variable, and no secret but its own."""

import os
import re
import shutil
from collections.abc import Iterable
from pathlib import Path

from council.model.providers import AGENT_VARIABLES
from council.seats.agents.adapter import AgentAdapter
from council.seats.provider import INSIDE_A_SEAT, Environ

_SECRET_NAME = re.compile(
    r"(?:KEYS?|TOKEN|SECRET|PASSW(?:OR)?D|CREDENTIALS?|WEBHOOK)(?:_|\d|$)|_(?:PAT|PASS|PWD|AUTH|DSN)$"
)
_SECRET_VALUE = re.compile(r"://[^\s/:@]*:[^\s/@]+@")
_WITHHELD = {
    # These make an agent trust its folder, or approve every tool.
    *("COPILOT_ALLOW_ALL", "GEMINI_CLI_TRUST_WORKSPACE", "OPENCODE_PERMISSION"),
    # These point at the user's checkout, or join the session of the agent that called council.
    *("PWD", "OLDPWD", "INIT_CWD", "CLAUDE_PROJECT_DIR", "CLAUDE_CODE_SSE_PORT", "SSH_AUTH_SOCK"),
    *AGENT_VARIABLES,
}
_WITHHELD_PREFIXES = (
    "GITHUB_",
    "GITLAB_",
    "CI_",
    "ACTIONS_",
    "INPUT_",
    "GEMINI_CLI_IDE_",
    "QWEN_CODE_IDE_",
)
_GOOGLE = ("GEMINI_", "GOOGLE_")
_PROVIDER_SECRETS = {
    "amazon-bedrock": ("AWS_",),
    "azure": ("AZURE_API_KEY", "AZURE_OPENAI_"),
    "bedrock": ("AWS_",),
    "gemini": _GOOGLE,
    "google": _GOOGLE,
    "google-vertex": _GOOGLE,
    "vertex_ai": _GOOGLE,
}


def seat_environment(
    agent: AgentAdapter, environ: Environ, also: Iterable[str] = ()
) -> dict[str, str]:
    """Return the variables that this agent may see.

    `also` names further secrets that it needs; a name ending in `_` is a prefix.
    """
    own = {name.upper() for name in (*agent.key_variables, *agent.secret_prefixes, *also)}
    prefixes = tuple(name for name in own if name.endswith("_"))

    def passes(name: str, value: str) -> bool:
        if name in _WITHHELD or name.startswith("GIT_"):
            return False
        if name in own or (name.startswith(prefixes) and "_IDE_" not in name):
            return True
        secret = _SECRET_NAME.search(name) or (_SECRET_VALUE.search(value) and "PROXY" not in name)
        return not secret and not name.startswith(_WITHHELD_PREFIXES)

    kept = {name: value for name, value in environ.items() if passes(name.upper(), value)}
    return kept | {"PATH": _search_path(environ), "NO_COLOR": "1", INSIDE_A_SEAT: "1"}


def provider_secrets(model: str) -> tuple[str, ...]:
    """Return the secret variables of the provider that `provider/model` names."""
    name, slash, _ = model.lower().partition("/")
    return _PROVIDER_SECRETS.get(name, (f"{name.replace('-', '_')}_api_key",)) if slash else ()


def find_program(name: str, environ: Environ) -> str | None:
    """Find a program on PATH, but not in the current folder, which a repository controls."""
    found = shutil.which(name, path=_search_path(environ))
    return found if found and Path(found).is_absolute() else None


def _search_path(environ: Environ) -> str:
    folders = environ.get("PATH", os.defpath).split(os.pathsep)
    return os.pathsep.join(folder for folder in folders if Path(folder).is_absolute())
