"""What the pages are given to show, and what they are called."""

import re
from collections.abc import Container, Mapping, Sequence
from functools import cache
from hashlib import sha256
from typing import Literal, NamedTuple

from council.model.due import DueReason
from council.model.evidence import Line
from council.model.state import Decision
from council.model.synthesis import Tripwire
from council.model.text import slug
from council.render.urls import RepositoryUrls

_OWN_ID = re.compile(r"\d{4}-\d\d-\d\d(-[a-z0-9]{1,48}){1,24}")
_ALERT_TONES = {"due": "due", "mixed outcome": "mixed"}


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


class StalenessReport(NamedTuple):
    """What today's code says about the decisions on show."""

    due: Sequence[tuple[Decision, list[DueReason]]] = ()  # most urgent first
    health: Mapping[str, Health] = {}  # by decision
    caveat: str = ""
    tree: str = "HEAD"  # the code that was checked, with any uncommitted edits
    folders: Container[str] = ()  # those of the decisions' paths that are folders today

    def of(self, decision: Decision) -> Health:
        return self.health.get(decision.id) or Health([], {})


class Excerpt(NamedTuple):
    """A cited item of evidence, as far as it can be rebuilt. It is already redacted."""

    blocks: Sequence[Sequence[Line]] = ()  # stretches of a file or of a diff
    cited: Container[tuple[int, bool]] = ()  # each cited line's number, and whether it is removed
    text: str = ""  # what is not code
    note: str = ""  # what is gone, withheld or left out


class Tag(NamedTuple):
    word: str
    tone: str  # the style sheet gives it a colour


def status_tags(decision: Decision) -> list[Tag]:
    """The status, then each alert. A status has no colour beside an alert graver than "due"."""
    kinds = [alert.kind for alert in decision.alerts]
    word = "no status" if decision.status == "unknown" else decision.status
    status = Tag(word, "" if set(kinds) - {"due"} else decision.status)
    return [status, *(Tag(kind, _ALERT_TONES.get(kind, "bad")) for kind in kinds)]


@cache
def page_name(decision: str) -> str:
    """Returns a file name that is safe everywhere, even for ids that differ only by case."""
    if len(decision) < 100 and _OWN_ID.fullmatch(decision):
        return f"{decision}.html"
    stem = slug(decision.removesuffix("/README.md").rpartition("/")[2].removesuffix(".md"))
    return f"adr-{stem}-{sha256(decision.encode(errors='replace')).hexdigest()[:10]}.html"


def page_address(decision: Decision) -> str:
    return f"decisions/{page_name(decision.id)}"
