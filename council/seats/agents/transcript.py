"""Collects the reply, usage and errors of one call to an agent."""

from dataclasses import dataclass, field

from council.model.limits import MAX_REPLY_CHARS
from council.model.seat import FailureKind, Progress, Usage
from council.seats.failures import too_long

_MAX_STREAMED = 10 * MAX_REPLY_CHARS  # thoughts and tool calls included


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
