"""What the pages are given to show."""

from dataclasses import dataclass, field
from typing import Literal

from council.model.due import Reason
from council.model.entry import Damage, Entry
from council.model.state import Decision
from council.model.synthesis import Tripwire
from council.render.html.links import Forge


@dataclass(frozen=True)
class Project:
    name: str
    forge: Forge
    caveat: str = ""  # why today's code could not be checked, or only in part


@dataclass(frozen=True)
class WireState:
    # "settled" once a revisit or a ruling has looked at the trip.
    state: Literal["quiet", "tripped", "settled", "unchecked"]
    place: str = ""


@dataclass(frozen=True)
class Health:
    """How a decision holds up against today's code."""

    reasons: list[Reason] = field(default_factory=list)
    wires: dict[Tripwire, WireState] = field(default_factory=dict)


@dataclass(frozen=True)
class Relative:
    relation: Literal["Superseded by", "Supersedes", "Would supersede"]
    id: str
    title: str


@dataclass(frozen=True)
class Dossier:
    """Everything on one decision's page."""

    decision: Decision
    entries: list[Entry]
    damage: list[Damage]
    health: Health
    relatives: list[Relative]
    document: str = ""  # an existing ADR, as sanitized HTML
