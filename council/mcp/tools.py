"""The tools. Each class is one tool: its fields are the arguments, and its docstring describes it.

The descriptions are all that an agent knows of them.
"""

from abc import abstractmethod
from dataclasses import replace
from datetime import date
from typing import Annotated, ClassVar, get_type_hints

from mcp import types
from pydantic import ConfigDict, Field, field_validator

from council.app.check import check
from council.app.deliberate.decide import decide
from council.app.deliberate.nudge import nudge
from council.app.deliberate.revisit import revisit
from council.app.due import due
from council.app.log import listing, rulings, timeline
from council.app.log.recording import Recorded
from council.app.log.why import why
from council.app.requests import (
    DecideRequest,
    NudgeRequest,
    Observer,
    PanelRequest,
    RevisitRequest,
    SubjectRequest,
)
from council.app.workspace import Workspace
from council.mcp import present, results
from council.model.adr import Status
from council.model.base import Mode, Model
from council.model.entry import Rating
from council.model.limits import MAX_SEATS, MIN_SEATS
from council.model.portable_schema import portable_schema
from council.model.text import one_line

Id = Annotated[str, Field(description="A decision's id, any unique part of it, or `last`.")]
Base = Annotated[
    str | None,
    Field(description="The change is all since the merge base with this ref, edits included."),
]
Staged = Annotated[bool, Field(description="The change is what is staged.")]
Commit = Annotated[bool, Field(description="False writes the record without committing it.")]
Limit = Annotated[int, Field(ge=1, le=100)]
Offset = Annotated[int, Field(ge=0, description="How many to skip, to read on.")]

_PAID = (
    " It sends code to models, costs money and commits a record, so use it only when the user "
    "asks or agrees. If the state is `running`, or the call times out, repeat the call."
)


class Tool(Model):
    model_config = ConfigDict(extra="forbid")
    writes: ClassVar[bool] = False

    @field_validator("path", "base", "files", check_fields=False)
    @classmethod
    def _can_be_given_to_git(cls, value: str | list[str] | None) -> object:
        if "\0" in "".join(value or ""):
            raise ValueError("a name cannot hold a NUL character")
        return value


class FreeTool(Tool):
    @abstractmethod
    def answer(self, workspace: Workspace) -> Model:
        """Answers without a model. The return type is the tool's output schema."""


class PanelTool(Tool):
    writes = True

    chair: str | None = Field(default=None, description="The seat that writes the synthesis.")
    mode: Mode = Field(
        default="standard", description="quick: opinions and a tally only. deep: always review."
    )
    fresh: bool = Field(default=False, description="Pay for a new deliberation on unchanged input.")
    commit: Commit = True

    @abstractmethod
    async def deliberate(self, workspace: Workspace, observer: Observer) -> Recorded: ...

    def panel(self) -> PanelRequest:
        return PanelRequest(
            chair=self.chair,
            quick=self.mode == "quick",
            deep=self.mode == "deep",
            fresh=self.fresh,
            commit=self.commit,
        )


class NewPanelTool(PanelTool):
    context: str = Field(
        default="",
        description="The part of your conversation that the panel needs, oldest first: goals, "
        "constraints, what was tried. Sent but not recorded; if long, its start is cut.",
    )
    files: list[str] = Field(default=[], description="Files to add, from the repository's root.")
    notes: list[str] = Field(default=[], description="Facts to send and to record.")
    seats: list[str] = Field(
        default=[], description="Configured names or provider[:model]. Default: the user's panel."
    )
    perspectives: list[str] = Field(
        default=[], description="One for a seat, such as security or cost."
    )
    size: int | None = Field(
        default=None, ge=MIN_SEATS, le=MAX_SEATS, description="How many seats."
    )
    research: bool = Field(default=False, description="Let seats search the web.")
    review_by: date | None = Field(default=None, description="When it falls due for another look.")

    def subject(self, workspace: Workspace) -> SubjectRequest:
        """The code and files that the panel is given."""
        return SubjectRequest(files=self.files, subject=workspace.code_today())

    def panel(self) -> PanelRequest:
        chosen = {"seats", "perspectives", "size", "research"}
        return replace(super().panel(), **self.model_dump(include=chosen))


class DecideTool(NewPanelTool, title="Convene a council"):
    """Have a panel of models judge the current change, or a question, against this repository's
    history."""

    question: str | None = Field(
        default=None,
        description="One neutral sentence. Leave it out to ask: should this change merge?",
    )
    options: list[str] = Field(
        default=[], description="The choices of a closed vote on the question."
    )
    base: Base = None
    staged: Staged = False
    no_diff: bool = Field(default=False, description="Leave the branch's diff out of a question.")
    supersedes: list[str] = Field(
        default=[], description="Ids of decisions that this one replaces."
    )

    def subject(self, workspace: Workspace) -> SubjectRequest:
        question, base, staged = self.question, self.base, self.staged
        return SubjectRequest(question, base, staged, self.no_diff, self.files, self.notes)

    async def deliberate(self, workspace: Workspace, observer: Observer) -> Recorded:
        subject = replace(self.subject(workspace), context=self.context)
        request = DecideRequest(
            subject, self.panel(), self.options, False, self.supersedes, self.review_by
        )
        return await decide(workspace, request, observer)


