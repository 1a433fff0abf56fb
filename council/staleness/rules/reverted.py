"""A decision is due when its change has been reverted."""

from collections.abc import Iterator

from council.model.due import DueReason
from council.staleness.context import RuleContext


def find(context: RuleContext) -> Iterator[DueReason]:
    if context.fate and (commit := context.fate.reverted_by):
        text = f"Its change was reverted by {context.past.named(commit)}."
        yield DueReason("reverted", f"reverted:{commit.sha}", text, commit.sha)
