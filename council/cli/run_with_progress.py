"""Runs a use case that calls models, showing its progress."""

import asyncio
import os
import signal
import sys
from collections.abc import Awaitable, Callable
from contextlib import closing
from typing import TYPE_CHECKING, TypeVar

import typer

from council.app.requests import Observer
from council.cli import screen
from council.cli.views.progress import PlainProgress
from council.model.errors import CouncilError
from council.model.events import Emit, Event, ignore

if TYPE_CHECKING:
    from council.app.log.recording import Recorded
    from council.app.workspace import Workspace
    from council.cli.views.board import Board

T = TypeVar("T")

_INTERRUPTED = "Interrupted. The replies so far are kept; run the same command to resume."


def run_with_progress(work: Callable[[Observer], Awaitable[T]], also: Emit = ignore) -> T:
    """`also` hears every event that the terminal does."""

    async def run(observer: Observer) -> T:
        return await work(observer)

    def emit(event: Event) -> None:
        display(event)
        also(event)

    try:
        with closing(_display()) as display:
            return asyncio.run(run(Observer(emit, _confirm, _on_a_terminal())))
    except KeyboardInterrupt:
        screen.warn(_INTERRUPTED)
        raise


def run_panel(
    work: Callable[[Observer], Awaitable["Recorded"]], workspace: "Workspace", live: bool
) -> "Recorded":
    """With `live`, a browser follows the panel too."""
    if not live:
        return run_with_progress(work)
    from council.cli.live import LivePage

    with closing(LivePage(workspace)) as page:
        try:
            recorded = run_with_progress(work, page)
        except CouncilError as error:
            page.show_failure(str(error))
            raise
        except KeyboardInterrupt:
            page.show_failure(_INTERRUPTED, interrupted=True)
            raise
        page.show_record(recorded.entry.meta.decision)
    return recorded


def _display() -> "Board | PlainProgress":
    if not sys.stderr.isatty():
        return PlainProgress()
    from council.cli.views.board import Board

    return Board()


def _on_a_terminal() -> bool:
    return sys.stdin.isatty() and sys.stderr.isatty()


def _confirm(question: str) -> bool:
    """With nobody there to ask, the answer is yes, unless a coding agent is running council."""
    if not _on_a_terminal():
        return not _run_by_an_agent()
    # asyncio's own handler would leave Ctrl-C unanswered until the question was.
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        return typer.confirm(question, default=True, err=True)
    except typer.Abort:
        raise KeyboardInterrupt from None
    finally:
        signal.signal(signal.SIGINT, handler)


def _run_by_an_agent() -> bool:
    from council.seats.registry import agent_variables

    marks = ["AI_AGENT", *agent_variables()]
    return any(map(os.environ.get, marks))
