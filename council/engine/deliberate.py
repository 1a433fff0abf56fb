"""The one entry point of the engine, for decide, revisit and nudge alike."""

from council.engine.chair import synthesize
from council.engine.findings import pool
from council.engine.schedule import Schedule
from council.engine.state import Sitting
from council.engine.verdict import conclude, tally_only
from council.model.base import Stage
from council.model.deliberation import Brief, Deliberation, Minutes, Panel
from council.model.errors import NoVerdict
from council.model.events import Emit


async def deliberate(brief: Brief, panel: Panel, emit: Emit) -> Deliberation:
    """Hear the panel. Raises `NoVerdict` without a quorum, or when nobody could chair."""
    sitting = Sitting(brief, panel, emit)
    minutes = sitting.minutes
    await Schedule(sitting).run()
    if len(minutes.opinions) < panel.quorum:
        answered = f"{len(minutes.opinions)} of {len(panel.members)} seats answered"
        raise _no_verdict(f"{answered}, and a quorum is {panel.quorum}", minutes, "opinion")
    findings = pool(sitting)
    if brief.mode == "quick":
        return Deliberation(minutes, conclude(sitting, None, tally_only(sitting), findings))
    if (chaired := await synthesize(sitting, findings)) is None:
        raise _no_verdict("no seat could chair", minutes, "synthesis")
    return Deliberation(minutes, conclude(sitting, *chaired, findings))


def _no_verdict(cause: str, minutes: Minutes, stage: Stage) -> NoVerdict:
    seats_by_cause: dict[str, list[str]] = {}
    for absence in minutes.absences:
        if absence.stage == stage:
            said = f"{absence.reason} {absence.remedy}".strip()
            seats_by_cause.setdefault(said, []).append(absence.seat)
    causes = [f"{', '.join(sorted(seats))}: {said}" for said, seats in seats_by_cause.items()]
    kept = "The replies so far are kept; run the same command to ask for the rest."
    remedy = kept if minutes.opinions else "Run the same command again once a seat is back."
    error = NoVerdict(" ".join([f"No verdict: {cause}.", *causes]), remedy)
    error.absences = minutes.absences
    return error
