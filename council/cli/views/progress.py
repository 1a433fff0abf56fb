"""Shows progress as plain lines on stderr, for logs and pipes."""

from council.cli import screen
from council.model.events import CallUpdate, Convened, Event, FindingRaised, Remark, Transfer
from council.model.text import count
from council.render.units import duration


def announcement(event: Convened) -> str:
    seats = ", ".join(member.name for member in event.members)
    evidence = f"{count(event.evidence_items, 'item')}, about {event.evidence_tokens:,} tokens"
    return f"Asking {seats}. The evidence ({evidence}) goes to {', '.join(event.recipients)}."


class PlainProgress:
    def __init__(self) -> None:
        self._tenths: dict[str, int] = {}

    def __call__(self, event: Event) -> None:
        match event:
            case Convened():
                screen.line(announcement(event), err=True)
            case Remark() | FindingRaised():
                screen.line(event.text, err=True)
            case Transfer() if (tenth := 10 * event.done // max(1, event.total)) > self._tenths.get(
                event.label, -1
            ):
                self._tenths[event.label] = tenth
                screen.line(f"{event.label}: {tenth * 10}%", err=True)
            case CallUpdate(state="streaming") if event.detail:
                screen.line(f"{event.seat}: {event.detail}", err=True)
            case CallUpdate(state="done" | "resumed" | "failed"):
                screen.line(f"{event.seat}: {event.stage} {_outcome(event)}", err=True)

    def close(self) -> None:
        pass


def _outcome(event: CallUpdate) -> str:
    if event.state == "failed":
        return f"failed after {duration(event.seconds)}. {event.detail}"
    how = f"in {duration(event.seconds)}, {count(event.tokens, 'token')}"
    if event.state == "resumed":
        how = "kept from an earlier run"
    return how + (f" ({event.detail})" if event.detail else "")
