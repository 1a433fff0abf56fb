"""Turns the chair's draft into the verdict. Whatever can be counted is counted here."""

from typing import Any

from council.engine.notices import degradations
from council.engine.state import Sitting
from council.engine.tally import count_vote, position_key, rank
from council.model.base import ABSTAIN, CONFIDENCES, IN_FORCE_CHOICES, INCONCLUSIVE, Confidence
from council.model.deliberation import Brief, Member
from council.model.synthesis import (
    AssumptionCheck,
    Dissent,
    Gate,
    Notice,
    PooledFinding,
    Prose,
    Synthesis,
    SynthesisDraft,
    Vote,
)
from council.model.text import clip, count

_APPROVALS = ("approve", "keep")


def tally_only(sitting: Sitting) -> SynthesisDraft:
    """The draft of a --quick run, which has no chair: the vote, in the plainest words."""
    opinions = sitting.minutes.opinions.values()
    vote = count_vote(opinions)
    commits = [item.title for item in sitting.brief.pack.items if item.kind == "commit"]
    on_change = sitting.brief.ballot == "change" and commits
    return SynthesisDraft(
        title=clip(commits[0] if on_change else sitting.brief.question, 120),
        verdict=vote.leader or INCONCLUSIVE,
        recommendation=f"The vote was {vote.summary}. No review or synthesis was asked for.",
        confidence=min((opinion.confidence for opinion in opinions), key=CONFIDENCES.index),
    )


def conclude(
    sitting: Sitting, chair: Member | None, draft: SynthesisDraft, findings: list[PooledFinding]
) -> Synthesis:
    minutes = sitting.minutes
    # The embedded model groups a yes with a no, which would hide the dissent.
    groups = draft.groups if chair and not chair.info.embedded else []
    grouped = {label: clip(each.position, 120) for each in groups for label in each.labels}
    vote = count_vote(minutes.opinions.values(), None if sitting.brief.choices else grouped)
    notices = degradations(sitting, chair)
    if chair and sitting.brief.ballot == "open" and vote.blocs and not grouped:
        text = "The chair could not group the positions, so only identical ones count together."
        notices.append(Notice(kind="ungrouped", text=text))
    departs = vote.leader is not None and not _same(vote.leader, draft.verdict)
    if departs:
        text = f"The chair's verdict ({draft.verdict}) departs from the vote ({vote.summary})."
        notices.append(Notice(kind="departure", text=text))
    verdict = draft.verdict
    if obstacle := _obstacle(sitting, vote, verdict):
        text = f"The verdict is inconclusive rather than {verdict}: {obstacle}."
        verdict, notices = INCONCLUSIVE, [Notice(kind="withheld", text=text), *notices]
    ceiling = "low" if departs or obstacle else _ceiling(sitting, vote, notices)
    prose: dict[str, Any] = {name: getattr(draft, name) for name in Prose.model_fields} | {
        "verdict": verdict,
        "confidence": min(draft.confidence, ceiling, key=CONFIDENCES.index),
        **_against_earlier(sitting, draft, verdict),
    }
    return Synthesis(
        **prose,
        chair=chair.name if chair else None,
        chair_verdict=draft.verdict if chair else None,
        vote=vote,
        ranking=rank(minutes.opinions.values(), minutes.reviews.values()),
        findings=findings,
        dissent=_dissent(sitting, vote, draft.verdict),
        notices=notices,
        gate=_gate(sitting, chair, verdict, vote, findings),
    )


def _same(first: str, second: str) -> bool:
    return position_key(first) == position_key(second)


def _capable(sitting: Sitting) -> set[str]:
    """The seats that answered and are not the embedded model."""
    members = sitting.panel.members
    return {each.name for each in members if not each.info.embedded} & {*sitting.minutes.opinions}


def _obstacle(sitting: Sitting, vote: Vote, verdict: str) -> str | None:
    """Why this verdict may not be given, if it may not."""
    if not vote.blocs and verdict != INCONCLUSIVE:
        return "every seat abstained"
    if verdict not in _APPROVALS:
        return None
    if not _capable(sitting):
        return "the embedded model cannot approve"
    if any(omission.unread == "diff" for omission in sitting.brief.pack.omitted):
        return "part of the change was not read" if sitting.brief.ballot == "change" else None
    return None


