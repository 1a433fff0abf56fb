"""Prints a backtest's figures."""

from collections import Counter
from collections.abc import Callable, Sequence

from council.app.backtest.changes import ChangesReport
from council.app.backtest.figures import Figure
from council.app.backtest.judges import BareDiffComparison, JudgeScore
from council.app.backtest.questions import QuestionsReport
from council.app.backtest.runner import BacktestProgress
from council.cli import screen
from council.model.text import count
from council.render.units import duration, money


def show_backtest(report: ChangesReport | QuestionsReport) -> None:
    run = report.run
    if run.finished and isinstance(report, ChangesReport):
        _show_changes(report)
    elif run.finished and isinstance(report, QuestionsReport):
        _show_questions(report)
    if run.finished < run.planned:
        why = f" The run stopped, as {run.stopped}." if run.stopped else ""
        done = f"{run.finished} of {count(run.planned, 'case')} finished.{why}"
        screen.paragraph(f"{done} The same command, without --report, runs the rest.", "warn")
    if run.failed:
        failed = count(run.failed, "case")
        screen.paragraph(f"{failed} had no verdict. The next run asks again.", "warn")


def _show_changes(report: ChangesReport) -> None:
    labels = Counter(case.change.label for case in report.cases)
    drawn = f"{labels['reverted']} reverted, {labels['fixed']} quickly fixed, {labels['kept']} kept"
    _title(report.run, f"{count(len(report.cases), 'change')} ({drawn})")
    _show_scores(report.scores)
    if report.comparison:
        _show_comparison(report.comparison)
    for note in report.notes:
        screen.paragraph(note)
    screen.paragraph(
        "Brackets are 95% intervals. The margin is caught less false alarms, in points: while its "
        "interval includes 0, these cases do not show that the judge beats a guess. Inconclusive "
        "and failed cases count as not flagged.",
        "dim",
    )


def _show_scores(scores: list[JudgeScore]) -> None:
    _table(
        ["caught", "false alarms", "margin", "inconclusive", "failed"],
        [
            [
                *(each.judge, _share(each.caught), _share(each.false_alarms), _points(each.margin)),
                *(str(each.inconclusive), str(each.failed)),
            ]
            for each in scores
        ],
    )
    _expenses([(each.judge, each.seconds, each.cost_usd) for each in scores])


def _show_comparison(comparison: BareDiffComparison) -> None:
    screen.paragraph("The same changes, with the bare diff", "bold")
    screen.line()
    _show_scores(comparison.scores)
    _table(
        ["right only with the evidence", "right only with the bare diff"],
        [
            [each.judge, str(each.only_with_evidence), str(each.only_with_bare_diff)]
            for each in comparison.disagreements
        ],
    )
    full, bare = (x.value or 0 for x in (comparison.evidence_tokens, comparison.bare_diff_tokens))
    screen.paragraph(
        f"A case has {full:,.0f} tokens of evidence on average, and its bare diff {bare:,.0f}. "
        "A seat that reads files for itself can do so in both."
    )


def _show_questions(report: QuestionsReport) -> None:
    _title(report.run, count(len(report.questions), "question"))
    _table(
        ["the seat covered", "the verdict covered", "words", "won-tied-lost", "failed"],
        [
            [
                *(each.seat, _share(each.seat_covered), _share(each.verdict_covered)),
                f"{each.words.value or 0:.0f}",
                *(f"{each.verdict_won}-{each.tied}-{each.seat_won}", str(each.failed)),
            ]
            for each in report.scores
        ],
    )
    alone = [(each.seat, each.seconds, each.cost_usd) for each in report.scores]
    _expenses([*alone, ("the verdict", report.seconds, report.cost_usd)])
    screen.paragraph(
        "Each row cuts that seat's opinion and the verdict to the same number of words, then "
        "counts the expected considerations in each. Won, tied and lost are the verdict's, by "
        "question. Brackets are 95% intervals. Where either failed, neither scores.",
        "dim",
    )


def _title(run: BacktestProgress, cases: str) -> None:
    models = ", ".join(dict.fromkeys(seat.spec for seat in run.panel))
    screen.paragraph(f"{cases}, {'with' if run.history else 'without'} history evidence", "bold")
    screen.paragraph(f"Models: {models}", "dim")
    screen.line()


def _expenses(rows: list[tuple[str, Figure, Figure]]) -> None:
    _table(
        ["time a case", "cost a case"],
        [[name, _mean(seconds, duration), _mean(cost, money)] for name, seconds, cost in rows],
    )


def _table(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    cells: list[list[screen.Piece]] = [[(heading, "dim") for heading in ("", *headings)]]
    screen.table(cells + [[(name, "bold"), *figures] for name, *figures in rows])
    screen.line()


def _share(figure: Figure) -> str:
    if figure.value is None:
        return "-"
    hits = f"{round(figure.value * figure.n)}/{figure.n}"
    return f"{hits} {figure.value:.0%}{_interval(figure, lambda end: f'{100 * end:.0f}', '-')}"


def _points(figure: Figure) -> str:
    def points(value: float) -> str:
        return f"{round(100 * value):+}"

    return "-" if figure.value is None else points(figure.value) + _interval(figure, points)


def _mean(figure: Figure, shown: Callable[[float], str]) -> str:
    if figure.value is None:
        return "unknown"
    return f"{shown(figure.value)}{_interval(figure, shown)} n={figure.n}"


def _interval(figure: Figure, shown: Callable[[float], str], joint: str = " to ") -> str:
    if figure.low is None or figure.high is None:
        return ""
    return f" [{shown(figure.low)}{joint}{shown(figure.high)}]"
