"""The second stage: one seat's blind review of the others."""

from council.engine.blind import reading_order
from council.engine.caller import Turn
from council.engine.sitting import Sitting
from council.model.opinion import Check, Opinion, Review, ReviewDraft


async def review_peers(
    sitting: Sitting, turn: Turn, peers: list[Opinion], argue_against: str | None
) -> Review:
    """`argue_against` is the leading position, given only to the devil's advocate."""
    member = turn.member
    ordered = reading_order(peers, sitting.brief.seed, member.name)
    labels = [opinion.label for opinion in ordered]
    findings = [finding for opinion in ordered for finding in opinion.findings]
    request = sitting.request(
        member,
        "review",
        labels,
        opinions=[sitting.blindfold.opinion(opinion) for opinion in ordered],
        findings=findings,
        argue_against=argue_against and sitting.blindfold.text(argue_against),
    )
    draft = await sitting.caller.ask(turn, request, ReviewDraft.model_validate)
    seen = {finding.id for finding in findings}
    checks = {check.finding: check for check in draft.checks if check.finding in seen}
    scores = {score.label: score for score in draft.scores if score.label in labels}
    return Review(
        seat=member.name,
        shown=labels,
        checks=[
            Check(**dict(each), citation=sitting.check(member, each)) for each in checks.values()
        ],
        scores=list(scores.values()),
        ranking=draft.ranking,
        challenge=draft.challenge if argue_against else "",
    )
