"""A decision is due when its change has needed several fixes."""

from collections.abc import Iterator

from council.model.due import DueReason
from council.staleness.change_fate import MOST_EXAMINED
from council.staleness.context import RuleContext

_FIXES_TO_ITS_LINES = 2
_FIXES_TO_ITS_FILES = 3
_SOON = 14 * 86_400


def find(context: RuleContext) -> Iterator[DueReason]:
    fate, span = context.fate, context.span
    if not fate or context.is_undone:
        return
    fixes = [commit for commit in reversed(span.since) if commit.is_fix]
    if len(fixes) < _FIXES_TO_ITS_LINES:
        return
    found = [each for each in fixes[:MOST_EXAMINED] if fate.lines_removed_by(each)]
    what = "Lines that it added were"
    if len(found) < _FIXES_TO_ITS_LINES:
        landed = max((each.time for each in span.delivered_by), default=fixes[0].time)
        found = [x for x in fixes if x.time - landed <= _SOON and fate.is_mainly_about_it(x)]
        what = "Soon after it, its files were" if len(found) >= _FIXES_TO_ITS_FILES else ""
    if what:
        text = f"{what} fixed {len(found)} times, last by {context.past.named(found[-1])}."
        yield DueReason("fixes", f"fixes:{found[-1].sha}", text, found[-1].sha)
