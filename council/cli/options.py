"""Options that several commands share."""

import sys
from datetime import date, datetime
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from council.cli.completion import decision_ids, seat_names

Id = Annotated[
    str,
    Argument(
        metavar="ID",
        help="The full id, any unique part of it, or `last`.",
        autocompletion=decision_ids,
    ),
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


def read_context(source: str | None) -> str:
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
