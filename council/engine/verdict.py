"""Turns the chair's draft into the verdict. Whatever can be counted is counted here."""

import re
from typing import Any

from council.engine.earlier import FollowedFindings
from council.engine.notices import shortcomings
from council.engine.state import DeliberationState
from council.engine.tally import count_vote, rank, same_position
from council.model.base import ABSTAIN, CONFIDENCES, IN_FORCE_CHOICES, INCONCLUSIVE, Confidence
from council.model.deliberation import DeliberationInput, Member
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
from council.source.kinds import role

_APPROVALS = ("approve", "keep")
_NOT_CODE = ("decided", "decision")  # kinds of evidence


def tally_only(state: DeliberationState) -> SynthesisDraft:
    """The draft of a --quick run, which has no chair: the vote, in the plainest words."""
    opinions = state.replies.opinions.values()
    vote = count_vote(opinions)
    commits = [item.title for item in state.inputs.pack.items if item.kind == "commit"]
    on_change = state.inputs.ballot == "change" and commits
    return SynthesisDraft(
        title=clip(commits[0] if on_change else state.inputs.question, 120),
        verdict=vote.leader or INCONCLUSIVE,
        recommendation=f"The vote was {vote.summary}. No review or synthesis was asked for.",
        confidence=min((opinion.confidence for opinion in opinions), key=CONFIDENCES.index),
    )


def conclude(
    state: DeliberationState,
    chair: Member | None,
    draft: SynthesisDraft,
    followed: FollowedFindings,
) -> Synthesis:
    replies, findings = state.replies, followed.findings
    # The embedded model groups a yes with a no, which would hide the dissent.
    groups = draft.groups if chair and not chair.info.embedded else []
    grouped = {label: clip(each.position, 120) for each in groups for label in each.labels}
    vote = count_vote(replies.opinions.values(), None if state.inputs.choices else grouped)
    notices = shortcomings(state, chair)
    if chair and state.inputs.ballot == "open" and vote.blocs and not grouped and _capable(state):
        text = "The chair could not group the positions, so only identical ones count together."
        notices.append(("ungrouped", text))
    if unruled := [each.id for each in followed.earlier if each.state == "not ruled on"]:
        notices.append(("not-ruled-on", _unruled_notice(state, unruled)))
    departs = vote.leader is not None and not same_position(vote.leader, draft.verdict)
    if departs:
        text = f"The chair's verdict ({draft.verdict}) departs from the vote ({vote.summary})."
        notices.append(("departure", text))
    verdict = draft.verdict
    if obstacle := _obstacle(state, vote, verdict):
        text = f"The verdict is inconclusive rather than {verdict}: {obstacle}."
        verdict, notices = INCONCLUSIVE, [("withheld", text), *notices]
    ceiling = "low" if departs or obstacle else _ceiling(state, vote, notices)
    prose: dict[str, Any] = {name: getattr(draft, name) for name in Prose.model_fields} | {
        "title": _title(state.inputs, chair, draft),
        "verdict": verdict,
        "confidence": min(draft.confidence, ceiling, key=CONFIDENCES.index),
        **_against_earlier(state, draft, verdict),
    }
    if not (state.inputs.looks_back and chair and not chair.info.embedded and draft.hindsight):
        prose |= {"hindsight": None, "hindsight_reason": ""}
    return Synthesis(
        **prose,
        chair=chair.name if chair else None,
        chair_verdict=draft.verdict if chair else None,
        vote=vote,
        ranking=rank(replies.opinions.values(), replies.reviews.values()),
        findings=findings,
        earlier_findings=followed.earlier,
        last_finding_number=followed.last_number,
        dissent=_dissent(state, vote, draft.verdict),
        notices=[Notice(kind=kind, text=text) for kind, text in notices],
        gate=_gate(state, chair, verdict, vote, findings),
    )


def _title(inputs: DeliberationInput, chair: Member | None, draft: SynthesisDraft) -> str:
    """The chair's title, or the question where that title could contradict the answer.

    "Use Postgres" reads as a decision to do so, even above the verdict "No". The embedded
    model restates the question in that way whatever it answers.
    """
    if inputs.ballot == "change" or inputs.options == IN_FORCE_CHOICES:
        return draft.title
    answers_no = re.match(r"no\b", draft.verdict.strip(), re.IGNORECASE)
    if answers_no or (chair and chair.info.embedded):
        return clip(inputs.question, 120)
    return draft.title


def _unruled_notice(state: DeliberationState, ids: list[str]) -> str:
    cause = "Too few seats showed a fix or gave a reason to withdraw. --fresh asks again."
    if state.inputs.mode == "quick":
        cause = "--quick asks for no rulings."
    elif not _capable(state):
        cause = "The embedded model cannot rule on a finding."
    return f"Not ruled on, and so still standing: {clip(', '.join(ids), 120)}. {cause}"


def _capable(state: DeliberationState) -> set[str]:
    """The seats that answered and are not the embedded model."""
    members = state.panel.members
    return {each.name for each in members if not each.info.embedded} & {*state.replies.opinions}


