"""Keeps the conversation that an agent passes as context, so that a retry sends the same text.

The context is part of a deliberation's input, and has usually grown when an agent calls again.
So the first one stays on disk until the verdict is delivered, even if the server restarts.
"""

import time
from contextlib import suppress
from dataclasses import asdict, dataclass

from council.app.workspace import Workspace
from council.model.limits import MAX_ADDED_BYTES
from council.repo import memo

BUDGET = 24_000  # characters
CUT = "[The start of this conversation was cut.]\n"
HELD_SECONDS = 3_600
_PREFIX = "mcp-attempt-"


@dataclass(frozen=True)
class Attempt:
    code: str  # a fingerprint of the code that the panel was given
    context: str
    recorded: bool = False


def fit(workspace: Workspace, context: str) -> str:
    """Redacts the context, then cuts it to the budget. Half a secret would not be recognised."""
    text = workspace.redact(context[-MAX_ADDED_BYTES:].encode(errors="replace").decode()).strip()
    return text if len(text) <= BUDGET else CUT + text[len(CUT) - BUDGET :]


def hold(workspace: Workspace, key: str, attempt: Attempt) -> None:
    memo.remember(workspace.repo, _PREFIX + key, asdict(attempt))


def held(workspace: Workspace, key: str) -> Attempt | None:
    sweep(workspace)
    found = memo.recall(workspace.repo, _PREFIX + key)
    return Attempt(**found) if found else None


def release(workspace: Workspace, key: str) -> None:
    with suppress(OSError):
        (workspace.repo.cache_dir / (_PREFIX + key)).unlink()


def sweep(workspace: Workspace) -> None:
    """Deletes the kept contexts that have expired."""
    for path in workspace.repo.cache_dir.glob(f"{_PREFIX}*"):
        with suppress(OSError):
            if time.time() - path.stat().st_mtime > HELD_SECONDS:
                path.unlink()
