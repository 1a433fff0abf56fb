"""The names under which version 0.1.0 kept backtest results, which were paid for.

Nothing is written under them any more, and nothing here may change.
"""

import re
from collections.abc import Iterator, Sequence

from council.model.base import digest
from council.model.deliberation import DeliberationInput
from council.model.evidence import EvidencePack
from council.repo.diff import FileChange, Hunk

_DEFINITION = re.compile(r"[A-Za-z_$]")  # what git takes for a hunk's heading


def old_name(
    inputs: DeliberationInput,
    shown: EvidencePack,
    changes: list[FileChange],
    panel: Sequence[object],
) -> str:
    """`inputs` holds all the evidence, and `shown` the part that the panel was given."""
    unread = sorted(omission.what for omission in inputs.pack.omitted if omission.unread)
    evidence = [(item.kind, item.text) for item in inputs.pack.items]
    no_notes_context_or_files = ((), "", ())
    material = (no_notes_context_or_files, unread, _patch(changes) if changes else evidence)
    case = digest((inputs.question, inputs.options, material), *panel)
    return digest("backtest", case, [item.text for item in shown.items])


def _patch(changes: list[FileChange]) -> str:
    return digest(
        [
            (
                change.path,
                change.old_path,
                change.new_mode,
                change.binary and change.after,
                [edit for hunk in change.hunks for edit in _edits(hunk)],
            )
            for change in changes
        ]
    )


def _edits(hunk: Hunk) -> Iterator[tuple[str, ...]]:
    """Changed lines, with their neighbours and function."""
    heading, marks = hunk.heading, ["|", *(line.mark for line in hunk.lines), "|"]
    for index, line in enumerate(hunk.lines):
        if line.mark != "+" and _DEFINITION.match(line.text):
            heading = line.text
        if line.mark != "|":
            yield line.mark, line.text, heading[:40].strip() if line.text[:1].isspace() else ""
        elif marks[index] != "|" or marks[index + 2] != "|":
            yield line.mark, line.text
