"""Lets the seats of one server take turns once it has said that it is busy."""

import asyncio
from contextlib import suppress


class Turns:
    """The calls that a server turned away, in order. A call that it accepts never waits here."""

    def __init__(self) -> None:
        self._waiting: list[asyncio.Event] = []

    async def wait(self, seconds: float) -> None:
        """Wait until another call passes on its turn, or for this long at most."""
        self._waiting.append(turn := asyncio.Event())
        try:
            with suppress(TimeoutError):
                async with asyncio.timeout(seconds):
                    await turn.wait()
        finally:
            self._waiting.remove(turn)

    def pass_on(self) -> None:
        """Wake the call that has waited longest, since the server has finished another."""
        if turn := next((each for each in self._waiting if not each.is_set()), None):
            turn.set()
