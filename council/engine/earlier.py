"""Joins today's findings to those of earlier verdicts, and gives each a lasting id."""

from dataclasses import dataclass
from itertools import count

from council.engine.findings import gravity
from council.engine.state import DeliberationState
from council.model.base import SEVERITIES, digest
from council.model.comparison import same_wording
from council.model.opinion import Recheck
from council.model.synthesis import EarlierFinding, EarlierState, PooledFinding, SeatFinding


@dataclass(frozen=True)
class FollowedFindings:
    findings: list[PooledFinding]  # today's, and the earlier ones that are still open
    earlier: list[EarlierFinding]
    last_number: int


def follow(
    state: DeliberationState, pooled: list[PooledFinding], earlier: list[PooledFinding]
) -> FollowedFindings:
    """An earlier finding stays, and a blocker holds the gate, until the panel closes it."""
    rulings = {each.id: _ruling(state, each) for each in earlier}
    repeated = _repeated(state, pooled, earlier, rulings)
    known = state.inputs.open_findings
    # A closed finding keeps its id too, if it is raised again and then refuted.
    taken = {each.id for each in repeated.values()}
    closed = [each for each in rulings.values() if each.closed and each.id not in taken]
    ids = {(each.title, each.place): each.id for each in closed}
    ids |= {(each.title, each.place): each.id for each in known.resumed if each.id not in rulings}
    numbers = count(known.last_number + 1)
    findings = []
    for finding in pooled:
        finding = finding.model_copy(update={"raised_on": _code_fingerprint(state)})
        if old := repeated.get(finding.id):
            findings.append(_joined(state, finding, old, rulings[old.id]))
            if rulings[old.id].state != "still open":
                again = {"state": "still open", "reason": "It was raised again.", "cited": ""}
                rulings[old.id] = rulings[old.id].model_copy(update=again)
        else:
            given = [ids.pop((each.title, each.place), None) for each in finding.accounts]
            key = next(filter(None, given), None) or f"F{next(numbers)}"
            findings.append(finding.model_copy(update={"id": key}))
    present = {each.id for each in findings}
    findings += [
        _carried(state, each, rulings[each.id].state)
        for each in earlier
        if each.id not in present and not rulings[each.id].closed
    ]
    return FollowedFindings(sorted(findings, key=gravity), [*rulings.values()], next(numbers) - 1)


def not_repeated(state: DeliberationState, pooled: list[PooledFinding]) -> list[PooledFinding]:
    """The findings of a resumed verdict that its seats did not give again, as when asked anew."""
    given = {(each.title, each.place) for finding in pooled for each in finding.accounts}
    resumed = state.inputs.open_findings.resumed
    return [each for each in resumed if (each.title, each.place) not in given]


def _code_fingerprint(state: DeliberationState) -> str:
    anchor = state.inputs.pack.anchor
    edits = [(file.path, file.before, file.after) for file in anchor.files]
    return digest(anchor.base, edits or anchor.tree)[:12]


def _ruling(state: DeliberationState, finding: PooledFinding) -> EarlierFinding:
    """A finding is closed when most of the seats asked close it, and none says that it is open."""
    rechecks = [each for each in state.replies.rechecks if each.finding == finding.id]
    rechecks.sort(key=lambda each: each.seat)
    fixes = [each for each in rechecks if each.state == "fixed" and each.citation.verified]
    withdrawals = [each for each in rechecks if each.state == "withdrawn" and each.reason.strip()]
    objections = [each for each in rechecks if each.state == "open"]
    outcome: EarlierState
    if objections:
        outcome, grounds = "still open", objections[0]
    elif 2 * len([*fixes, *withdrawals]) <= state.replies.recheck_seats[finding.id]:
        outcome, grounds = "not ruled on", None
    elif len(fixes) >= len(withdrawals) and finding.raised_on != _code_fingerprint(state):
        outcome, grounds = "fixed", fixes[0]
    else:  # nothing was fixed in code that is the same
        outcome, grounds = "withdrawn", [*withdrawals, *fixes][0]
    return EarlierFinding(
        id=finding.id,
        severity=finding.severity,
        title=finding.title,
        place=finding.place,
        state=outcome,
        reason=grounds.reason if grounds else "",
        cited=_cited(grounds) if grounds and not objections else "",
        rechecks=rechecks,
    )


