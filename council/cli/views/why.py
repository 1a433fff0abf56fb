"""Prints the decisions and the history behind some code."""

from council.app.log.why import Explanation
from council.cli import screen
from council.cli.views.alerts import show_alerts, status_of
from council.cli.views.listing import show_decisions
from council.relevance.ranking import LEADING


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
