"""Prints each seat's scores for `council stats`."""

from collections import defaultdict
from collections.abc import Callable

from council.cli import screen
from council.model.scoreboard import Mean, SeatScore, left_out
from council.render.units import duration, money

_LISTED = 20
_HEADINGS = (
    "",
    "sittings",
    "agreed with outcome",
    "dissent right",
    "peer rank",
    "flips",
    "time",
    "cost",
)


def show_scores(scores: list[SeatScore]) -> None:
    rows: list[list[screen.Piece]] = [[(heading, "dim") for heading in _HEADINGS]]
    rows += [
        [
            (score.name, "bold"),
            str(score.sittings),
            _share(score.agreement),
            _share(score.dissents_right),
            _mean(score.peer_rank, "{:.2f}".format),
            _share(score.flips),
            _mean(score.seconds, duration),
            _mean(score.cost_usd, money),
        ]
        for score in scores
    ]
    screen.table(rows)
    screen.line()
    screen.paragraph(
        "Peer rank runs from 0 (always last) to 1 (always first). Flips are changes of stance "
        "under a nudge. Agreement counts only what went ahead as the panel saw it, and turned "
        "out good or bad. --json lists the decisions behind every figure.",
        "dim",
    )
    _decisions("Scored", _who_was_right(scores))
    _decisions("Left out", left_out(scores))


def _who_was_right(scores: list[SeatScore]) -> dict[str, str]:
    names: dict[str, dict[str, list[str]]] = defaultdict(lambda: {"right": [], "wrong": []})
    for score in scores:
        for case in score.agreement.cases:
            names[case.decision]["right" if case.value else "wrong"].append(score.name)
    return {
        decision: "; ".join(f"{side}: {', '.join(who)}" for side, who in sides.items() if who)
        for decision, sides in sorted(names.items(), reverse=True)
    }


def _decisions(heading: str, texts: dict[str, str]) -> None:
    if texts:
        screen.heading(heading)
        rows = list(texts.items())
        screen.table([[(decision, "id"), text] for decision, text in rows[:_LISTED]], indent=2)
        if rest := rows[_LISTED:]:
            screen.line((f"and {len(rest):,} older", "dim"), indent=2)


def _share(figure: Mean) -> str:
    return f"{figure.total:.0f} of {figure.n}" if figure.n else "-"


def _mean(figure: Mean, shown: Callable[[float], str]) -> str:
    return "-" if figure.mean is None else f"{shown(figure.mean)} (n={figure.n})"
