"""A decision is due when its review date has passed, or when it is old and has no outcome."""

from collections.abc import Iterator
from datetime import date

from council.model.due import DueReason
from council.model.state import Decision
from council.staleness.context import RuleContext

_OUTCOME_EXPECTED_AFTER = 180  # days


def review_date(context: RuleContext) -> Iterator[DueReason]:
    day = context.decision.review_by
    if day and day < date.today():
        yield DueReason("review-date", f"review:{day}", f"Its review date, {day}, has passed.")


def no_outcome(context: RuleContext) -> Iterator[DueReason]:
    decision = context.decision
    age = (date.today() - decision.date).days if decision.date and not decision.adr else 0
    if age > _OUTCOME_EXPECTED_AFTER and not has_outcome(decision):
        yield DueReason("no-outcome", "no-outcome", f"It is {age} days old and has no outcome.")


def has_outcome(decision: Decision) -> bool:
    return any(entry.kind == "outcome" for entry in decision.entries)
