"""The one entry point of the engine, for decide, revisit and nudge alike."""

from council.engine.chair import synthesize
from council.engine.earlier import follow, not_repeated
from council.engine.findings import chairs_duplicates, pool
from council.engine.schedule import Schedule
from council.engine.state import DeliberationState
from council.engine.verdict import conclude, tally_only
from council.model.base import Stage
from council.model.deliberation import Deliberation, DeliberationInput, Panel, Replies
from council.model.errors import NoVerdict
from council.model.events import Emit


async def deliberate(inputs: DeliberationInput, panel: Panel, emit: Emit) -> Deliberation:
    """Runs the three stages. Raises `NoVerdict` without a quorum, or if nobody can chair."""
    state = DeliberationState(inputs, panel, emit)
    replies = state.replies
    schedule = Schedule(state)
    await schedule.run()
    if len(replies.opinions) < panel.quorum:
        answered = f"{len(replies.opinions)} of {len(panel.members)} seats answered"
        raise _no_verdict(f"{answered}, and a quorum is {panel.quorum}", replies, "opinion")
    pooled = pool(state)
    dropped = not_repeated(state, pooled)
    await schedule.recheck(dropped)
    earlier = [*inputs.open_findings.findings, *dropped]
    findings = follow(state, pooled, earlier)
    if inputs.mode == "quick":
        return Deliberation(replies, conclude(state, None, tally_only(state), findings))
    if (chaired := await synthesize(state, findings)) is None:
        raise _no_verdict("no seat could chair", replies, "synthesis")
    chair, draft = chaired
    if same := chairs_duplicates(state, draft.same_findings, findings.findings):
        findings = follow(state, pool(state, same), earlier)
    return Deliberation(replies, conclude(state, chair, draft, findings))


def _no_verdict(cause: str, replies: Replies, stage: Stage) -> NoVerdict:
    seats_by_cause: dict[str, list[str]] = {}
    for absence in replies.absences:
        if absence.stage == stage:
            explanation = f"{absence.reason} {absence.remedy}".strip()
            seats_by_cause.setdefault(explanation, []).append(absence.seat)
    causes = [f"{', '.join(sorted(seats))}: {why}" for why, seats in seats_by_cause.items()]
    kept = "The replies so far are kept; run the same command to ask for the rest."
    remedy = kept if replies.opinions else "Run the same command again once a seat is back."
    error = NoVerdict(" ".join([f"No verdict: {cause}.", *causes]), remedy)
    error.absences = replies.absences
    return error