class RevisitTool(NewPanelTool, title="Revisit a decision"):
    """Deliberate on a decision again with today's code, and show what moved."""

    id: Id

    async def deliberate(self, workspace: Workspace, observer: Observer) -> Recorded:
        added = (self.files, self.notes, self.context)
        request = RevisitRequest(self.id, self.panel(), *added, self.review_by)
        return await revisit(workspace, request, observer)


class NudgeTool(PanelTool, title="Correct the panel"):
    """Give a decision's panel a fact it had wrong or lacked, and show what moved."""

    id: Id
    correction: str = Field(description="A fact that the panel had wrong or lacked.")
    seats: list[str] = Field(default=[], description="Ask only these members again. Default: all.")

    async def deliberate(self, workspace: Workspace, observer: Observer) -> Recorded:
        request = NudgeRequest(self.id, self.correction, self.seats, self.panel())
        return await nudge(workspace, request, observer)


class OutcomeTool(FreeTool, title="Record an outcome"):
    """Record how a decision turned out, on the user's word. It commits a record."""

    writes = True

    id: Id
    rating: Rating
    text: str = Field(default="", description="What happened.")
    commit: Commit = True

    def answer(self, workspace: Workspace) -> results.OutcomeRecorded:
        recorded = rulings.outcome(workspace, self.id, self.rating, self.text, self.commit)
        return present.outcome(recorded)


class CheckTool(FreeTool, title="Check the change"):
    """What standing decisions and history say about the current change: broken assumptions,
    earlier reverts, files perhaps forgotten, secrets. Free; use it after editing."""

    base: Base = None
    staged: Staged = False

    def answer(self, workspace: Workspace) -> results.CheckResult:
        return present.checked(check(workspace, SubjectRequest(base=self.base, staged=self.staged)))


class WhyTool(FreeTool, title="Explain code"):
    """The decisions behind a file, folder or line. Free; use it before changing existing code."""

    path: str = Field(description="A file, folder or PATH:LINE, from the repository's root.")
    limit: Limit = 10

    def answer(self, workspace: Workspace) -> results.Explained:
        return present.explained(why(workspace, self.path), self.limit)


class DueTool(FreeTool, title="List what is due"):
    """The decisions that need another look, and why. Free."""

    owner: str | None = Field(default=None, description="Only this CODEOWNERS owner's.")
    limit: Limit = 10
    offset: Offset = 0

    def answer(self, workspace: Workspace) -> results.DueListed:
        report = due(workspace, owner=self.owner)
        return present.due(report, slice(self.offset, self.offset + self.limit))


class ListTool(FreeTool, title="Search decisions"):
    """List or search the team's decisions and ADRs, newest first. Free; use it before proposing a
    library or a design."""

    query: str = Field(default="", description="Words that the record must all hold.")
    statuses: list[Status] = []
    path: str | None = Field(default=None, description="Only decisions about this file or folder.")
    since: date | None = None
    until: date | None = None
    limit: Limit = 20
    offset: Offset = 0

    def answer(self, workspace: Workspace) -> results.Listed:
        filters = (self.query, self.statuses, self.path, self.since, self.until)
        page = slice(self.offset, self.offset + self.limit)
        return present.listed(listing.list_decisions(workspace, *filters, page))


class ShowTool(FreeTool, title="Show a decision"):
    """One decision: its status, latest verdict, dissent, assumptions and timeline. Free."""

    id: Id

    def answer(self, workspace: Workspace) -> results.Shown:
        return present.shown(timeline.show(workspace, self.id))


TOOLS: dict[str, type[FreeTool | PanelTool]] = {
    "decide": DecideTool,
    "revisit": RevisitTool,
    "nudge": NudgeTool,
    "outcome": OutcomeTool,
    "check": CheckTool,
    "why": WhyTool,
    "due": DueTool,
    "list": ListTool,
    "show": ShowTool,
}


def declaration(name: str) -> types.Tool:
    tool = TOOLS[name]
    schema, paid = portable_schema(tool), issubclass(tool, PanelTool)
    if issubclass(tool, FreeTool):
        result = get_type_hints(tool.answer)["return"]
    else:
        result = results.Deliberated
    return types.Tool(
        name=name,
        title=tool.model_config["title"],
        description=one_line(schema.pop("description")) + (_PAID if paid else ""),
        input_schema=schema,
        output_schema=portable_schema(result),
        annotations=types.ToolAnnotations(
            read_only_hint=not tool.writes,
            destructive_hint=False,  # entries are only ever added
            open_world_hint=paid,
        ),
    )
