"""What the pages are given to show."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from council.model.due import DueReason
from council.model.entry import Entry, UnreadableEntry
from council.model.state import Decision
from council.render.urls import RepositoryUrls


@dataclass(frozen=True)
class Project:
    name: str
    urls: RepositoryUrls
    caveat: str = ""  # why today's code could not be checked, or only in part


class WireState(NamedTuple):
    # "settled" once a revisit or a ruling has looked at the trip.
    state: Literal["quiet", "tripped", "settled", "unchecked"]
    place: str = ""


class Health(NamedTuple):
    """How a decision holds up against today's code."""

    reasons: list[DueReason]
    wires: list[WireState]  # in the order of `Decision.wires`; empty if they are not watched


class DueRow(NamedTuple):
    id: str
    title: str
    status: str
    reasons: list[DueReason]
    in_log: bool  # False where a revert has deleted the record


@dataclass(frozen=True)
class Relative:
    relation: Literal["Superseded by", "Supersedes", "Would supersede"]
    id: str
    title: str


@dataclass(frozen=True)
class DecisionPageData:
    """Everything on one decision's page."""

    decision: Decision
    entries: list[Entry]
    damage: list[UnreadableEntry]
    health: Health
    relatives: list[Relative]
    adr_text: str  # empty unless the decision is an existing ADR
    adr_html: str  # sanitized
