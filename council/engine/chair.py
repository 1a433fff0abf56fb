"""The third stage: the chair's synthesis, passed to the next seat if the chair fails."""

from dataclasses import replace
from functools import partial
from typing import Any, get_args

from council.engine.anonymizer import reading_order
from council.engine.earlier import FollowedFindings
from council.engine.lookups import ask_with_lookups
from council.engine.replies import match_choice
from council.engine.seat_task import SeatTask
from council.engine.state import DeliberationState
from council.engine.tally import count_vote, rank, same_position
from council.model.base import ABSTAIN, INCONCLUSIVE
from council.model.deliberation import Member
from council.model.errors import SeatError
from council.model.seat import Request
from council.model.synthesis import Hindsight, SynthesisDraft
from council.model.text import clip

_TITLE_CHARS = 120


async def synthesize(
    state: DeliberationState, findings: FollowedFindings
) -> tuple[Member, SynthesisDraft] | None:
    for member in _chair_candidates(state):
        task = SeatTask(state, member, "synthesis")
        try:
            draft = await ask_with_lookups(task, _request(task, findings), partial(_read, task))
        except SeatError as error:
            task.fail(error)
        else:
            task.report("done")
            return member, draft
    return None


def _chair_candidates(state: DeliberationState) -> list[Member]:
    """The named chair, then the members from the fastest; the embedded model comes last."""
    panel = state.panel
    members = sorted(
        panel.members,
        key=lambda each: (each.info.embedded, state.opinion_seconds.get(each.name, 0.0)),
    )
    ordered = {member.name: member for member in [panel.chair, *members] if member}
    return [member for name, member in ordered.items() if name not in state.dropped]


def _request(task: SeatTask, findings: FollowedFindings) -> Request:
    state = task.state
    replies, hide, settings = state.replies, state.anonymizer, state.panel.settings
    opinions = reading_order(list(replies.opinions.values()), state.inputs.seed, "chair")
    standings = rank(opinions, replies.reviews.values())
    request = task.request(
        opinions=[hide.opinion(each.model_copy(update={"findings": []})) for each in opinions],
        vote=hide.text(count_vote(opinions).summary),
        ranks=sorted((each.rank, state.labels[each.seat]) for each in standings),
        findings=findings.findings,
        closed=[each for each in findings.earlier if each.closed],
        challenges=[each.challenge for each in replies.reviews.values() if each.challenge],
    )
    return replace(
        request,
        effort=settings.chair_effort or request.effort,
        max_output_tokens=settings.chair_max_output_tokens,
        reused=request.reused and task.seat in state.labels,
    )


def _read(task: SeatTask, document: dict[str, Any]) -> SynthesisDraft:
    inputs = task.state.inputs
    hindsight = str(document.get("hindsight")).strip().lower().replace("_", " ")
    optional = {
        "hindsight": hindsight if hindsight in get_args(Hindsight) else None,
        "same_findings": _id_pairs(document.get("same_findings")),
        "hindsight_reason": str(document.get("hindsight_reason") or ""),
    }
    draft = SynthesisDraft.model_validate(document | optional)
    if inputs.choices:
        verdict = match_choice(draft.verdict, [*inputs.choices, INCONCLUSIVE], "verdict")
    else:
        try:
            _check_groups(task.state, draft)
        except ValueError:
            if len(task.calls) == 1:
                raise
            draft = draft.model_copy(update={"groups": []})  # the seats' own words must serve
        verdict = _named_position(draft)
    if inputs.earlier and draft.ruling is None:
        raise ValueError("ruling is missing")
    checks = [
        check.model_copy(update={"evidence": task.citations.known_ids(check.evidence)})
        for check in draft.assumption_checks
    ]
    title = clip(draft.title or inputs.question, _TITLE_CHARS)
    return draft.model_copy(
        update={"verdict": verdict, "title": title, "assumption_checks": checks}
    )


def _id_pairs(written: object) -> list[list[str]]:
    pairs = written if isinstance(written, list) else []
    pairs = [pair for pair in pairs if isinstance(pair, list) and len(pair) == 2]
    return [[str(key).strip().lower() for key in pair] for pair in pairs]


def _check_groups(state: DeliberationState, draft: SynthesisDraft) -> None:
    opinions = state.replies.opinions.values()
    abstained = {opinion.label for opinion in opinions if opinion.stance == ABSTAIN}
    voters = sorted({opinion.label for opinion in opinions} - abstained)
    placed = [label for group in draft.groups for label in group.labels if label not in abstained]
    if sorted(placed) != voters or not all(group.position.strip() for group in draft.groups):
        raise ValueError(f"groups must be named, and hold each of {', '.join(voters)} exactly once")


def _named_position(draft: SynthesisDraft) -> str:
    if not draft.verdict.strip():
        raise ValueError("verdict is empty")
    named = [*(group.position for group in draft.groups), INCONCLUSIVE]
    same = (each for each in named if same_position(each, draft.verdict))
    return clip(next(same, draft.verdict), _TITLE_CHARS)
