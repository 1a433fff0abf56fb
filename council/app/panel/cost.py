"""What a deliberation may cost, worked out before any call."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

from council.app.panel.seating import Seating
from council.app.requests import Observer
from council.model.base import Stage
from council.model.deliberation import DeliberationInput, Member
from council.model.errors import CouncilError
from council.model.lookups import ROUND_TOKENS
from council.model.seat import Usage
from council.model.text import count, estimate_tokens
from council.render.units import money

_TASK_TOKENS = 2_000  # instructions and reply schema
_ITEM_TOKENS = 35  # the tags around a piece of evidence
_OPINION_TOKENS = 800  # one opinion, as later calls are shown it
_FINDING_TOKENS = 300  # one earlier finding, as a seat is shown it to rule on
_REPLY_TOKENS = {"quick": 2_500, "standard": 2_500, "deep": 8_000}  # reasoning included
_RESEARCH_TOKENS = 25_000  # the pages that five searches bring in
_RESEARCH_FEES = 0.07
_ASK_ABOVE_TOKENS = 1_000_000
_FEWER_ROUNDS = ((2, 2), (2, 1), (1, 1), (1, 0), (0, 0))  # for an opinion, and for a review


@dataclass(frozen=True)
class Estimate:
    """The size and price of a contested run with no cache hits: the dearest ordinary case."""

    calls: int
    evidence_tokens: int
    cost_usd: float  # of the seats whose price is known
    unpriced: list[str]
    unbounded: list[str] = field(default_factory=list)  # unpriced, yet billed by the token
    lookup_calls: int = 0  # more, if every seat uses every round of lookups
    lookup_cost_usd: float = 0

    @property
    def price(self) -> str:
        known = f"about {money(self.cost_usd)}"
        if not self.unpriced:
            return known
        unknown = f"unknown for {', '.join(self.unpriced)}"
        return f"{known}, and {unknown}" if self.cost_usd else unknown

    @property
    def about_lookups(self) -> str:
        """A sentence to follow the estimate, with its leading space; empty without lookups."""
        cost = f" and {money(self.lookup_cost_usd)}" if self.lookup_cost_usd else ""
        more = f" Lookups could add {count(self.lookup_calls, 'call')}{cost}."
        return more if self.lookup_calls else ""


class _PlannedCall(NamedTuple):
    stage: Stage
    member: Member
    tokens: int  # of its prompt


def estimate(inputs: DeliberationInput, seating: Seating) -> Estimate:
    calls = _calls(inputs, seating)
    most_calls = [each for call in calls for each in _with_lookups(inputs, call)]
    cost, most_cost = (sum(_price(inputs, x) or 0 for x in each) for each in (calls, most_calls))
    unpriced = [call.member for call in calls if _price(inputs, call) is None]
    return Estimate(
        calls=len(calls),
        evidence_tokens=sum(estimate_tokens(item.text) for item in inputs.pack.items),
        cost_usd=cost,
        unpriced=sorted({member.name for member in unpriced}),
        unbounded=sorted({member.name for member in unpriced if member.seat.traits.metered}),
        lookup_calls=len(most_calls) - len(calls),
        lookup_cost_usd=most_cost - cost,
    )


def combined(estimates: list[Estimate]) -> Estimate:
    return Estimate(
        calls=sum(each.calls for each in estimates),
        evidence_tokens=sum(each.evidence_tokens for each in estimates),
        cost_usd=sum(each.cost_usd for each in estimates),
        unpriced=sorted({seat for each in estimates for seat in each.unpriced}),
        unbounded=sorted({seat for each in estimates for seat in each.unbounded}),
        lookup_calls=sum(each.lookup_calls for each in estimates),
        lookup_cost_usd=sum(each.lookup_cost_usd for each in estimates),
    )


def with_lookups_capped(
    inputs: DeliberationInput, seating: Seating, cap: float | None
) -> DeliberationInput:
    """Leaves as many rounds of lookups as would fit under the cap if every seat used them all.

    This is settled before any call, so that no seat's spending decides what another may ask.
    """
    if cap is None:
        return inputs
    limits = inputs.lookups
    for opinion, review in _FEWER_ROUNDS:
        fewer = replace(
            limits, opinion=min(opinion, limits.opinion), review=min(review, limits.review)
        )
        inputs = replace(inputs, lookups=fewer)
        expected = estimate(inputs, seating)
        if expected.cost_usd + expected.lookup_cost_usd <= cap:
            break
    return inputs


def enforce_cap(expected: Estimate, cap: float, to_spend_less: str = "--quick") -> None:
    if expected.unbounded:
        seats = ", ".join(expected.unbounded)
        raise CouncilError(
            f"The cap of {money(cap)} cannot be kept, as no price is known for {seats}.",
            "Set `input_price` and `output_price` (dollars per million tokens, 0 if free) "
            "under [seats.NAME] in your own settings file.",
        )
    if expected.cost_usd > cap:
        cause = f"This run could cost {money(expected.cost_usd)}, over the cap of {money(cap)}."
        raise CouncilError(cause, f"Use {to_spend_less} or fewer seats, or raise `max_cost`.")


def confirm_if_large(inputs: DeliberationInput, seating: Seating, observer: Observer) -> None:
    """Ask before an unusually large run, if somebody is there to answer."""
    if not observer.attended:
        return
    # Only tokens count here, so the chair is the one that reads most, not the dearest.
    chair = seating.chair or max(seating.members, key=lambda each: _search_tokens(inputs, each))
    calls = _calls(inputs, replace(seating, chair=chair))
    tokens = sum(call.tokens + _search_tokens(inputs, call.member) for call in calls)
    if tokens <= _ASK_ABOVE_TOKENS:
        return
    size = f"{tokens:,} input tokens in {count(len(calls), 'call')}"
    price = estimate(inputs, seating).price
    if not observer.confirm(f"This run could use {size} (cost: {price}). Go ahead?"):
        raise CouncilError(
            "The run was declined, and nothing was sent.",
            "`council context` shows what makes it large; --quick or fewer seats make it smaller.",
        )


def _calls(inputs: DeliberationInput, seating: Seating) -> list[_PlannedCall]:
    """Every call that the run could make without lookups."""
    members, correction = seating.members, inputs.correction
    kept = correction.opinions.keys() - correction.asked if correction else set()
    sizes = [_prompt_tokens(inputs, x) for x in inputs.pack.parts] or [_prompt_tokens(inputs, None)]
    calls = [
        _PlannedCall("opinion", x, size) for size in sizes for x in members if x.name not in kept
    ]
    if inputs.mode == "quick":
        return calls
    later = _prompt_tokens(inputs, None) + _OPINION_TOKENS * len(members)
    calls += [_PlannedCall("review", member, later) for member in members]
    earlier = inputs.open_findings.findings
    asked = members if any(each.prominent for each in earlier) else members[:1]
    for size in sizes[: len(earlier)]:  # at most one recheck for each part of the diff
        calls += [_PlannedCall("review", x, size + _FINDING_TOKENS * len(earlier)) for x in asked]
    if seating.chair:
        return [*calls, _PlannedCall("synthesis", seating.chair, later)]
    chairs = [_PlannedCall("synthesis", member, later) for member in members]
    return [*calls, max(chairs, key=lambda call: _price(inputs, call) or 0)]


def _with_lookups(inputs: DeliberationInput, call: _PlannedCall) -> list[_PlannedCall]:
    """The calls that one becomes if every round of lookups is used."""
    # Reviewers and the chair are also shown what other seats looked up.
    passed_on = call.stage != "opinion" and inputs.lookup_rounds("opinion")
    first = call.tokens + (ROUND_TOKENS if passed_on else 0)
    rounds = range(1, inputs.lookup_rounds(call.stage) + 1)
    sizes = [first, *(first + _OPINION_TOKENS + ROUND_TOKENS * number for number in rounds)]
    return [call._replace(tokens=size) for size in sizes]


def _prompt_tokens(inputs: DeliberationInput, part: int | None) -> int:
    evidence = sum(estimate_tokens(item.text) + _ITEM_TOKENS for item in inputs.pack.shown_in(part))
    return evidence + estimate_tokens(inputs.question) + _TASK_TOKENS


def _search_tokens(inputs: DeliberationInput, member: Member) -> int:
    return _RESEARCH_TOKENS if inputs.research and member.seat.traits.can_research else 0


def _price(inputs: DeliberationInput, call: _PlannedCall) -> float | None:
    searches = _search_tokens(inputs, call.member)
    usage = Usage(input_tokens=call.tokens + searches, output_tokens=_REPLY_TOKENS[inputs.mode])
    price = call.member.seat.price(usage)
    return price + _RESEARCH_FEES if price and searches else price
