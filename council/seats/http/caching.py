"""Decides which calls use a provider's prompt cache, and when they may be sent."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from council.model.base import digest
from council.model.seat import Request
from council.model.text import estimate_tokens

_LONGEST_HOLD = 15  # seconds; under the grace, so that waiting alone never gets a seat dropped


def prefix_key(request: Request) -> str:
    """Return a key that two calls share only if one can read what the other cached."""
    return digest(request.system, request.evidence, request.effort, request.research)


class PromptCache:
    """What one seat has asked its provider to keep. `floor` is the fewest tokens worth keeping."""

    def __init__(self, floor: int | None) -> None:
        self._floor = floor
        self._written: dict[str, asyncio.Event] = {}

    def is_worthwhile(self, request: Request) -> bool:
        """Whether to cache this prompt. A write costs extra, so a later call must read it."""
        if self._floor is None or not request.reused:
            return False
        if request.stage == "synthesis":
            return prefix_key(request) in self._written
        return estimate_tokens(request.evidence) >= self._floor

    @asynccontextmanager
    async def turn(self, request: Request, cached: bool) -> AsyncIterator[asyncio.Event]:
        """Hold a call until the first one with its prefix has begun to answer.

        An entry cannot be read before then, and both calls would pay to write it. The holder
        sets what is yielded when its own answer begins.
        """
        key, begun = prefix_key(request) if cached else "", asyncio.Event()
        while cached and (first := self._written.setdefault(key, begun)) is not begun:
            with suppress(TimeoutError):
                await asyncio.wait_for(first.wait(), _LONGEST_HOLD)
            if self._written.get(key) is first:
                break
        try:
            yield begun
        finally:
            if self._written.get(key) is begun and not begun.is_set():
                del self._written[key]  # it failed, so a waiting call writes instead
                begun.set()
