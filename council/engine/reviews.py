"""The second stage: one seat's blind review of the others."""

from functools import partial
from typing import Any

from council.engine.anonymizer import reading_order
from council.engine.citations import Citations
from council.engine.lookups import ask_with_lookups
from council.engine.replies import read_place
from council.engine.seat_task import SeatTask
from council.engine.state import DeliberationState
from council.model.base import SEVERITIES
from council.model.evidence import Evidence
from council.model.opinion import Check, Citation, Finding, Opinion, Review, ReviewDraft


async def review_peers(task: SeatTask, peers: list[Opinion], argue_against: str | None) -> Review:
    """Asks a seat to review the others. The devil's advocate gets `argue_against`."""
    state, replies = task.state, task.state.replies
    ordered = reading_order(peers, state.inputs.seed, task.seat)
    labels = [opinion.label for opinion in ordered]
    findings = [finding for opinion in ordered for finding in opinion.findings]
    excerpts = {each.id: lines for each in findings if (lines := _excerpt(state, each))}
    request = task.request(
        opinions=[state.anonymizer.opinion(opinion) for opinion in ordered],
        findings=findings,
        excerpts=excerpts,
        argue_against=argue_against and state.anonymizer.text(argue_against),
    )
    try:
        draft = await ask_with_lookups(task, request, partial(_read, labels))
    finally:
        if task.answered:  # an answer that cannot be used may have confirmed a finding
            replies.shown_to[task.seat] = labels
    voters = [opinion.label for opinion in ordered if opinion.seat in replies.opinions]
    unfinished = set(labels) - set(voters)
    scores = {score.label: score for score in draft.scores if score.label in voters}
    return Review(
        seat=task.seat,
        shown=voters,
        checks=_checks(task, draft, findings, excerpts),
        scores=list(scores.values()),
        ranking=[label for label in draft.ranking if label not in unfinished],
        challenge=draft.challenge if argue_against else "",
    )


def _read(labels: list[str], document: dict[str, Any]) -> ReviewDraft:
    if len(labels) == 1:  # no ranking was asked for
        document = document | {"ranking": []}
    if isinstance(written := document.get("checks"), list):
        checks = [_read_check(each) if isinstance(each, dict) else each for each in written]
        document = document | {"checks": checks}
    return ReviewDraft.model_validate(document)


def _read_check(written: dict[str, Any]) -> dict[str, Any]:
    severity = str(written.get("severity")).strip().lower()
    optional = {
        "severity": severity if severity in SEVERITIES else "unchanged",
        "repeats": str(written.get("repeats") or ""),
    }
    return written | read_place(written) | optional


def _excerpt(state: DeliberationState, finding: Finding) -> Evidence | None:
    """The lines around a finding, where a reviewer's evidence may lack them."""
    citation, split = finding.citation, bool(state.inputs.pack.parts)
    if not citation.verified:
        return state.citations.around(finding.path, finding.line) if split else None
    in_pack = state.citations.known_ids([citation.evidence or ""])
    if not citation.excerpt or (in_pack and not split):
        return None
    cited = citation.evidence or ""
    return Evidence(id=cited, kind="file", title="", path=citation.path, text=citation.excerpt)


def _checks(
    task: SeatTask, draft: ReviewDraft, findings: list[Finding], excerpts: dict[str, Evidence]
) -> list[Check]:
    """Checks the citation of each ruling on a finding against what this reviewer was given."""
    pack, by_id = task.state.inputs.pack, {finding.id: finding for finding in findings}
    given = Citations([*pack.shown_in(None), *task.fetched, *excerpts.values()])
    # A reviewer that gives a finding two verdicts has not refuted it.
    refutations_first = sorted(draft.checks, key=lambda check: check.verdict != "refuted")
    drafts = {check.finding: check for check in refutations_first if check.finding in by_id}
    snapshot, checks = task.snapshot, []
    for key, check in drafts.items():
        if pack.parts and not (snapshot or key in excerpts or by_id[key].citation.verified):
            citation = Citation(verified=False, problem="it never saw that part of the diff")
        else:
            refutes = check.verdict == "refuted"
            citation = given.check(check.path, check.line, check.quote, snapshot, refutes)
        checks.append(Check(**dict(check), citation=citation))
    return checks
