"""Prints how two verdicts of a decision differ."""

from collections.abc import Sequence

from council.cli import screen
from council.model.comparison import Comparison, FindingChange

_MARKS = {"same": "{}", "removed": "[-{}-]", "added": "{{+{}+}}"}


def show_comparison(comparison: Comparison) -> None:
    then, now = comparison.then, comparison.now
    for cause in comparison.causes:
        screen.paragraph(cause, indent=2)
    screen.line()
    rows: list[list[screen.Piece]] = [
        ["", (f"then ({then.date}, {then.kind})", "dim"), (f"now ({now.date}, {now.kind})", "dim")],
        ["verdict", screen.toned(then.verdict), screen.toned(now.verdict)],
        ["confidence", then.confidence if then.vote else "-", now.confidence],
    ]
    rows += [[each.seat, each.then or "-", each.now or "-"] for each in comparison.seats]
    screen.table(rows, indent=2)
    for seat in comparison.seats:
        if seat.moved_by:
            screen.paragraph(seat.moved_by, indent=2, lead=(f"{seat.seat} was moved by: ", "bold"))

    screen.line()
    screen.line(("Recommendation", "bold"), indent=2)
    if comparison.reworded:
        screen.side_by_side({"then": then.recommendation, "now": now.recommendation}, indent=4)
    else:
        runs = comparison.recommendation
        screen.flow([(_MARKS[run.change].format(run.text), run.change) for run in runs], indent=4)
    assumptions = [
        (each.state, " ".join(filter(None, [each.text, each.reason and f"({each.reason})"])))
        for each in comparison.assumptions
    ]
    _states("Assumptions", assumptions)
    _states("Findings", [(each.state, _finding(each)) for each in comparison.findings])


def _finding(change: FindingChange) -> str:
    parts = [change.id, f"{change.severity}:", change.title, change.place and f"· {change.place}"]
    return " ".join(filter(None, [*parts, change.grounds and f"({change.grounds})"]))


def _states(heading: str, rows: Sequence[tuple[str, str]]) -> None:
    if not rows:
        return
    screen.line()
    screen.line((heading, "bold"), indent=2)
    width = max(len(state) for state, _ in rows) + 2
    for state, text in rows:
        screen.paragraph(text, indent=4, lead=(state.ljust(width), screen.toned(state)[1]))
