"""`council backtest`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from council.cli.commands import options as opt

app = typer.Typer()

Cases = Annotated[
    int | None,
    Option(
        "--cases", metavar="N", min=1, help="How many: 20 changes, or all questions, unless set."
    ),
]
MaxLines = Annotated[
    int, Option("--max-lines", metavar="N", min=1, help="Draw no change larger than this.")
]
Questions = Annotated[
    Path | None,
    Option("--questions", metavar="FILE", help="Score these questions in place of past changes."),
]
NoHistory = Annotated[
    bool, Option("--no-history", help="Leave past commits and decisions out of the evidence.")
]
Compare = Annotated[
    bool, Option("--compare", help="Also score each change from its bare diff; doubles the calls.")
]
Minutes = Annotated[
    float | None, Option("--minutes", metavar="N", min=0, help="Start no case after this long.")
]
Report = Annotated[
    bool, Option("--report", help="Score the cases finished so far, and call no model.")
]


@app.command()
@opt.with_groups
def backtest(
    panel: opt.SeatOptions,
    cases: Cases = None,
    max_lines: MaxLines = 400,
    questions: Questions = None,
    no_history: NoHistory = False,
    compare: Compare = False,
    minutes: Minutes = None,
    report_only: Report = False,
    as_json: opt.Json = False,
) -> None:
    """Score a panel on this repository's past changes."""
    from council.app.backtest.changes import ChangesReport, backtest_changes
    from council.app.backtest.questions import QuestionsReport, backtest_questions
    from council.app.backtest.runner import BacktestRequest
    from council.app.requests import Observer
    from council.app.workspace import Workspace
    from council.cli import screen
    from council.cli.run_with_progress import run_with_progress
    from council.cli.views.backtest import show_backtest
    from council.model.errors import CouncilError, NoVerdict

    if compare and questions:
        raise CouncilError("--compare cannot go with --questions, as a question has no diff.")
    workspace = Workspace.open()
    request = BacktestRequest(
        panel.request(), cases, max_lines, not no_history, minutes, report_only, compare
    )

    async def work(observer: Observer) -> ChangesReport | QuestionsReport:
        if questions:
            return await backtest_questions(workspace, questions, request, observer)
        return await backtest_changes(workspace, request, observer)

    report = run_with_progress(work)
    if as_json:
        screen.as_json(report.as_json())
    else:
        show_backtest(report)
    if report.run.finished and report.run.failed == report.run.finished:
        raise NoVerdict("No case reached a verdict.", "Run `council doctor`, then this again.")
