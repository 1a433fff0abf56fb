"""What the pages are given to show."""

from collections.abc import Container, Sequence
from typing import Literal, NamedTuple

from council.model.due import DueReason
from council.model.evidence import Line
from council.model.synthesis import Tripwire
from council.render.urls import RepositoryUrls


class Project(NamedTuple):
    name: str
    urls: RepositoryUrls
    caveat: str = ""  # why today's code could not be checked, or only in part
    commit: str | None = None  # the one that the pages were built from
    edited: bool = False  # they were built with uncommitted edits
    shows_seats: bool = True  # False for a log in which no panel has sat


class WireState(NamedTuple):
    # "settled" once a revisit or a ruling has looked at the trip.
    state: Literal["quiet", "tripped", "settled", "unchecked"]
    place: str = ""


class DriftNote(NamedTuple):
    """A name in an ADR, and the commit that removed it or added it."""

    name: str
    line: int | None
    commit: str
    commit_text: str
    added: bool


class TiedCode(NamedTuple):
    path: str
    why: str
    is_folder: bool


class Health(NamedTuple):
    """How a decision holds up against today's code."""

    reasons: list[DueReason]
    wires: dict[Tripwire, WireState]  # empty if they are not watched
    notes: Sequence[DriftNote] = ()
    code: Sequence[TiedCode] = ()  # of an existing ADR


class Excerpt(NamedTuple):
    """A cited item of evidence, as far as it can be rebuilt. It is already redacted."""

    blocks: Sequence[Sequence[Line]] = ()  # stretches of a file or of a diff
    cited: Container[tuple[int, bool]] = ()  # each cited line's number, and whether it is removed
    text: str = ""  # what is not code
    note: str = ""  # what is gone, withheld or left out
