"""What a front end asks for."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import date

from council.model.events import Emit, ignore
from council.model.seat import Seat
from council.repo.subject import Subject

REVISITING = "Revisiting"
"""The label of the progress events that count an audit's revisits."""


@dataclass(frozen=True)
class SubjectRequest:
    """What is under review, and what is added to it."""

    question: str | None = None
    base: str | None = None
    staged: bool = False
    no_diff: bool = False
    files: Sequence[str] = ()  # relative to the workspace's folder
    notes: Sequence[str] = ()
    context: str = ""
    subject: Subject | None = None  # two commits, in place of the checkout


@dataclass(frozen=True)
class PanelRequest:
    """Who deliberates, and how. Anything left empty comes from the settings."""

    seats: Sequence[str | Seat] = ()
    chair: str | Seat | None = None
    perspectives: Sequence[str] = ()
    size: int | None = None
    quick: bool = False
    deep: bool = False
    research: bool = False
    fresh: bool = False
    commit: bool = True
    filled_in: bool = False  # council put in the seats, and the user did not name them


@dataclass(frozen=True)
class DecideRequest:
    subject: SubjectRequest = field(default_factory=SubjectRequest)
    panel: PanelRequest = field(default_factory=PanelRequest)
    options: Sequence[str] = ()
    gate: bool = False
    supersedes: Sequence[str] = ()
    review_by: date | None = None
    author: str | None = None


@dataclass(frozen=True)
class Observer:
    """How a use case reaches the person who is waiting for it.

    Unless the run is `attended`, `confirm` gives the front end's standing answer: on the command
    line yes, unless a coding agent runs it, and in the API, MCP and the Action no.
    """

    emit: Emit = ignore
    confirm: Callable[[str], bool] = lambda question: True
    attended: bool = False  # somebody is there to answer `confirm`


@dataclass(frozen=True)
class RevisitRequest:
    reference: str
    panel: PanelRequest = field(default_factory=PanelRequest)
    files: Sequence[str] = ()
    notes: Sequence[str] = ()
    context: str = ""
    review_by: date | None = None
    author: str | None = None  # in place of git's user, as for a command in a comment


@dataclass(frozen=True)
class AuditRequest:
    revisit: RevisitRequest  # for every decision, which fills in the reference
    limit: int | None = None
    owner: str | None = None


@dataclass(frozen=True)
class NudgeRequest:
    reference: str
    correction: str
    seats: Sequence[str] = ()  # the members to ask again; empty asks them all
    panel: PanelRequest = field(default_factory=PanelRequest)
    author: str | None = None
