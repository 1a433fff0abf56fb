"""What each tool takes. The descriptions are all that an agent knows of them."""

from datetime import date
from typing import Annotated

from pydantic import ConfigDict, Field, field_validator

from council.app.requests import PanelRequest
from council.model.adr import Status
from council.model.base import Mode, Model
from council.model.entry import Rating
from council.model.limits import MAX_SEATS, MIN_SEATS

Id = Annotated[str, Field(description="A decision's id, any unique part of it, or `last`.")]
Base = Annotated[
    str | None,
    Field(description="The change is all since the merge base with this ref, edits included."),
]
Staged = Annotated[bool, Field(description="The change is what is staged.")]
Commit = Annotated[bool, Field(description="False writes the record without committing it.")]
Limit = Annotated[int, Field(ge=1, le=100)]
Offset = Annotated[int, Field(ge=0, description="How many to skip, to read on.")]


class Arguments(Model):
    model_config = ConfigDict(extra="forbid")

    @field_validator("path", "base", "files", check_fields=False)
    @classmethod
    def _can_be_given_to_git(cls, value: str | list[str] | None) -> object:
        if "\0" in "".join(value or ""):
            raise ValueError("a name cannot hold a NUL character")
        return value


class Deliberating(Arguments):
    chair: str | None = Field(default=None, description="The seat that writes the synthesis.")
    mode: Mode = Field(
        default="standard", description="quick: opinions and a tally only. deep: always review."
    )
    fresh: bool = Field(default=False, description="Pay for a new deliberation on unchanged input.")
    commit: Commit = True

    def panel(self) -> PanelRequest:
        return PanelRequest(
            chair=self.chair,
            quick=self.mode == "quick",
            deep=self.mode == "deep",
            fresh=self.fresh,
            commit=self.commit,
        )


class Convening(Deliberating):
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

    def panel(self) -> PanelRequest:
        chosen = {"seats", "perspectives", "size", "research"}
        return PanelRequest(**vars(super().panel()) | self.model_dump(include=chosen))


class Decide(Convening):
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


class Revisit(Convening):
    id: Id


class Nudge(Deliberating):
    id: Id
    correction: str = Field(description="A fact that the panel had wrong or lacked.")
    seats: list[str] = Field(default=[], description="Ask only these members again. Default: all.")


class OutcomeArguments(Arguments):
    id: Id
    rating: Rating
    text: str = Field(default="", description="What happened.")
    commit: Commit = True


class CheckArguments(Arguments):
    base: Base = None
    staged: Staged = False


class WhyArguments(Arguments):
    path: str = Field(description="A file, folder or PATH:LINE, from the repository's root.")
    limit: Limit = 10


class DueArguments(Arguments):
    owner: str | None = Field(default=None, description="Only this CODEOWNERS owner's.")
    limit: Limit = 10
    offset: Offset = 0


class ListArguments(Arguments):
    query: str = Field(default="", description="Words that the record must all hold.")
    statuses: list[Status] = []
    path: str | None = Field(default=None, description="Only decisions about this file or folder.")
    since: date | None = None
    until: date | None = None
    limit: Limit = 20
    offset: Offset = 0


class ShowArguments(Arguments):
    id: Id
