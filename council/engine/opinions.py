"""The first stage: one seat's independent opinion."""

import asyncio
from typing import Any

from council.engine.caller import Turn
from council.engine.replies import match_choice
from council.engine.sitting import Sitting
from council.engine.tally import position_key
from council.model.base import ABSTAIN, CONFIDENCES, SEVERITIES
from council.model.opinion import Finding, Opinion, OpinionDraft
from council.model.text import clip

_PARTS_AT_ONCE = 4
_MAX_FINDINGS = 40
_POSITION_CHARS = 120
_MOST_WARY_FIRST = ("reject", "undo", "revise", "amend", ABSTAIN)


async def form_opinion(sitting: Sitting, turn: Turn) -> Opinion:
    member, correction = turn.member, sitting.brief.correction
    before = correction.opinions.get(member.name) if correction else None
    if correction and before and member.name not in correction.asked:
        return _kept(before, sitting.labels[member.name])
    slots = asyncio.Semaphore(_PARTS_AT_ONCE)

    async def on_part(part: int | None) -> OpinionDraft:
        shown = before and sitting.blindfold.opinion(before)
        request = sitting.request(member, "opinion", part=part, before=shown)
        async with slots:
            return await sitting.caller.ask(turn, request, lambda doc: _read(sitting, doc, before))

    parts: list[int | None] = [*sitting.brief.pack.parts] or [None]
    tasks = [asyncio.ensure_future(on_part(part)) for part in parts]
    try:
        drafts = await asyncio.gather(*tasks)
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.wait(tasks)
    return _checked(sitting, turn, _combine(drafts))


def _read(sitting: Sitting, document: dict[str, Any], before: Opinion | None) -> OpinionDraft:
    draft = OpinionDraft.model_validate(document)
    if choices := sitting.brief.choices:
        stance = match_choice(draft.stance, [*choices, ABSTAIN], "stance")
    elif not (stance := clip(draft.stance, _POSITION_CHARS)):
        raise ValueError("stance is empty")
    if position_key(stance) == ABSTAIN:
        stance = ABSTAIN
    moved = before is not None and position_key(stance) != position_key(before.stance)
    if moved and not draft.moved_by.strip():
        raise ValueError("the stance changed, so moved_by must name the fact that changed it")
    return draft.model_copy(update={"stance": stance, "moved_by": draft.moved_by if moved else ""})


def _combine(drafts: list[OpinionDraft]) -> OpinionDraft:
    """One opinion from the parts of a split diff: a change is as good as its worst part."""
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


def _checked(sitting: Sitting, turn: Turn, draft: OpinionDraft) -> Opinion:
    label = sitting.labels[turn.member.name]
    gravest = sorted(draft.findings, key=lambda each: SEVERITIES.index(each.severity))
    findings = [
        Finding(**dict(each), id=f"{label}{number}", citation=sitting.check(turn.member, each))
        for number, each in enumerate(gravest[:_MAX_FINDINGS], 1)
    ]
    reasons = [
        reason.model_copy(update={"evidence": sitting.citations.known_ids(reason.evidence)})
        for reason in draft.reasons
    ]
    fields: dict[str, Any] = dict(draft) | {"findings": findings, "reasons": reasons}
    return Opinion(
        **fields,
        seat=turn.member.name,
        label=label,
        sources=sorted(set(turn.sources)),
    )


def _kept(opinion: Opinion, label: str) -> Opinion:
    findings = [
        finding.model_copy(update={"id": f"{label}{number}"})
        for number, finding in enumerate(opinion.findings, 1)
    ]
    return opinion.model_copy(update={"label": label, "findings": findings, "moved_by": ""})
