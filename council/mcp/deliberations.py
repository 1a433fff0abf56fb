"""Ties tool calls to runs, so that a call which is repeated joins the run it began.

The conversation that an agent passes as context is part of a deliberation's input, and has usually
grown when the agent calls again. So the first one stays on disk until the verdict is delivered,
even if the server restarts.
"""

import asyncio
import threading
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from functools import partial

from council.app.deliberate.reuse import material_key
from council.app.evidence_request import evidence_request_for
from council.app.log.recording import Recorded
from council.app.requests import Observer
from council.app.workspace import Workspace
from council.evidence.collect import changes_of
from council.mcp import present, results
from council.mcp.run import BackgroundRun
from council.mcp.tools import DecideTool, NewPanelTool, PanelTool
from council.model.base import digest
from council.model.events import CallUpdate, Event
from council.model.limits import MAX_ADDED_BYTES
from council.repo import memo
from council.repo.patch import Patch
from council.repo.source_tree import SourceTree

BUDGET = 24_000  # characters of context
CUT = "[The start of this conversation was cut.]\n"
_HELD_SECONDS = 3_600
_MEMO_PREFIX = "mcp-attempt-"
_POLL_SECONDS = 0.1
_HEARTBEAT_SECONDS = 10
_REASON_SECONDS = 0.25  # the SDK cancels a handler just before it passes on the client's reason
_CLEAN_UP_SECONDS = 10
_FIRST_CONTEXT = (
    "This repeats an earlier call, so the panel was given that call's context, not the newer one. "
    "If it lacked a fact that matters, use `nudge`."
)


@dataclass
class ToolCall:
    """The client's side of one tool call."""

    report: Callable[[float, str], Awaitable[None]]
    timed_out: bool = False  # it gave up waiting, which is not a wish to stop


@dataclass(frozen=True)
class Attempt:
    code: str  # a fingerprint of the code that the panel was given
    context: str
    recorded: bool = False


class _SharedRun(BackgroundRun):
    """A run, and the calls that wait for it. It is kept for an hour, so it holds no workspace."""

    def __init__(
        self, key: str, workspace: Workspace, request: PanelTool, attempt: Attempt
    ) -> None:
        self.key, self.request, self.attempt = key, request, attempt
        self.began = time.monotonic()
        self.waiting = 0
        self.delivered = False
        super().__init__(partial(self._deliberate, workspace))

    @property
    def expired(self) -> bool:
        return self.result.done() and time.monotonic() - self.began > _HELD_SECONDS

    def answers(self, wanted: Attempt) -> bool:
        """Whether this run answers a repeated call.

        A question is the same after an edit, but a change under review is not.
        """
        if self.delivered or self.stopping:
            return False
        on_a_change = isinstance(self.request, DecideTool) and self.request.question is None
        return not on_a_change or self.attempt.code == wanted.code

    async def follow(self, caller: ToolCall, deadline: float) -> bool:
        """Relays progress until the run ends or the deadline passes. True if it ended."""
        told, sent, spoke = 0, 0, time.monotonic()
        ended = asyncio.wrap_future(self.result)
        ended.add_done_callback(lambda future: future.exception())  # `self.result` is read instead
        self.waiting += 1
        try:
            while True:
                await asyncio.wait([ended], timeout=_POLL_SECONDS)
                finished, now, news = ended.done(), time.monotonic(), self.progress[told:]
                told += len(news)
                if not news and now - spoke > _HEARTBEAT_SECONDS:
                    news = [f"Still at work after {now - self.began:.0f} s."]
                for line in news:
                    sent, spoke = sent + 1, now
                    await caller.report(sent, line)
                if finished or now >= deadline:
                    return finished
        finally:
            self.waiting -= 1

    def verdict(self, workspace: Workspace, warnings: list[str]) -> results.Deliberated:
        recorded = self.result.result()
        current = self.attempt.code == _code(workspace, self.request)
        return present.deliberated(recorded, [*warnings, *self.remarks], current)

    async def _deliberate(self, workspace: Workspace, outer: Observer) -> Recorded:
        def emit(event: Event) -> None:
            # Until a reply has been paid for, a retry loses nothing by sending its newer context.
            if isinstance(event, CallUpdate) and event.state == "done":
                memo.remember(workspace.repo, self.key, asdict(self.attempt))
            outer.emit(event)

        fresh = self.request.fresh and not self.attempt.recorded
        sent = self.request.model_copy(update={"fresh": fresh, "context": self.attempt.context})
        recorded = await sent.deliberate(workspace, replace(outer, emit=emit))
        memo.remember(workspace.repo, self.key, asdict(replace(self.attempt, recorded=True)))
        return recorded


_Joined = tuple[_SharedRun, Workspace, list[str]]  # with the call's workspace and its warnings


