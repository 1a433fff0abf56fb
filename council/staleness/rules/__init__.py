"""The reasons why a decision can be due. To add one, write its module and list it in `RULES`."""

import shlex
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

from council.model.due import DueReason
from council.model.state import Decision
from council.staleness.context import RuleContext
from council.staleness.rules import calendar, churn, deleted, drift, fixes, reverted, tripwire


@dataclass(frozen=True)
class Rule:
    find: Callable[[RuleContext], Iterable[DueReason]]
    urgency: int  # `due` lists the decisions with the lowest number first
    command: str = "council revisit {id}"  # what to run next
    command_if_no_outcome: str = ""  # replaces `command` until the decision has an outcome
    about_code: bool = True  # if so, a revisit or an outcome reports it as an event
    on_proposals: bool = False  # whether `due` also reports it for a proposed ADR


# By the `kind` of the reasons that each rule finds. A decision's reasons are shown in this order.
RULES = {
    "reverted": Rule(
        reverted.find,
        urgency=1,
        command="council retire {id}",
        command_if_no_outcome="council outcome {id} bad",
    ),
    "deleted": Rule(deleted.find, urgency=3, command="council retire {id}"),
    "drift": Rule(drift.drift, urgency=4, on_proposals=True),
    "shipped": Rule(drift.shipped, urgency=7, command="council accept {id}", on_proposals=True),
    "fixes": Rule(fixes.find, urgency=5),
    "churn": Rule(churn.find, urgency=6),
    "tripwire": Rule(tripwire.find, urgency=2),
    "review-date": Rule(calendar.review_date, urgency=8, about_code=False),
    "no-outcome": Rule(
        calendar.no_outcome,
        urgency=9,
        command="council outcome {id} good|mixed|bad",
        about_code=False,
    ),
}


def with_command(decision: Decision, reason: DueReason) -> DueReason:
    """Adds the command that deals with the reason."""
    rule = RULES[reason.kind]
    command = rule.command
    if rule.command_if_no_outcome and not calendar.has_outcome(decision):
        command = rule.command_if_no_outcome
    return replace(reason, command=command.format(id=shlex.quote(decision.id)))
