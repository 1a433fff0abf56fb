"""Prints the decisions that `list` and `why` find."""

from council.app.log.why import Explanation
from council.cli import screen
from council.cli.views.alerts import show_alerts, status_of
from council.model.state import Decision
from council.model.text import clip
from council.relevance.ranking import LEADING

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


def show_line_history(explanation: Explanation) -> None:
    if not explanation.history:
        screen.line(f"{explanation.place} is not a committed line. Give one as PATH:LINE.")
    for event in explanation.history:
        screen.line((event.headline, "warn" if event.is_revert else "bold"))
        if event.reason:
            screen.paragraph(event.reason, indent=2)


def show_explanation(explanation: Explanation) -> None:
    if explanation.history and not explanation.links:
        screen.line(f"No recorded decision bears on {explanation.place}. Its history:")
        screen.line()
        show_line_history(explanation)
        return
    if commit := explanation.commit:
        screen.line(
            (f"Last written by {commit.sha[:10]} on {commit.date}: {commit.subject}", "dim")
        )
    if not explanation.links:
        screen.line(f"No recorded decision bears on {explanation.place}.")
    for number, link in enumerate(explanation.links[:LEADING]):
        decision, latest = link.decision, link.decision.latest
        if number or commit:
            screen.line()
        screen.line(status_of(decision), "  ", (decision.title, "bold"))
        verdict = f" · the panel said {latest.verdict}" if latest and latest.seats else ""
        screen.line((decision.id, "id"), (f" · {link.relation}{verdict}", "dim"), indent=2)
        show_alerts(decision, indent=2)
        if link.advice:
            screen.paragraph(link.advice, indent=2)
    if rest := explanation.links[LEADING:]:
        screen.heading("Also")
        show_decisions([link.decision for link in rest], indent=2)
