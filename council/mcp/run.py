"""Runs one deliberation on a thread of its own.

Its git work would stall the server's loop, and it must be able to outlive the call that began it.
"""

import asyncio
import threading
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from contextlib import suppress

from council.app.log.recording import Recorded
from council.app.requests import Observer
from council.model.errors import CouncilError
from council.model.events import CallUpdate, Convened, Event, FindingRaised, Remark
from council.render.escape import plain


class BackgroundRun:
    def __init__(self, work: Callable[[Observer], Awaitable[Recorded]]) -> None:
        self.result: Future[Recorded] = Future()
        self.progress: list[str] = []  # only ever appended to, so any thread may read it
        self.remarks: list[str] = []
        self.stopping = False
        self._stop: Callable[[], object] = lambda: None
        self._thread = threading.Thread(target=lambda: asyncio.run(self._main(work)), daemon=True)
        self._thread.start()

    def stop(self) -> None:
        """Ends the calls in flight. Replies that have arrived stay in the spool."""
        if not self.stopping:  # a second cancellation would interrupt the clean-up
            self.stopping = True
            with suppress(RuntimeError):  # its loop has closed
                self._stop()

    def join(self, seconds: float | None = None) -> None:
        self._thread.join(seconds)

    async def _main(self, work: Callable[[Observer], Awaitable[Recorded]]) -> None:
        loop, task = asyncio.get_running_loop(), asyncio.current_task()
        assert task is not None
        self._stop = lambda: loop.call_soon_threadsafe(task.cancel)
        try:
            if self.stopping:
                raise asyncio.CancelledError
            self.result.set_result(await work(Observer(self._note, self._refuse)))
        except asyncio.CancelledError:
            remedy = "Call again to resume; the replies so far are kept."
            self.result.set_exception(CouncilError("The deliberation was stopped.", remedy))
        except Exception as error:
            self.result.set_exception(error)

    def _note(self, event: Event) -> None:
        match event:
            case Convened():
                seats = ", ".join(member.name for member in event.members)
                recipients = ", ".join(event.recipients)
                self.progress.append(f"Asking {seats}. The evidence goes to {recipients}.")
            case Remark():
                self.remarks.append(event.text)
                self.progress.append(event.text)
            case CallUpdate(state="streaming") if event.detail:
                self.progress.append(f"{event.seat}: {event.detail}")
            case FindingRaised():
                self.progress.append(plain(event.text))
            case CallUpdate(state="started" | "done" | "resumed" | "failed"):
                detail = f" ({event.detail})" if event.detail else ""
                self.progress.append(f"{event.seat}: {event.stage} {event.state}{detail}")

    def _refuse(self, question: str) -> bool:
        """Refuses to download the embedded model, since only the user can agree to that."""
        raise CouncilError(
            " ".join([*self.remarks[-1:], "An agent cannot agree to that."]),
            "The user can run `council decide --seat local` in a terminal once, or "
            "`council doctor` for other seats.",
        )
