"""Pools every seat's findings and applies the reviewers' cross-examination."""

from collections.abc import Sequence

from council.engine.state import DeliberationState
from council.model.base import SEVERITIES, Severity
from council.model.opinion import Finding, Opinion, Review
from council.model.synthesis import (
    FindingStatus,
    Objection,
    PooledFinding,
    SeatFinding,
    SeverityContest,
)
from council.model.text import word_overlap

_STATUSES = ("confirmed", "raised", "disputed", "unverified", "refuted")
_SAME_TITLE = 0.8


def pool(state: DeliberationState, same: Sequence[tuple[str, str]] = ()) -> list[PooledFinding]:
    """Merges all seats' findings, the most serious first and those that do not count last.

    `same` holds pairs of findings to merge, beside those that reviewers called duplicates.
    """
    reviews = sorted(state.replies.reviews.values(), key=lambda review: review.seat)
    examined = {
        finding.id: _examine(state, finding, opinion, reviews)
        for opinion in sorted(state.replies.for_review, key=lambda opinion: opinion.label)
        for finding in opinion.findings
    }
    groups = {key: [key] for key in examined}
    for first, second in [*_duplicates(examined, reviews), *same]:
        merged = groups[first] + groups[second]
        if groups[first] is not groups[second] and _may_merge([examined[key] for key in merged]):
            groups.update(dict.fromkeys(merged, merged))
    distinct = {group[0]: group for group in groups.values()}.values()
    return sorted((_merge([examined[key] for key in group]) for group in distinct), key=gravity)


def chairs_duplicates(
    state: DeliberationState, named: list[list[str]], findings: list[PooledFinding]
) -> list[tuple[str, str]]:
    """The pairs that the chair may merge: new findings that stand, on a panel of two.

    There, each reviewer sees only the other's findings, so nobody else can compare them.
    """
    new = [each for each in findings if each.stands and not each.earlier]
    known = {account.id for each in new for account in each.accounts}
    pairs = [(first, second) for first, second in named if {first, second} <= known]
    return pairs if len(state.replies.opinions) == 2 else []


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
    contests = [
        SeverityContest(seat=seat, severity=check.severity, reason=check.reason)
        for seat, check in checks.items()
        if check.severity != "unchanged" and check.severity != finding.severity
        if check.verdict != "refuted"
    ]
    # Only a refutation releases the gate, so a blocker on a change is never lowered.
    severity = finding.severity if blocks else _agreed_severity(finding, contests, readers)
    holds = severity == "blocker" and state.inputs.ballot == "change"
    account = SeatFinding(**dict(finding), seat=opinion.seat, place=finding.place)
    return PooledFinding(
        **dict(finding.model_copy(update={"severity": severity})),
        accounts=[account],
        contests=contests,
        status=status,
        raised_by=[opinion.seat],
        confirmed_by=confirmed,
        refuted_by=objections,
        holds_gate=holds and status != "refuted",
    )


def _agreed_severity(
    finding: Finding, contests: list[SeverityContest], readers: set[str]
) -> Severity:
    """The author's severity, unless every reviewer that saw the finding gives the same other."""
    given = {each.severity for each in contests}
    unanimous = len(given) == 1 and {each.seat for each in contests} == readers
    return given.pop() if unanimous else finding.severity


def _may_merge(twins: list[PooledFinding]) -> bool:
    """False if a seat listed two of them under different titles, and so holds them distinct."""
    titles = {(twin.raised_by[0], twin.title) for twin in twins}
    return len(titles) == len({seat for seat, _ in titles})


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
    """Makes one finding of duplicates, and keeps each seat's own account.

    The gravest leads, so a merge never softens a blocker. The fullest explanation is shown.
    """
    lead, *rest = sorted(twins, key=lambda twin: (_weight(twin), -len(twin.detail), twin.id))
    alike = [each for each in rest if each.stands and _same_subject(lead, each)]
    detail = max((each.detail for each in [lead, *alike]), key=len)
    accounts = [
        account.model_copy(update={"detail": ""}) if account.detail == detail else account
        for twin in [lead, *rest]
        for account in twin.accounts
    ]
    conflicts = [each.conflict for each in [lead, *rest] if each.conflict and each.stands]
    contests = {each.seat: each for twin in [*rest, lead] for each in twin.contests}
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
            "detail": detail,
            "accounts": accounts,
            "conflict": conflicts[0] if conflicts else lead.conflict,
            "contests": list(contests.values()),
        }
    )


def _same_subject(first: PooledFinding, second: PooledFinding) -> bool:
    """Whether one's explanation can stand under the other's title and place."""
    return first.place == second.place or word_overlap(first.title, second.title) >= _SAME_TITLE


def gravity(finding: PooledFinding) -> tuple[object, ...]:
    """The order in which findings are shown: a conflict with a decision, then the gravest."""
    return not finding.stands, not finding.conflict, _weight(finding), len(finding.id), finding.id


def _weight(finding: PooledFinding) -> tuple[bool, int, bool, int]:
    return (
        not finding.stands,
        SEVERITIES.index(finding.severity),
        not finding.citation.verified,
        _STATUSES.index(finding.status),
    )
