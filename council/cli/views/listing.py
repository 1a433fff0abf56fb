"""Lists of decisions in the terminal."""

from council.cli import screen
from council.model.state import Decision
from council.model.text import clip


def show_decisions(decisions: list[Decision]) -> None:
    screen.table([decision_row(decision) for decision in decisions])


def decision_row(decision: Decision) -> list[screen.Piece]:
    latest = decision.latest
    advice = clip(latest.verdict or "", 24) if latest and latest.seats else ""
    return [
        (decision.id, "id"),
        screen.toned(decision.status),
        screen.toned(advice),
        decision.title,
    ]
