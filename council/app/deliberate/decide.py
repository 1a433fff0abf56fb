"""`council decide`: deliberate, record, commit."""

from dataclasses import replace

from council.app.deliberate.deleted_entries import erased_objections, restore_objections
from council.app.deliberate.gate import is_gate_trusted, objections, with_gate_closed
from council.app.deliberate.open_findings import overlooks_a_blocker
from council.app.deliberate.plan import DecisionPlan
from council.app.deliberate.reuse import reuse, standing_verdict
from council.app.deliberate.verdicts import VerdictDetails, record_verdict
from council.app.evidence_request import evidence_request_for, review_date
from council.app.log.committed import with_trusted_base
from council.app.log.read import load_entry
from council.app.log.recording import Recorded, ensure_writable
from council.app.panel.session import PanelResult, PanelSession
from council.app.requests import DecideRequest, Observer
from council.app.workspace import Workspace
from council.model.base import digest
from council.model.entry import Entry
from council.model.errors import CouncilError


async def decide(workspace: Workspace, request: DecideRequest, observer: Observer) -> Recorded:
    _check_gate(request)
    review_date(request.review_by)
    compared = with_trusted_base(workspace) if request.gate else workspace
    evidence_request = evidence_request_for(compared, request.subject)
    async with PanelSession(workspace, request.panel, evidence_request, observer) as session:
        if request.subject.question is None and not workspace.pinned:
            subject = evidence_request.subject
            restore_objections(workspace, subject, request.panel.commit, observer.emit)
        return await follow_plan(DecisionPlan(session, request.options), request)


async def follow_plan(plan: DecisionPlan, request: DecideRequest) -> Recorded:
    """Reuses or obtains a verdict, then holds its gate against what else the log says."""
    recorded = await _verdict(plan, request)
    entry, decision = recorded.entry, plan.decision
    if not (decision and entry.verdict.gate and entry.verdict.gate.passed):
        return recorded
    reasons = objections(decision, plan.patch, plan.log.damage, entry.meta.id)
    reasons += erased_objections(plan, entry)
    if recorded.reused and not is_gate_trusted(plan.session.workspace, entry):
        reasons.append("it passed in another clone, so `--gate` or `--fresh` must review it here")
    return replace(recorded, entry=with_gate_closed(entry, [*dict.fromkeys(reasons)]))


async def _verdict(plan: DecisionPlan, request: DecideRequest) -> Recorded:
    workspace, decision = plan.session.workspace, plan.decision
    supersedes = [plan.log.find(reference).id for reference in request.supersedes]
    known = _known_verdict(plan, request, supersedes)
    if decision and known and known.meta.complete:
        return reuse(workspace, request, decision, known, outdated=plan.shows_another_patch)
    inputs = replace(plan.inputs, open_findings=plan.open_findings(resumed=known))
    if request.panel.fresh:  # a new spool, which an interrupted fresh run finds again
        inputs = replace(inputs, seed=digest(inputs.seed, decision and decision.heads))
    ensure_writable(workspace)
    result = await plan.session.run(inputs)
    if decision and known and _adds_nothing(result, known):
        return reuse(workspace, request, decision, known, outdated=plan.shows_another_patch)
    details = VerdictDetails(
        "decide",
        decision,
        plan.timeline,
        request.author,
        plan.key,
        supersedes=supersedes,
        review_by=request.review_by,
        sources_key=plan.sources_key,
    )
    return record_verdict(result, details)


def _known_verdict(
    plan: DecisionPlan, request: DecideRequest, supersedes: list[str]
) -> Entry | None:
    """The recorded verdict that answers this request, if there is one."""
    workspace, decision = plan.session.workspace, plan.decision
    if request.panel.fresh or not decision:
        return None
    verdicts = plan.verdicts_on_subject(decision)
    if not any((e.input_key, e.supersedes) == (plan.key, supersedes) for e in verdicts):
        return None
    summary = standing_verdict(decision, verdicts, plan.key)
    entry = load_entry(workspace, summary) if summary else None
    if entry and overlooks_a_blocker(entry, plan.open_findings()):
        return None
    return None if entry and request.gate and not is_gate_trusted(workspace, entry) else entry


def _adds_nothing(result: PanelResult, known: Entry) -> bool:
    """Whether the seats that were missing from that verdict are still missing."""
    replies = result.deliberation.replies
    same_seats = replies.opinions.keys() == known.stances.keys()
    return same_seats and all(call.resumed for call in replies.calls)


def _check_gate(request: DecideRequest) -> None:
    if request.gate and request.panel.quick:
        raise CouncilError("--gate needs reviews and a chair, which --quick skips.", "Drop one.")
    if request.gate and request.subject.question is not None:
        remedy = "Drop the question, and say what matters with --note."
        raise CouncilError("--gate passes only on approving a change, not on a question.", remedy)
