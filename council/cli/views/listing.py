"""Prints the decisions as a table."""

from council.cli import screen
from council.cli.views.alerts import status_of
from council.model.state import Decision
from council.model.text import clip

_LONG_ID = 70


def show_decisions(decisions: list[Decision], indent: int = 0) -> None:
    """An ADR's id is its path. Where one would push the titles off the screen, ids come last."""
    id_last = any(decision.adr and len(decision.id) > _LONG_ID for decision in decisions)
    screen.table([_row(decision, id_last) for decision in decisions], indent)


def _row(decision: Decision, id_last: bool) -> list[screen.Piece]:
    latest = decision.latest
    advice = clip(latest.verdict or "", 24) if latest and latest.seats else ""
    label, its_id = (decision.label, "bold"), (decision.id, "id")
    summary: list[screen.Piece] = [status_of(decision), screen.toned(advice), decision.title]
    return [label, *summary, its_id] if id_last else [label, its_id, *summary]
