"""Prints each seat's scores for `council stats`."""

from collections.abc import Callable

from council.cli import screen
from council.model.scoreboard import Mean, SeatScore
from council.render.units import duration, money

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
        "under a nudge. Agreement counts only decisions with a good or bad outcome.",
        "dim",
    )


def _share(figure: Mean) -> str:
    return f"{figure.total:.0f} of {figure.n}" if figure.n else "-"


def _mean(figure: Mean, shown: Callable[[float], str]) -> str:
    return "-" if figure.mean is None else f"{shown(figure.mean)} (n={figure.n})"
