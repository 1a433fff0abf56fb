"""The queue for a model that answers one call at a time."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager


class Slot:
    """First come, first served, except that a call goes first if its prefix is the one in memory.

    The parts of a split diff are then read once each, rather than once for every member.
    """

    def __init__(self) -> None:
        self._waiting: dict[asyncio.Event, str] = {}
        self._holder: asyncio.Event | None = None

    @asynccontextmanager
    async def hold(self, prefix: str) -> AsyncIterator[None]:
        turn = asyncio.Event()
        self._waiting[turn] = prefix
        if self._holder is None:
            self._pass_on(prefix)
        try:
            await turn.wait()
            yield
        finally:
            del self._waiting[turn]
            if self._holder is turn:
                self._pass_on(prefix)

    def _pass_on(self, prefix: str) -> None:
        waiting = self._waiting
        self._holder = min(waiting, key=lambda turn: waiting[turn] != prefix, default=None)
        if self._holder:
            self._holder.set()