class Deliberations:
    def __init__(self, open_workspace: Callable[[], Workspace], wait_budget: float) -> None:
        self._open_workspace = open_workspace
        self._wait_budget = wait_budget
        self._runs: dict[str, _SharedRun] = {}
        self._lock = threading.Lock()

    async def call(self, request: PanelTool, caller: ToolCall) -> results.Deliberated:
        """The verdict or, once the wait budget is spent, word that the panel is still at work."""
        deadline = time.monotonic() + self._wait_budget
        joining = asyncio.ensure_future(asyncio.to_thread(self._join, request))
        try:
            shared, workspace, warnings = await asyncio.shield(joining)
            if not await shared.follow(caller, deadline):
                return present.running(shared.progress)
            if shared.result.exception():  # it is told once, and the next call tries again
                await asyncio.to_thread(self._forget, shared)
            result = await asyncio.to_thread(shared.verdict, workspace, warnings)
        except asyncio.CancelledError:
            later = asyncio.get_running_loop().call_later
            joining.add_done_callback(lambda _: later(_REASON_SECONDS, _leave, caller, joining))
            raise
        shared.delivered = True
        with suppress(OSError):
            (workspace.repo.cache_dir / shared.key).unlink()
        return result

    def close(self) -> None:
        """Stops every run, and waits for its seats' processes to end."""
        runs = list(self._runs.values())
        for run in runs:
            run.stop()
        for run in runs:
            run.join(_CLEAN_UP_SECONDS)

    def _forget(self, shared: _SharedRun) -> None:
        shared.join(_CLEAN_UP_SECONDS)  # `close` will no longer wait for it
        with self._lock:
            self._runs = {key: each for key, each in self._runs.items() if each is not shared}

    def _join(self, request: PanelTool) -> _Joined:
        workspace = self._open_workspace()
        repo, asked = workspace.repo, request.model_dump(mode="json", exclude={"context"})
        key = _MEMO_PREFIX + digest(type(request).__name__, asked, str(repo.git_dir), repo.branch())
        context = request.context if isinstance(request, NewPanelTool) else ""
        wanted = Attempt(_code(workspace, request), _fitted(workspace, context))
        with self._lock:
            self._runs = {k: each for k, each in self._runs.items() if not each.expired}
            shared = self._runs.get(key)
            if shared is None or not shared.answers(wanted):
                attempt = _attempt(workspace, key, shared, request, wanted)
                shared = self._runs[key] = _SharedRun(key, workspace, request, attempt)
        sent = shared.attempt.context
        if wanted.context and wanted.context != sent:
            return shared, workspace, [_FIRST_CONTEXT]
        cut = f"Only the last {BUDGET:,} characters of the context were sent."
        return shared, workspace, [cut] * sent.startswith(CUT)


def delete_expired_contexts(workspace: Workspace) -> None:
    for path in workspace.repo.cache_dir.glob(f"{_MEMO_PREFIX}*"):
        with suppress(OSError):
            if time.time() - path.stat().st_mtime > _HELD_SECONDS:
                path.unlink()


def _fitted(workspace: Workspace, context: str) -> str:
    """Redacts the context, then cuts it to its limit. Half a secret would not be recognised."""
    text = workspace.redact(context[-MAX_ADDED_BYTES:].encode(errors="replace").decode()).strip()
    return text if len(text) <= BUDGET else CUT + text[len(CUT) - BUDGET :]


def _attempt(
    workspace: Workspace, key: str, last: _SharedRun | None, request: PanelTool, wanted: Attempt
) -> Attempt:
    """What to send: the same as before, wherever that keeps replies from being bought again."""
    if last:
        last.stop()
        last.join(_CLEAN_UP_SECONDS)
    delete_expired_contexts(workspace)
    earlier = Attempt(**held) if (held := memo.recall(workspace.repo, key)) else None
    if last and last.delivered and not request.fresh:
        # A client may give up without saying so, and the verdict then reached nobody.
        sent = last.attempt.context.removeprefix(CUT)
        earlier = last.attempt if sent and sent in wanted.context else None
    return earlier if earlier and earlier.code == wanted.code else wanted


def _leave(caller: ToolCall, joining: "asyncio.Future[_Joined]") -> None:
    if not caller.timed_out and not joining.cancelled() and joining.exception() is None:
        shared, *_ = joining.result()
        if not shared.waiting:
            shared.stop()


def _code(workspace: Workspace, request: PanelTool) -> str:
    """A fingerprint of the code and files that the panel gets, which adding a record keeps."""
    if not isinstance(request, NewPanelTool):  # a nudge reuses the evidence of its verdict
        return ""
    evidence_request = evidence_request_for(workspace, request.subject(workspace))
    repo, subject = workspace.repo, evidence_request.subject
    code = SourceTree(repo, subject.tree, workspace.settings.records).fingerprint(".")
    edits = Patch(repo, subject.base, changes_of(repo, evidence_request)).edits
    return material_key(workspace, evidence_request, (code, edits))
