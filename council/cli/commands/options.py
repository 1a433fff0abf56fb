"""Options that several commands share."""

import inspect
import sys
from collections.abc import Callable
from dataclasses import dataclass, is_dataclass
from datetime import date, datetime
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from council.cli.commands.completion import decision_ids, seat_names

if TYPE_CHECKING:
    from council.app.requests import PanelRequest, SubjectRequest

_ID_HELP = "The full id, any unique part of it, or `last`."
Id = Annotated[str, Argument(metavar="ID", help=_ID_HELP, autocompletion=decision_ids)]
OptionalId = Annotated[
    str | None, Argument(metavar="[ID]", help=_ID_HELP, autocompletion=decision_ids)
]
Owner = Annotated[
    str | None,
    Option("--owner", metavar="OWNER", help="Only the due decisions of this owner in CODEOWNERS."),
]
Json = Annotated[bool, Option("--json", help="Print the result as JSON.")]
NoCommit = Annotated[bool, Option("--no-commit", help="Write the record, but do not commit it.")]

Question = Annotated[
    str | None, Argument(metavar="QUESTION", help="Without one: should this change merge?")
]
Base = Annotated[
    str | None,
    Option(
        "--base", metavar="REF", help="Everything since the merge base with REF, edits included."
    ),
]
Staged = Annotated[bool, Option("--staged", help="What is staged in the index.")]
NoDiff = Annotated[bool, Option("--no-diff", help="Leave the branch's diff out of a question.")]
Files = Annotated[
    list[str] | None, Option("--file", metavar="PATH", help="Add a file. Repeatable.")
]
Notes = Annotated[
    list[str] | None, Option("--note", metavar="TEXT", help="Add a recorded fact. Repeatable.")
]
Context = Annotated[
    str | None,
    Option("--context", metavar="FILE|-", help="Add text that is sent but not recorded."),
]

Seats = Annotated[
    list[str] | None,
    Option(
        "--seat",
        metavar="SPEC",
        help="A configured name or provider[:model]. Repeatable.",
        autocompletion=seat_names,
    ),
]
Chair = Annotated[
    str | None,
    Option("--chair", metavar="SPEC", help="Who writes the synthesis.", autocompletion=seat_names),
]
Perspectives = Annotated[
    list[str] | None,
    Option("--perspective", metavar="NAME", help="What a seat looks at first. Repeatable."),
]
Size = Annotated[int | None, Option("--size", metavar="N", help="The number of seats, 2 to 8.")]
Choices = Annotated[
    list[str] | None,
    Option("--option", metavar="TEXT", help="A choice in a closed vote. Repeatable."),
]
Quick = Annotated[bool, Option("--quick", help="Opinions and the tally only.")]
Deep = Annotated[bool, Option("--deep", help="Always review, with high effort.")]
Research = Annotated[bool, Option("--research", help="Let seats that can search the web do so.")]
Fresh = Annotated[bool, Option("--fresh", help="Deliberate even if the input is unchanged.")]
Gate = Annotated[bool, Option("--gate", help="Exit with 1 unless the change is approved.")]
Live = Annotated[bool, Option("--live", help="Watch the panel work in a browser.")]
Supersedes = Annotated[
    list[str] | None,
    Option(
        "--supersedes",
        metavar="ID",
        help="A decision that this replaces.",
        autocompletion=decision_ids,
    ),
]
ReviewBy = Annotated[
    datetime | None,
    Option(
        "--review-by", formats=["%Y-%m-%d"], metavar="DATE", help="When it falls due for a look."
    ),
]


@dataclass(frozen=True)
class SubjectOptions:
    """The options that say what is under review, and what is added to it."""

    question: Question = None
    base: Base = None
    staged: Staged = False
    no_diff: NoDiff = False
    files: Files = None
    notes: Notes = None
    context: Context = None

    def request(self) -> "SubjectRequest":
        from council.app.requests import SubjectRequest

        added = (self.files or (), self.notes or (), read_context(self.context))
        return SubjectRequest(self.question, self.base, self.staged, self.no_diff, *added)


@dataclass(frozen=True)
class SeatOptions:
    """The options that say who deliberates, and how thoroughly."""

    seats: Seats = None
    chair: Chair = None
    perspectives: Perspectives = None
    size: Size = None
    quick: Quick = False
    deep: Deep = False

    def request(
        self, research: bool = False, fresh: bool = False, commit: bool = True
    ) -> "PanelRequest":
        from council.app.requests import PanelRequest

        members = (self.seats or (), self.chair, self.perspectives or (), self.size)
        return PanelRequest(*members, self.quick, self.deep, research, fresh, commit)


def with_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Lets a command take a dataclass of options as one parameter, which Typer cannot do."""
    groups: dict[str, Any] = {}
    parameters: list[inspect.Parameter] = []
    for name, parameter in inspect.signature(command).parameters.items():
        if is_dataclass(parameter.annotation):
            groups[name] = parameter.annotation
            parameters += inspect.signature(groups[name]).parameters.values()
        else:
            parameters.append(parameter)

    @wraps(command)
    def run(**given: Any) -> None:
        for name, group in groups.items():
            given[name] = group(*map(given.pop, inspect.signature(group).parameters))
        command(**given)

    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    return run


def read_context(source: str | None) -> str:
    """Reads the file that --context names, or standard input for `-`."""
    from council.model.limits import MAX_ADDED_BYTES
    from council.model.text_files import decode_text, read_text
    from council.privacy.redaction import without_file_secrets

    if not source:
        return ""
    if source == "-":
        content = sys.stdin.buffer.read(MAX_ADDED_BYTES + 1)
        text = decode_text(content, "Standard input", MAX_ADDED_BYTES)
    else:
        text = read_text(Path(source), source, MAX_ADDED_BYTES)
    return without_file_secrets(text, Path(source))


def day(moment: datetime | None) -> date | None:
    return moment.date() if moment else None