def _ceiling(sitting: Sitting, vote: Vote, notices: list[Notice]) -> Confidence:
    if not _capable(sitting) or vote.leader is None:
        return "low"
    weakened = any(notice.kind in ("absent", "one-model", "unread") for notice in notices)
    return "medium" if weakened or len(vote.blocs) > 1 or vote.abstained else "high"


def _dissent(sitting: Sitting, vote: Vote, verdict: str) -> list[Dissent]:
    """Every seat that did not back the verdict. The chair cannot leave one out."""
    backed = any(_same(bloc.position, verdict) for bloc in vote.blocs)
    prevailing = verdict if backed or sitting.brief.choices else vote.leader or verdict
    if prevailing == INCONCLUSIVE and len(vote.blocs) == 1:
        return []
    return [
        Dissent(seat=seat, stance=opinion.stance, recommendation=opinion.recommendation)
        for seat, opinion in sorted(sitting.minutes.opinions.items())
        if opinion.stance != ABSTAIN and not _same(vote.position_of(seat) or "", prevailing)
    ]


def _against_earlier(sitting: Sitting, draft: SynthesisDraft, verdict: str) -> dict[str, object]:
    """Each earlier assumption is judged exactly once, and only with evidence."""
    brief, earlier = sitting.brief, sitting.brief.earlier
    # The embedded model's word must not confirm a decision, nor unsettle one.
    ruled = verdict != INCONCLUSIVE and _capable(sitting)
    if earlier is None:
        corrects_a_revisit = ruled and brief.correction and brief.options == IN_FORCE_CHOICES
        return {
            "ruling": _ruling(brief, "", draft) if corrects_a_revisit else None,
            "assumption_checks": [],
        }
    given = {check.number: check for check in draft.assumption_checks}
    checks = []
    for number in range(1, len(earlier.synthesis.assumptions) + 1):
        check = given.get(number) or AssumptionCheck(number=number, state="unknown")
        checks.append(check if check.evidence else check.model_copy(update={"state": "unknown"}))
    ruling = _ruling(brief, earlier.synthesis.verdict, draft) if ruled else None
    return {"ruling": ruling, "assumption_checks": checks}


def _ruling(brief: Brief, before: str, draft: SynthesisDraft) -> str | None:
    """The chair's ruling, except where the verdict leaves it no choice."""
    if brief.options == IN_FORCE_CHOICES:
        return ("upheld", "amended", "reversed")[IN_FORCE_CHOICES.index(draft.verdict)]
    if _same(before, draft.verdict):
        return "amended" if draft.ruling == "reversed" else draft.ruling or "upheld"
    if before in brief.options or {before, draft.verdict} == {"approve", "reject"}:
        return "reversed"
    return "amended" if brief.choices and draft.ruling == "upheld" else draft.ruling


def _gate(
    sitting: Sitting, chair: Member | None, verdict: str, vote: Vote, findings: list[PooledFinding]
) -> Gate | None:
    if chair is None or sitting.brief.ballot != "change":
        return None
    approvals = sum(vote.position_of(seat) == "approve" for seat in _capable(sitting))
    blockers = sum(each.holds_gate for each in findings)
    blockers += sum(opinion.blockers_left_out for opinion in sitting.minutes.for_review)
    unread = sum(omission.unread is not None for omission in sitting.brief.pack.omitted)
    quorum = sitting.panel.quorum
    failures = {
        f"the verdict is {verdict}": verdict != "approve",
        f"{count(approvals, 'approval')} of the {quorum} needed": approvals < quorum,
        "the embedded model chaired": chair.info.embedded,
        f"{count(blockers, 'blocker')} standing": blockers > 0,
        f"{count(unread, 'source file')} unread": unread > 0,
    }
    reasons = [reason for reason, failed in failures.items() if failed]
    return Gate(passed=not reasons, reasons=reasons)
