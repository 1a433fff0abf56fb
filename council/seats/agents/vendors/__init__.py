"""Each agent's command line and output format. docs/cli-seats.md says how each was verified."""

from council.seats.agents.vendors import (
    aider,
    claude,
    codex,
    command,
    copilot,
    droid,
    gemini,
    opencode,
    pi,
    qwen,
    unverified,
)

ADAPTERS = {
    "claude": claude.DIALECT,
    "codex": codex.DIALECT,
    "gemini": gemini.DIALECT,
    "opencode": opencode.DIALECT,
    "qwen": qwen.DIALECT,
    "copilot": copilot.DIALECT,
    "pi": pi.DIALECT,
    "droid": droid.DIALECT,
    "aider": aider.DIALECT,
    "antigravity": unverified.ANTIGRAVITY,
    "cursor": unverified.CURSOR,
    "goose": unverified.GOOSE,
    "amp": unverified.AMP,
    "command": command.DIALECT,
}