def _obstacle(state: DeliberationState, vote: Vote, verdict: str) -> str | None:
    """Why this verdict may not be given, if it may not."""
    if not vote.blocs and verdict != INCONCLUSIVE:
        return "every seat abstained"
    if verdict not in _APPROVALS:
        return None
    if not _capable(state):
        return "the embedded model cannot approve"
    unread = any(omission.unread == "diff" for omission in state.inputs.pack.omitted)
    return "part of the change was not read" if unread and state.inputs.ballot == "change" else None


def _ceiling(state: DeliberationState, vote: Vote, notices: list[tuple[str, str]]) -> Confidence:
    if not _capable(state) or vote.leader is None:
        return "low"
    weakened = any(kind in ("absent", "one-model", "unread") for kind, _ in notices)
    return "medium" if weakened or len(vote.blocs) > 1 or vote.abstained else "high"


def _dissent(state: DeliberationState, vote: Vote, verdict: str) -> list[Dissent]:
    """Every seat that did not back the verdict. The chair cannot leave one out."""
    backed = any(same_position(bloc.position, verdict) for bloc in vote.blocs)
    prevailing = verdict if backed or state.inputs.choices else vote.leader or verdict
    if prevailing == INCONCLUSIVE and len(vote.blocs) == 1:
        return []
    return [
        Dissent(seat=seat, stance=opinion.stance, recommendation=opinion.recommendation)
        for seat, opinion in sorted(state.replies.opinions.items())
        if opinion.stance != ABSTAIN and not same_position(vote.position_of(seat) or "", prevailing)
    ]


def _against_earlier(
    state: DeliberationState, draft: SynthesisDraft, verdict: str
) -> dict[str, object]:
    """Each earlier assumption is judged once, and only with evidence: code, for an ADR's claim."""
    inputs, earlier = state.inputs, state.inputs.earlier
    # The embedded model's word must not confirm a decision, nor unsettle one.
    ruled = verdict != INCONCLUSIVE and _capable(state)
    if earlier is None:
        corrects_a_revisit = ruled and inputs.correction and inputs.options == IN_FORCE_CHOICES
        return {
            "ruling": _ruling(inputs, "", draft) if corrects_a_revisit else None,
            "assumption_checks": [],
        }
    given = {check.number: check for check in draft.assumption_checks}
    code = {item.id for item in inputs.pack.items if item.kind not in _NOT_CODE}
    code |= {x.id for x in state.replies.fetched if x.blob and x.path and role(x.path) != "docs"}
    checks, total = [], len(earlier.synthesis.assumptions)
    for number in range(1, total + 1):
        check = given.get(number) or AssumptionCheck(number=number, state="unknown")
        is_claim = number > total - len(earlier.claims)
        grounds = code.intersection(check.evidence) if is_claim else check.evidence
        checks.append(check if grounds else check.model_copy(update={"state": "unknown"}))
    ruling = _ruling(inputs, earlier.synthesis.verdict, draft) if ruled else None
    return {"ruling": ruling, "assumption_checks": checks}


def _ruling(inputs: DeliberationInput, before: str, draft: SynthesisDraft) -> str | None:
    """The chair's ruling, except where the verdict leaves it no choice."""
    in_force = inputs.options == IN_FORCE_CHOICES
    if in_force and draft.verdict != "keep":
        return "amended" if draft.verdict == "amend" else "reversed"
    if in_force or same_position(before, draft.verdict):
        # Keeping today's code does not uphold a decision whose harm has been undone since.
        faulted = draft.hindsight in ("wrong", "partly right")
        return "amended" if faulted or draft.ruling in ("amended", "reversed") else "upheld"
    if before in inputs.options or {before, draft.verdict} == {"approve", "reject"}:
        return "reversed"
    return "amended" if inputs.choices and draft.ruling == "upheld" else draft.ruling


def _gate(
    state: DeliberationState,
    chair: Member | None,
    verdict: str,
    vote: Vote,
    findings: list[PooledFinding],
) -> Gate | None:
    if chair is None or state.inputs.ballot != "change":
        return None
    approvals = sum(vote.position_of(seat) == "approve" for seat in _capable(state))
    blockers = sum(each.holds_gate for each in findings)
    blockers += sum(opinion.blockers_left_out for opinion in state.replies.for_review)
    unread = sum(omission.unread is not None for omission in state.inputs.pack.omitted)
    quorum = state.panel.quorum
    failures = {
        f"the verdict is {verdict}": verdict != "approve",
        f"{count(approvals, 'approval')} of the {quorum} needed": approvals < quorum,
        "the embedded model chaired": chair.info.embedded,
        f"{count(blockers, 'blocker')} standing": blockers > 0,
        f"{count(unread, 'source file')} unread": unread > 0,
    }
    reasons = [reason for reason, failed in failures.items() if failed]
    return Gate(passed=not reasons, reasons=reasons)
