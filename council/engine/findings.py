"""Pools every seat's findings and applies the reviewers' cross-examination."""

from council.engine.state import DeliberationState
from council.model.base import SEVERITIES
from council.model.opinion import Finding, Opinion, Review
from council.model.synthesis import FindingStatus, Objection, PooledFinding
from council.model.text import word_overlap

_STATUSES = ("confirmed", "raised", "disputed", "unverified", "refuted")
_SAME_TITLE = 0.8


def pool(state: DeliberationState) -> list[PooledFinding]:
    """Merges all seats' findings, the most serious first and those that do not count last."""
    reviews = sorted(state.replies.reviews.values(), key=lambda review: review.seat)
    examined = {
        finding.id: _examine(state, finding, opinion, reviews)
        for opinion in sorted(state.replies.for_review, key=lambda opinion: opinion.label)
        for finding in opinion.findings
    }
    groups = {key: [key] for key in examined}
    for first, second in _duplicates(examined, reviews):
        if groups[first] is not groups[second]:
            merged = groups[first] + groups[second]
            groups.update(dict.fromkeys(merged, merged))
    distinct = {group[0]: group for group in groups.values()}.values()
    return sorted((_merge([examined[key] for key in group]) for group in distinct), key=_gravity)


def _examine(
    state: DeliberationState, finding: Finding, opinion: Opinion, reviews: list[Review]
) -> PooledFinding:
    readers = {seat for seat, labels in state.replies.shown_to.items() if opinion.label in labels}
    checks = {
        review.seat: check
        for review in reviews
        for check in review.checks
        if check.finding == finding.id
    }
    confirmed = [seat for seat, check in checks.items() if check.verdict == "confirmed"]
    objections = [
        Objection(seat=seat, reason=check.reason, cited=check.citation.verified)
        for seat, check in checks.items()
        if check.verdict == "refuted"
    ]
    refuters = {objection.seat for objection in objections if objection.cited}
    blocks = finding.severity == "blocker" and state.inputs.ballot == "change"
    # The embedded model cannot approve, so its word alone cannot clear a blocker either.
    too_weak = {each.name for each in state.panel.members if each.info.embedded and blocks}
    status: FindingStatus
    if refuters == readers and refuters - too_weak:
        status = "refuted"
    elif not finding.citation.verified and not confirmed:
        status = "unverified"
    elif objections:
        status = "disputed"
    else:
        status = "confirmed" if confirmed else "raised"
    return PooledFinding(
        **dict(finding),
        status=status,
        raised_by=[opinion.seat],
        confirmed_by=confirmed,
        refuted_by=objections,
        holds_gate=blocks and status != "refuted",
    )


def _duplicates(findings: dict[str, PooledFinding], reviews: list[Review]) -> list[tuple[str, str]]:
    pairs = [
        (check.finding, check.duplicate_of)
        for review in reviews
        for check in review.checks
        if check.verdict == "duplicate" and {check.finding, check.duplicate_of} <= findings.keys()
    ]
    # No reviewer sees its own opinion, so some twins are never side by side.
    at_place: dict[str, list[PooledFinding]] = {}
    for finding in findings.values():
        neighbours = at_place.setdefault(finding.place, [])
        pairs += [(other.id, finding.id) for other in neighbours if _alike(other, finding)]
        neighbours.append(finding)
    return pairs


def _alike(first: PooledFinding, second: PooledFinding) -> bool:
    """Whether two findings are one. Titles must nearly match: a wrong merge loses a finding."""
    if first.raised_by == second.raised_by or not first.place:
        return first.title == second.title
    return first.title == second.title or word_overlap(first.title, second.title) >= _SAME_TITLE


def _merge(twins: list[PooledFinding]) -> PooledFinding:
    """Makes one finding of duplicates. The gravest leads, so a merge never softens a blocker."""
    lead, *rest = sorted(twins, key=_gravity)
    raised_by = sorted({seat for twin in twins for seat in twin.raised_by})
    confirmed_by = sorted({seat for twin in twins for seat in twin.confirmed_by})
    objections = list({each.seat: each for twin in twins for each in twin.refuted_by}.values())
    status = lead.status
    if status not in ("refuted", "unverified"):
        status = "disputed" if objections else "confirmed" if confirmed_by else "raised"
    return lead.model_copy(
        update={
            "status": status,
            "raised_by": raised_by,
            "confirmed_by": [seat for seat in confirmed_by if seat not in raised_by],
            "refuted_by": objections,
            "duplicates": [twin.id for twin in rest],
        }
    )


def _gravity(finding: PooledFinding) -> tuple[bool, int, bool, int, str]:
    return (
        not finding.stands,
        SEVERITIES.index(finding.severity),
        not finding.citation.verified,
        _STATUSES.index(finding.status),
        finding.id,
    )
