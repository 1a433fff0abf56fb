"""How to start one vendor's agent, and how to read what it prints."""

import json
import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from council.model.base import digest
from council.model.seat import JsonSchema
from council.model.settings import SeatConfig
from council.seats.agents.transcript import Transcript
from council.seats.provider import Environ, Provider

Event = dict[str, Any]
_WRITING = threading.Lock()


@dataclass(frozen=True)
class AgentCall:
    """One call, as an agent's command line needs to know it."""

    agent: "AgentAdapter"
    environ: Environ  # council's own, secrets and all
    config: SeatConfig
    prompt: str
    code: Path  # the snapshot
    work_dir: Path  # a folder with nothing of the repository's, the same in all of a seat's calls
    mark: str  # unique to this call
    effort: str | None
    max_output_tokens: int | None
    schema: JsonSchema | None  # None if the prompt carries it
    research: bool

    def write(self, name: str, content: str) -> str:
        """Write a file in `work_dir`, unless an earlier call did, and return its path."""
        file = self.work_dir / name
        with _WRITING:
            if not file.exists():
                file.parent.mkdir(exist_ok=True)
                file.write_text(content, encoding="utf-8", errors="replace")
        return str(file)

    def write_json(self, document: object) -> str:
        return self.write(f"{digest(document)}.json", json.dumps(document))


@dataclass(frozen=True)
class Launch:
    """The arguments and environment with which to start an agent for one call."""

    arguments: Sequence[str]
    variables: Mapping[str, str | None] = field(default_factory=dict)  # None removes one
    secrets: Sequence[str] = ()  # further variables to let through; `NAME_` is a prefix
    stdin: str | None = None  # in place of the prompt


@dataclass(frozen=True, kw_only=True)
class AgentAdapter(Provider):
    """Everything that differs from one coding agent to the next."""

    title: str
    program: str
    recipient: str = "the provider that {title} uses"  # who receives the code
    secret_prefixes: tuple[str, ...] = ()  # of the other secret variables that it may be given
    any_provider: bool = False  # takes `provider/model`, and is given only that provider's key
    status_command: str = ""  # a free subcommand that exits with 0 only when it is signed in
    check_login: Callable[[Environ], bool | None] | None = None  # by its files; None if unknown
    doubts_login: Callable[[Environ], bool] | None = None  # whether it is likely to be refused
    models_command: str = ""  # a free subcommand that lists its models
    read_models: Callable[[str], list[str]] = str.split
    launch: Callable[[AgentCall], Launch]  # may block
    read: Callable[[Event, Transcript], None] | None = None  # None: its output is not JSON lines
    # Called after a clean exit, with the output that was not events.
    finish: Callable[[AgentCall, str, Transcript], None] | None = None
    hopeless_retry: str | None = None  # a pattern on standard error: it is retrying in vain
    collision: str | None = None  # likewise, that it clashed with another copy as it started
    window: int = 110_000  # tokens, less room for its own instructions and the files it reads
    efforts: Mapping[str, str] = field(default_factory=dict)  # for the levels that it lacks
    native_schema: bool = False
    silent: bool = True  # it can think for minutes without printing anything
    reads_files: bool = True
    starts_in_snapshot: bool = False  # otherwise in `work_dir`, which holds no settings
    can_research: bool = False
    takes_model: bool = True
    at_sign: str = "@"  # how to write `@` so that it does not take `@path` for a file to attach

    @property
    def install_remedy(self) -> str:
        return f"Install it with `{self.install}`."

    @property
    def login_remedy(self) -> str:
        if not self.login:
            return "Name its key's variable with `api_key_env` in your settings."
        advice = f"Sign in with `{self.login}`"
        return f"{advice}, or set {self.key_variables[0]}." if self.key_variables else f"{advice}."


def option(name: str, value: object) -> list[str]:
    """Return an option with its value, or nothing if there is no value."""
    return [name, str(value)] if value else []
