"""How to start one vendor's agent, and how to read what it prints."""

import json
import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from council.model.base import digest
from council.model.limits import MAX_REPLY_CHARS
from council.model.seat import FailureKind, JsonSchema, Progress, Usage
from council.model.settings import SeatConfig
from council.seats.failures import too_long
from council.seats.provider import Environ, Provider

Event = dict[str, Any]
_WRITING = threading.Lock()
_MAX_STREAMED = 10 * MAX_REPLY_CHARS  # thoughts and tool calls included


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


@dataclass(frozen=True)
class AgentFailure:
    """A failure that the agent's protocol reported. Its `kind` is set where the protocol says."""

    message: str
    status: int | None = None
    kind: FailureKind | None = None


_CUT = AgentFailure("Its reply was cut at the token limit", kind="reply")
_REFUSED = AgentFailure("The model refused to answer", kind="refused")
_ENDINGS = {"length": _CUT, "max_tokens": _CUT, "refusal": _REFUSED, "content-filter": _REFUSED}


@dataclass
class Transcript:
    progress: Progress
    text: str = ""
    model: str | None = None
    usage: Usage = field(default_factory=Usage)
    searched: bool = False
    sources: list[str] = field(default_factory=list)
    failure: AgentFailure | None = None
    began: bool = False  # the model has produced something
    finished: bool = False  # its closing event has come
    restarts: int = 0  # replies begun since it last used a tool
    _streamed: int = 0

    def working(self, fresh: str | None = "") -> None:
        """Note that the model itself, and not merely the program, is producing output."""
        self.began = True
        self._streamed += len(fresh or "")
        if self._streamed > _MAX_STREAMED:
            raise too_long()
        self.progress(len(fresh or ""))

    def set_reply(self, text: str) -> None:
        """Replace the reply so far."""
        if len(text) > MAX_REPLY_CHARS:
            raise too_long()
        self.text = text

    def count(
        self,
        prompt: int | None = None,
        output: int | None = None,
        cached: int | None = None,
        written: int | None = None,
        cost: float | None = None,
        *,
        apart: bool = False,  # the agent leaves cached and written tokens out of `prompt`
    ) -> None:
        """Add one request's usage. Agents give a cost of 0 for a model they cannot price."""
        if apart and prompt is not None:
            prompt += (cached or 0) + (written or 0)
        fresh = {
            "input_tokens": prompt,
            "output_tokens": output,
            "cached_tokens": cached,
            "cache_write_tokens": written,
            "cost_usd": cost or None,
        }
        totals = self.usage.model_dump()
        for name, value in fresh.items():
            if value is not None:
                totals[name] = (totals[name] or 0) + value
        self.usage = Usage(**totals)

    def close(self, reported: AgentFailure | None = None, reason: str = "") -> None:
        """Mark the call as finished, for the model's own `reason` if the agent passes that on.

        `reported` replaces any error seen on the way.
        """
        self.failure = _ENDINGS.get(reason, reported)
        self.finished = True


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
