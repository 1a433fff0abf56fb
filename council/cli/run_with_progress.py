"""Runs a use case that calls models, showing its progress."""

import asyncio
import os
import signal
import sys
from collections.abc import Awaitable, Callable
from typing import TypeVar

import typer

from council.app.requests import REVISITING, Observer
from council.cli import screen
from council.cli.views.board import progress_display, show_audit_bar
from council.model.events import Emit, Event, Transfer, ignore
from council.model.providers import AGENT_VARIABLES

T = TypeVar("T")

INTERRUPTED = "Interrupted. The replies so far are kept; run the same command to resume."


def run_with_progress(work: Callable[[Observer], Awaitable[T]], also: Emit = ignore) -> T:
    """Runs the work and shows its progress. Every event is passed to `also` too."""
    display = progress_display()

    async def run(observer: Observer) -> T:
        try:
            return await work(observer)
        finally:
            display.close()

    def emit(event: Event) -> None:
        nonlocal display
        if isinstance(event, Transfer) and event.label == REVISITING:
            display.close()  # each of an audit's panels gets a display of its own
            show_audit_bar(event)
            display = progress_display()
        else:
            display(event)
        also(event)

    try:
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
