"""The tools: what each is called, takes and returns, and the use case behind it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from mcp import types

from council.app.check import check
from council.app.due import due
from council.app.log import browse, rulings
from council.app.log.why import why
from council.app.requests import SubjectRequest
from council.app.workspace import Workspace
from council.mcp import arguments, present, results
from council.model.base import Model
from council.model.portable_schema import portable_schema


@dataclass(frozen=True)
class Tool:
    name: str
    title: str
    description: str
    argument_type: type[arguments.Arguments]
    result_type: type[Model]
    answer: Callable[[Workspace, Any], Model] | None = None  # None for a tool that calls models
    writes: bool = False

    def declaration(self) -> types.Tool:
        deliberates = self.answer is None
        return types.Tool(
            name=self.name,
            title=self.title,
            description=self.description,
            input_schema=portable_schema(self.argument_type),
            output_schema=portable_schema(self.result_type),
            annotations=types.ToolAnnotations(
                read_only_hint=not (deliberates or self.writes),
                destructive_hint=False,  # entries are only ever added
                open_world_hint=deliberates,
            ),
        )


def _outcome(workspace: Workspace, asked: arguments.OutcomeArguments) -> Model:
    recorded = rulings.outcome(workspace, asked.id, asked.rating, asked.text, asked.commit)
    return present.outcome(recorded)


def _check(workspace: Workspace, asked: arguments.CheckArguments) -> Model:
    return present.checked(check(workspace, SubjectRequest(base=asked.base, staged=asked.staged)))


def _why(workspace: Workspace, asked: arguments.WhyArguments) -> Model:
    return present.explained(why(workspace, asked.path), asked.limit)


def _due(workspace: Workspace, asked: arguments.DueArguments) -> Model:
    report = due(workspace, owner=asked.owner)
    return present.due(report, slice(asked.offset, asked.offset + asked.limit))


def _list(workspace: Workspace, asked: arguments.ListArguments) -> Model:
    filters = (asked.query, asked.statuses, asked.path, asked.since, asked.until)
    page = slice(asked.offset, asked.offset + asked.limit)
    return present.listed(browse.list_decisions(workspace, *filters, page))


def _show(workspace: Workspace, asked: arguments.ShowArguments) -> Model:
    return present.shown(browse.show(workspace, asked.id))


_PAID = (
    " It sends code to models, costs money and commits a record, so use it only when the user "
    "asks or agrees. If the state is `running`, or the call times out, repeat the call."
)
_ALL = (
    Tool(
        "decide",
        "Convene a council",
        "Have a panel of models judge the current change, or a question, against this "
        f"repository's history.{_PAID}",
        arguments.Decide,
        results.Deliberated,
    ),
    Tool(
        "revisit",
        "Revisit a decision",
        f"Deliberate on a decision again with today's code, and show what moved.{_PAID}",
        arguments.Revisit,
        results.Deliberated,
    ),
    Tool(
        "nudge",
        "Correct the panel",
        f"Give a decision's panel a fact it had wrong or lacked, and show what moved.{_PAID}",
        arguments.Nudge,
        results.Deliberated,
    ),
    Tool(
        "outcome",
        "Record an outcome",
        "Record how a decision turned out, on the user's word. It commits a record.",
        arguments.OutcomeArguments,
        results.OutcomeRecorded,
        _outcome,
        writes=True,
    ),
    Tool(
        "check",
        "Check the change",
        "What standing decisions and history say about the current change: broken assumptions, "
        "earlier reverts, files perhaps forgotten, secrets. Free; use it after editing.",
        arguments.CheckArguments,
        results.CheckResult,
        _check,
    ),
    Tool(
        "why",
        "Explain code",
        "The decisions behind a file, folder or line. Free; use it before changing existing code.",
        arguments.WhyArguments,
        results.Explained,
        _why,
    ),
    Tool(
        "due",
        "List what is due",
        "The decisions that need another look, and why. Free.",
        arguments.DueArguments,
        results.DueListed,
        _due,
    ),
    Tool(
        "list",
        "Search decisions",
        "List or search the team's decisions and ADRs, newest first. Free; use it before "
        "proposing a library or a design.",
        arguments.ListArguments,
        results.Listed,
        _list,
    ),
    Tool(
        "show",
        "Show a decision",
        "One decision: its status, latest verdict, dissent, assumptions and timeline. Free.",
        arguments.ShowArguments,
        results.Shown,
        _show,
    ),
)
TOOLS = {tool.name: tool for tool in _ALL}
