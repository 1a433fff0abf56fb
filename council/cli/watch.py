"""Runs a use case that calls models, showing its progress."""

import asyncio
import signal
import sys
from collections.abc import Awaitable, Callable
from contextlib import closing
from typing import TYPE_CHECKING, TypeVar

import typer

from council.app.requests import Observer
from council.cli import screen
from council.cli.views.progress import PlainProgress

if TYPE_CHECKING:
    from council.cli.views.board import Board

T = TypeVar("T")


def watch(work: Callable[[Observer], Awaitable[T]]) -> T:
    async def run(observer: Observer) -> T:
        return await work(observer)

    try:
        with closing(_display()) as display:
            return asyncio.run(run(Observer(display, _confirm)))
    except KeyboardInterrupt:
        screen.warn("Interrupted. The replies so far are kept; run the same command to resume.")
        raise


def _display() -> "Board | PlainProgress":
    if not sys.stderr.isatty():
        return PlainProgress()
    from council.cli.views.board import Board

    return Board()


def _confirm(question: str) -> bool:
    """With nobody there to ask, the answer is yes."""
    if not (sys.stdin.isatty() and sys.stderr.isatty()):
        return True
    # asyncio's own handler would leave Ctrl-C unanswered until the question was.
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        return typer.confirm(question, default=True, err=True)
    except typer.Abort:
        raise KeyboardInterrupt from None
    finally:
        signal.signal(signal.SIGINT, handler)
