"""What people add without a panel: `outcome`, `accept`, `reject`, `retire` and `record`."""

from datetime import date
from typing import Annotated, Literal

import typer
from typer import Argument, Option

from council.cli.commands import options as opt

app = typer.Typer()
Why = Annotated[
    str, Argument(metavar="WHY", help="The reason, for the record.", show_default=False)
]


@app.command()
def outcome(
    reference: opt.Id,
    rating: Annotated[
        Literal["good", "mixed", "bad"], Argument(metavar="good|mixed|bad", case_sensitive=False)
    ],
    text: Annotated[str, Argument(metavar="TEXT", help="What happened.", show_default=False)] = "",
    no_commit: opt.NoCommit = False,
    as_json: opt.Json = False,
) -> None:
    """Record what happened, beside what was predicted."""
    from council.app.log.rulings import outcome
    from council.app.workspace import Workspace
    from council.cli.views.recorded import show_recorded

    show_recorded(outcome(Workspace.open(), reference, rating, text, not no_commit), as_json)


@app.command()
def accept(
    reference: opt.Id,
    why: Why = "",
    review_by: opt.ReviewBy = None,
    no_commit: opt.NoCommit = False,
    as_json: opt.Json = False,
) -> None:
    """Accept a decision. With WHY, also settle what it is due for."""
    _rule("accept", reference, why, opt.day(review_by), no_commit, as_json)


@app.command()
def reject(
    reference: opt.Id, why: Why = "", no_commit: opt.NoCommit = False, as_json: opt.Json = False
) -> None:
    """Reject a decision."""
    _rule("reject", reference, why, None, no_commit, as_json)


@app.command()
def retire(
    reference: opt.Id, why: Why = "", no_commit: opt.NoCommit = False, as_json: opt.Json = False
) -> None:
    """Retire a decision that no longer applies."""
    _rule("retire", reference, why, None, no_commit, as_json)


@app.command()
def record(
    title: Annotated[str, Argument(metavar="TITLE", help="What was decided.")],
    why: Why = "",
    paths: Annotated[
        list[str] | None,
        Option(
            "--path", metavar="PATH", help="A file, folder or glob that it governs. Repeatable."
        ),
    ] = None,
    notes: opt.Notes = None,
    assumptions: Annotated[
        list[str] | None,
        Option("--assume", metavar="TEXT", help="Something it depends on. Repeatable."),
    ] = None,
    tripwires: Annotated[
        list[str] | None,
        Option("--tripwire", metavar="KIND:GLOB:VALUE", help="When to look again. Repeatable."),
    ] = None,
    supersedes: opt.Supersedes = None,
    review_by: opt.ReviewBy = None,
    no_commit: opt.NoCommit = False,
    as_json: opt.Json = False,
) -> None:
    """Record a decision made without a panel."""
    from council.app.log.rulings import record
    from council.app.workspace import Workspace
    from council.cli.views.recorded import show_recorded

    lists = (paths or (), notes or (), assumptions or (), tripwires or (), supersedes or ())
    show_recorded(
        record(Workspace.open(), title, why, *lists, opt.day(review_by), not no_commit), as_json
    )


def _rule(
    kind: Literal["accept", "reject", "retire"],
    reference: str,
    why: str,
    review_by: date | None,
    no_commit: bool,
    as_json: bool,
) -> None:
    from council.app.log.rulings import rule
    from council.app.workspace import Workspace
    from council.cli.views.recorded import show_recorded

    show_recorded(rule(Workspace.open(), kind, reference, why, review_by, not no_commit), as_json)
