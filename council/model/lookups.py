"""What a seat may ask to be shown beyond its evidence, and what it gets."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, get_args

from council.model.base import Model, Stage
from council.model.evidence import Evidence, EvidencePack

LookupKind = Literal["file", "definition", "uses", "search", "history"]
LOOKUP_KINDS: tuple[LookupKind, ...] = get_args(LookupKind)

LOOKED_UP = "lookup"
"""The kind of every evidence item that a lookup brought."""

MOST_LOOKUPS = 8  # in one round
ROUND_TOKENS = 8_000  # for the answers of one round, and for what is passed on from other seats


class Lookup(Model):
    kind: LookupKind
    target: str


class RecordedLookup(Lookup):
    seat: str
    stage: Stage
    evidence: list[str] = []  # the ids of the items that answered it
    note: str = ""


@dataclass(frozen=True)
class LookupAnswer:
    """The items that a lookup found. `note` says what is missing, never in the seat's words."""

    items: Sequence[Evidence] = ()
    note: str = ""


LookUp = Callable[[Sequence[Lookup], int], list[LookupAnswer]]
"""Answers each lookup, within a number of tokens for them all. It blocks."""


@dataclass(frozen=True)
class LookupLimits:
    """How many times a seat may be asked again at each stage, and what it may look up."""

    opinion: int = 2
    review: int = 2
    kinds: tuple[LookupKind, ...] = LOOKUP_KINDS


NO_LOOKUPS = LookupLimits(0, 0)


def next_item_number(pack: EvidencePack) -> int:
    """The number in the id of the first item that is added to a pack."""
    return 1 + max((int(x.id[1:]) for x in pack.items if x.id[1:].isdecimal()), default=0)
