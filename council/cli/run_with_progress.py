"""Runs a use case that calls models, showing its progress."""

import asyncio
import os
import signal
import sys
from collections.abc import Awaitable, Callable
from contextlib import closing
from typing import TypeVar

import typer

from council.app.requests import Observer
from council.cli import screen
from council.cli.views.board import AuditProgress, progress_display
from council.model.events import Emit, Event, ignore
from council.model.providers import AGENT_VARIABLES

T = TypeVar("T")

INTERRUPTED = "Interrupted. The replies so far are kept; run the same command to resume."


def run_with_progress(
    work: Callable[[Observer], Awaitable[T]],
    also: Emit = ignore,
    audit_progress: AuditProgress | None = None,
) -> T:
    """Runs the work and shows its progress. Every event is passed to `also` too."""
    display = audit_progress or progress_display()

    async def run(observer: Observer) -> T:
        return await work(observer)

    def emit(event: Event) -> None:
        display(event)
        also(event)

    try:
        with closing(display):
            return asyncio.run(run(Observer(emit, _confirm, _on_a_terminal())))
    except KeyboardInterrupt:
        screen.warn(INTERRUPTED)
        raise


def _on_a_terminal() -> bool:
    return sys.stdin.isatty() and sys.stderr.isatty()


def _confirm(question: str) -> bool:
    """Asks a yes-or-no question. Without a terminal it says yes, unless an agent runs council."""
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
    marks = ["AI_AGENT", *AGENT_VARIABLES]
    return any(map(os.environ.get, marks))
