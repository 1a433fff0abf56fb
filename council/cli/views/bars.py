"""Shows the progress of long jobs on stderr, as bars."""

import sys

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TaskID, TextColumn

from council.app.requests import REVISITING
from council.cli import screen
from council.cli.views.board import Board
from council.cli.views.progress import PlainProgress
from council.model.events import Event, Transfer

_WIDTH = 30


class Bars:
    """A bar for each job on a terminal, which goes away on `close`."""

    def __init__(self) -> None:
        columns = (TextColumn("{task.description}"), BarColumn(_WIDTH), MofNCompleteColumn())
        self._progress = Progress(*columns, console=Console(stderr=True), transient=True)
        self._jobs: dict[str, TaskID] = {}

    def __call__(self, event: Event) -> None:
        if not isinstance(event, Transfer):
            self.close()  # a question may follow, and must not be drawn over
            PlainProgress()(event)
            return
        if event.label not in self._jobs:
            self._jobs[event.label] = self._progress.add_task(event.label)
        self._progress.update(self._jobs[event.label], completed=event.done, total=event.total)
        self._progress.start()

    def close(self) -> None:
        self._progress.stop()


def job_progress() -> Bars | PlainProgress:
    return Bars() if sys.stderr.isatty() else PlainProgress()


def panel_progress() -> Board | PlainProgress:
    return Board() if sys.stderr.isatty() else PlainProgress()


class AuditProgress:
    """Shows the preparation, and then a bar for the whole audit above each panel's progress."""

    def __init__(self) -> None:
        self._step: Bars | Board | PlainProgress = job_progress()

    def __call__(self, event: Event) -> None:
        if not (isinstance(event, Transfer) and event.label == REVISITING):
            self._step(event)
            return
        self._step.close()
        self._step = panel_progress()
        filled = _WIDTH * event.done // event.total
        bar = [("#" * filled, "id"), ("-" * (_WIDTH - filled), "dim")]
        screen.line("[", *bar, f"] {event.done} of {event.total} done", err=True)

    def close(self) -> None:
        self._step.close()
