"""The first stage: one seat's independent opinion."""

import asyncio
import re
from functools import partial
from typing import Any

from council.engine.lookups import ask_with_lookups
from council.engine.replies import claim_of, match_choice, read_finding
from council.engine.seat_task import SeatTask
from council.engine.state import DeliberationState
from council.engine.tally import same_position
from council.model.base import ABSTAIN, CONFIDENCES, SEVERITIES
from council.model.errors import SeatError
from council.model.opinion import Conflict, Finding, FindingDraft, Opinion, OpinionDraft
from council.model.text import clip

_PARTS_AT_ONCE = 4
_MAX_FINDINGS = 40
_MAX_BLOCKERS = 200
_POSITION_CHARS = 120
_MOST_WARY_FIRST = ("reject", "undo", "revise", "amend", ABSTAIN)


async def form_opinion(task: SeatTask) -> Opinion:
    state, correction = task.state, task.state.inputs.correction
    before = correction.opinions.get(task.seat) if correction else None
    if correction and before and task.seat not in correction.asked:
        return _kept(before, state.labels[task.seat])
    slots = asyncio.Semaphore(_PARTS_AT_ONCE)
    drafts: dict[int | None, OpinionDraft] = {}
    failures: list[SeatError] = []

    async def on_part(part: int | None) -> None:
        """Asks about one part. Parts under way finish after a failure: they may hold a blocker."""
        shown = before and state.anonymizer.opinion(before)
        request = task.request(part=part, before=shown)
        async with slots:
            if failures:
                return
            try:
                drafts[part] = await ask_with_lookups(task, request, read)
            except SeatError as error:
                failures.append(error)

    read = partial(_read, state, before=before)
    parts: list[int | None] = [*state.inputs.pack.parts] or [None]
    await asyncio.gather(*map(on_part, parts))
    if failures:
        raise failures[0]
    return _checked(task, _combine([drafts[part] for part in parts]))


def unfinished_opinion(task: SeatTask) -> Opinion | None:
    """The blockers of a seat that failed, as an abstention."""
    draft = OpinionDraft(
        findings=[],
        stance=ABSTAIN,
        recommendation="This opinion was not finished. Only its blockers are known.",
        confidence="low",
    )
    opinion = _checked(task, draft)
    return opinion if opinion.findings else None


def _read(
    state: DeliberationState, document: dict[str, Any], before: Opinion | None
) -> OpinionDraft:
    if isinstance(written := document.get("findings"), list):
        given = filter(None, written)
        findings = [read_finding(each) if isinstance(each, dict) else each for each in given]
        document = document | {"findings": findings}
    draft = OpinionDraft.model_validate(document)
    if choices := state.inputs.choices:
        stance = match_choice(draft.stance, [*choices, ABSTAIN], "stance")
    elif not (stance := clip(draft.stance, _POSITION_CHARS)):
        raise ValueError("stance is empty")
    if same_position(stance, ABSTAIN):
        stance = ABSTAIN
    moved = before is not None and not same_position(stance, before.stance)
    if moved and not draft.moved_by.strip():
        raise ValueError("the stance changed, so moved_by must name the fact that changed it")
    return draft.model_copy(update={"stance": stance, "moved_by": draft.moved_by if moved else ""})


def _combine(drafts: list[OpinionDraft]) -> OpinionDraft:
    """Joins the opinions on the parts of a split diff. The least favourable stance counts."""
    if len(drafts) == 1:
        return drafts[0]
    stances = [draft.stance for draft in drafts]
    wariest = next((each for each in _MOST_WARY_FIRST if each in stances), None)
    lead = drafts[stances.index(wariest or max(stances, key=stances.count))]
    pooled = {
        "findings": [finding for draft in drafts for finding in draft.findings],
        "confidence": min((draft.confidence for draft in drafts), key=CONFIDENCES.index),
    }
    return lead.model_copy(update=pooled)


def _checked(task: SeatTask, draft: OpinionDraft) -> Opinion:
    label = task.state.labels[task.seat]
    every = _with_dropped_blockers(draft.findings, task.blockers)
    gravest = sorted(
        every, key=lambda each: (SEVERITIES.index(each.severity), not each.conflicts_with)
    )
    blockers = sum(each.severity == "blocker" for each in gravest)
    kept = gravest[: max(_MAX_FINDINGS, min(blockers, _MAX_BLOCKERS))]
    findings = [_cited(task, each, f"{label}{number}") for number, each in enumerate(kept, 1)]
    reasons = [
        reason.model_copy(update={"evidence": task.citations.known_ids(reason.evidence)})
        for reason in draft.reasons
    ]
    fields: dict[str, Any] = dict(draft) | {"findings": findings, "reasons": reasons}
    return Opinion(
        **fields,
        seat=task.seat,
        label=label,
        blockers_left_out=max(0, blockers - _MAX_BLOCKERS),
        sources=sorted(set(task.sources)),
    )


def _with_dropped_blockers(
    findings: list[FindingDraft], delivered: list[FindingDraft]
) -> list[FindingDraft]:
    """Adds the blockers that a seat delivered and that its final replies omit or soften."""
    present = {claim_of(each) for each in findings if each.severity == "blocker"}
    dropped = {claim_of(each): each for each in delivered if claim_of(each) not in present}
    return [*findings, *dropped.values()]


def _cited(task: SeatTask, draft: FindingDraft, key: str) -> Finding:
    citation = task.citations.check(draft.path, draft.line, draft.quote, task.snapshot)
    path, line = task.citations.place(draft.path, draft.line)
    fields: dict[str, Any] = dict(draft) | {"path": citation.path or path, "line": line}
    return Finding(**fields, id=key, citation=citation, conflict=_conflict(task.state, draft))


def _conflict(state: DeliberationState, draft: FindingDraft) -> Conflict | None:
    """The standing decision that a finding names, by its evidence id or its path."""
    named = {
        draft.conflicts_with.strip().lower(),
        *re.findall(r"\be\d+\b", draft.conflicts_with.lower()),
    }
    for item in state.inputs.standing_decisions:
        if item.path and named & {item.id.lower(), item.path.lower()}:
            return Conflict(title=item.title, path=item.path)
    return None


def _kept(opinion: Opinion, label: str) -> Opinion:
    findings = [
        finding.model_copy(update={"id": f"{label}{number}"})
        for number, finding in enumerate(opinion.findings, 1)
    ]
    return opinion.model_copy(update={"label": label, "findings": findings, "moved_by": ""})
