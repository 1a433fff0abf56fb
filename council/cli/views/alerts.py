"""Prints that a decision was reverted, turned out badly or is due."""

from council.cli import screen
from council.model.state import Decision

_TONES = {"reverted": "bad", "bad outcome": "bad", "mixed outcome": "warn", "due": "warn"}


def status_of(decision: Decision) -> tuple[str, str]:
    """The status and its alerts in a few words, coloured by the gravest."""
    kinds = [alert.kind for alert in decision.alerts]
    if not kinds:
        return screen.toned(decision.status)
    return ", ".join([decision.status, *kinds]), _TONES[kinds[0]]


def show_alerts(decision: Decision, indent: int = 0) -> None:
    for alert in decision.alerts:
        lead = f"{alert.kind.capitalize():<7}  ", _TONES[alert.kind]
        screen.paragraph(alert.text, indent=indent, lead=lead)
