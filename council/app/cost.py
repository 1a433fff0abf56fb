"""What a deliberation may cost, worked out before any call."""

from dataclasses import dataclass

from council.app.seating import Seating
from council.model.brief import Brief
from council.model.errors import CouncilError
from council.model.seat import Usage
from council.model.text import estimate_tokens
from council.render.units import money

_TASK_TOKENS = 700
_REPLY_TOKENS = 2_500  # reasoning included


@dataclass(frozen=True)
class Estimate:
    """For a contested run with no cache hits, which is the dearest ordinary case."""

    calls: int
    evidence_tokens: int
    cost_usd: float  # of the seats whose price is known
    unpriced: list[str]


def estimate(brief: Brief, seating: Seating) -> Estimate:
    pack, members = brief.pack, seating.members

    def tokens(part: int | None) -> int:
        return sum(estimate_tokens(item.text) for item in pack.shown_in(part)) + _TASK_TOKENS

    parts: list[int | None] = [*pack.parts] or [None]
    calls = [(member, tokens(part)) for part in parts for member in members]
    if brief.mode != "quick":
        later = tokens(None) + 800 * len(members)
        dearest = max(members, key=lambda each: each.seat.price(_usage(later)) or 0)
        calls += [(member, later) for member in [*members, seating.chair or dearest]]
    prices = [(member.name, member.seat.price(_usage(size))) for member, size in calls]
    return Estimate(
        calls=len(calls),
        evidence_tokens=sum(estimate_tokens(item.text) for item in pack.items),
        cost_usd=sum(price for _, price in prices if price),
        unpriced=sorted({name for name, price in prices if price is None}),
    )


def enforce_cap(expected: Estimate, cap: float) -> None:
    if expected.cost_usd > cap:
        cause = f"This run could cost {money(expected.cost_usd)}, over the cap of {money(cap)}."
        raise CouncilError(cause, "Use --quick or fewer seats, or raise `max_cost`.")


def _usage(input_tokens: int) -> Usage:
    return Usage(input_tokens=input_tokens, output_tokens=_REPLY_TOKENS)
