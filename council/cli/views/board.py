"""Shows progress on a terminal, as a bar for a long job or a table of seats and stages."""

import sys
import time

from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.spinner import Spinner
from rich.table import Table
from rich.text import Text

from council.cli import screen
from council.cli.views.progress import PlainProgress, announcement
from council.model.events import CallUpdate, Convened, Event, FindingRaised, Remark, Transfer
from council.model.text import clip
from council.render.escape import plain

_STAGES = ("opinion", "review", "synthesis")
_BAR_WIDTH = 30


class Board:
    def __init__(self) -> None:
        self._console = Console(stderr=True, highlight=False)
        self._seats: dict[str, dict[str, tuple[CallUpdate, float]]] = {}
        self._transfer: Transfer | None = None
        self._spinner = Spinner("dots", style="cyan")
        self._live = Live(console=self._console, get_renderable=self._draw, refresh_per_second=8)

    def __call__(self, event: Event) -> None:
        match event:
            case Convened():
                self._transfer = None
                self._seats = {member.name: {} for member in event.members}
                self._console.print(Text(plain(announcement(event)), "dim"))
            case Remark():
                if not self._seats:
                    self.close()
                self._console.print(Text(plain(event.text)))
                return  # a question may follow, and must not be drawn over
            case FindingRaised():
                tone = "red" if event.severity == "blocker" else "yellow"
                self._console.print(Text(plain(event.text), tone))
            case Transfer():
                self._transfer = event
            case CallUpdate():
                began = time.monotonic() - event.seconds
                self._seats.setdefault(event.seat, {})[event.stage] = (event, began)
                if event.state == "failed":
                    self._console.print(Text(plain(f"{event.seat}: {event.detail}"), "yellow"))
                elif event.state == "streaming" and event.detail:
                    self._console.print(Text(plain(f"{event.seat}: {event.detail}"), "dim"))
        self._live.start()

    def close(self) -> None:
        """Leaves the table on the screen, and removes a bar."""
        if self._live.is_started:
            self._live.transient = not self._seats
            self._live.stop()
            self._console.line(bool(self._seats))

    def _draw(self) -> RenderableType:
        if transfer := self._transfer:
            bar = ProgressBar(transfer.total, transfer.done, width=_BAR_WIDTH)
            return Group(
                Text(f"{transfer.label}: {transfer.done / max(1, transfer.total):.0%}"), bar
            )
        table = Table("", *_STAGES, box=None, header_style="dim", pad_edge=False, padding=(0, 2))
        for seat, calls in list(self._seats.items()):
            cells = [self._cell(*calls[stage]) if stage in calls else "" for stage in _STAGES]
            table.add_row(Text(seat, "bold"), *cells)
        return table

    def _cell(self, update: CallUpdate, began: float) -> Text:
        running = update.state in ("started", "streaming")
        seconds = time.monotonic() - began if running else update.seconds
        figures = f" {seconds:.1f} s" + (f" {update.tokens:,} tok" if update.tokens else "")
        if running:
            frames = self._spinner.frames
            return Text.assemble((frames[int(seconds * 10) % len(frames)], "cyan"), figures)
        if update.state == "failed":
            return Text.assemble(("✗ failed", "red"), (figures, "dim"))
        stance = f" {plain(clip(update.detail, 24))}".rstrip()
        return Text.assemble(
            ("✓", "green"), stance, (" kept" if update.state == "resumed" else figures, "dim")
        )


def progress_display() -> Board | PlainProgress:
    return Board() if sys.stderr.isatty() else PlainProgress()


def show_audit_bar(event: Transfer) -> None:
    filled = _BAR_WIDTH * event.done // event.total
    bar = [("#" * filled, "id"), ("-" * (_BAR_WIDTH - filled), "dim")]
    screen.line("[", *bar, f"] {event.done} of {event.total} done", err=True)
