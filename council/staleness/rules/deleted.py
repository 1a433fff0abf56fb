"""A decision is due when at least half of its files were deleted, other than by a revert."""

from collections.abc import Iterator

from council.model.due import DueReason
from council.model.text import count
from council.staleness.context import RuleContext


def find(context: RuleContext) -> Iterator[DueReason]:
    gone = context.deletions
    if gone and not (context.fate and context.fate.reverted_by):
        last = max(gone)
        others = f" and {count(len(gone) - 1, 'other file')} were" if len(gone) > 1 else " was"
        text = f"{last.path}{others} deleted by {context.past.named(last.commit)}."
        yield DueReason("deleted", f"deleted:{last.commit.sha}", text, last.commit.sha, last.path)