def _cited(recheck: Recheck) -> str:
    cited = recheck.citation
    if not cited.path:
        return cited.evidence or ""
    if not cited.line:
        return f"{cited.path}, which the change no longer edits"
    return f"{cited.path}:{cited.line}" + " (removed)" * (cited.side == "old")


def _repeated(
    state: DeliberationState,
    pooled: list[PooledFinding],
    earlier: list[PooledFinding],
    rulings: dict[str, EarlierFinding],
) -> dict[str, PooledFinding]:
    """Pairs today's findings, by id, with the earlier ones that they repeat; surest pairs first."""
    checks = [check for review in state.replies.reviews.values() for check in review.checks]
    named = {(check.finding, check.repeats.strip().upper()) for check in checks}

    def signs(new: PooledFinding, old: PooledFinding) -> tuple[bool, bool, bool]:
        by_reviewer = any((account.id, old.id) in named for account in new.accounts)
        same_line = new.fingerprint == old.fingerprint
        same_file = new.place.partition(":")[0] == old.place.partition(":")[0]
        worded_alike = same_file and same_wording(new.title, old.title)
        if rulings[old.id].closed:  # a look-alike must not pass for it
            return by_reviewer, same_file and new.title == old.title, False
        return by_reviewer, worded_alike, same_line

    pairs = [(signs(new, old), new, old) for new in pooled if new.stands for old in earlier]
    pairs = [pair for pair in pairs if any(pair[0])]
    repeated: dict[str, PooledFinding] = {}
    taken: set[str] = set()
    for _, new, old in sorted(pairs, key=lambda pair: pair[0], reverse=True):
        if new.id not in repeated and old.id not in taken:
            repeated[new.id] = old
            taken.add(old.id)
    return repeated


def _joined(
    state: DeliberationState, new: PooledFinding, old: PooledFinding, ruling: EarlierFinding
) -> PooledFinding:
    """One finding under the earlier id. Raising it again more mildly does not soften it."""
    if ruling.closed:
        return new.model_copy(update={"id": old.id, "earlier": "still open"})
    if SEVERITIES.index(old.severity) < SEVERITIES.index(new.severity):
        lead = _carried(state, old, "still open")
        details = [
            each.model_copy(update={"detail": each.detail or new.detail}) for each in new.accounts
        ]
        raised_by = sorted({*old.raised_by, *new.raised_by})
        return lead.model_copy(update={"accounts": details + lead.accounts, "raised_by": raised_by})
    whole = SeatFinding(**dict(old), seat="", place=old.place)
    # Where the words differ it may be another problem, which the next ruling must cover too.
    others = [
        each.model_copy(update={"id": "", "seat": ""})
        for each in [whole, *old.other_accounts]
        if not any(same_wording(each.title, account.title) for account in new.accounts)
    ]
    return new.model_copy(
        update={
            "id": old.id,
            "earlier": "still open",
            "accounts": new.accounts + others,
            "conflict": new.conflict or old.conflict,
        }
    )


def _carried(state: DeliberationState, old: PooledFinding, outcome: EarlierState) -> PooledFinding:
    """An earlier finding as today's verdict holds it, at the line where its code is now."""
    citation = old.citation.model_copy(update={"evidence": None})
    if citation.path:
        read = state.panel.read_snapshot
        today = state.citations.check(citation.path, citation.line, old.quote, read)
        changed = {"verified": False, "problem": "the line that it quoted has changed since"}
        found = today.verified and today.side == citation.side
        citation = today if found else citation.model_copy(update=changed)
    return old.model_copy(
        update={
            "citation": citation,
            "earlier": outcome,
            "accounts": [each.model_copy(update={"id": ""}) for each in old.accounts],
            "duplicates": [],
            "holds_gate": old.severity == "blocker" and state.inputs.ballot == "change",
        }
    )
