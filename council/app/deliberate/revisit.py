"""`council revisit`: the same question on today's repository, then against now."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace

from council.app.deliberate.adr_claims import adr_claims, claim_evidence
from council.app.deliberate.assumptions import following_renames
from council.app.deliberate.open_findings import open_findings
from council.app.deliberate.recorded_evidence import copies_of_verdict, user_evidence_so_far
from council.app.deliberate.reuse import input_key, material_key, repeats, reuse
from council.app.deliberate.revisit_evidence import revisit_evidence
from council.app.deliberate.same_decision import MERGE_QUESTION, extended_decision, other_decisions
from council.app.deliberate.verdicts import VerdictDetails, record_verdict
from council.app.due import checker_for
from council.app.evidence_request import evidence_request_for, review_date, subject_of
from council.app.log.read import Log, load_timeline
from council.app.log.recording import Recorded, ensure_writable
from council.app.log.removed import find_or_restore
from council.app.panel.cost import Estimate, estimate
from council.app.panel.session import PanelSession
from council.app.requests import Observer, RevisitRequest, SubjectRequest
from council.app.workspace import Workspace
from council.evidence.collect import collect
from council.evidence.request import Additions, EvidenceRequest
from council.model.base import IN_FORCE_CHOICES, QuestionKind, digest
from council.model.deliberation import DeliberationInput, Earlier
from council.model.entry import Entry
from council.model.errors import CouncilError
from council.model.evidence import EvidencePack
from council.model.state import Decision
from council.model.synthesis import Assumption, Synthesis
from council.relevance.claims import Claim

_MOST_FOCUSED = 50
_CHECK_CLAIMS = "Check each of its claims against the code, and cite the code."


class CannotRevisit(CouncilError):
    """This one decision cannot be put to a panel, whoever sits on it."""


_Ready = tuple[PanelSession, DeliberationInput, VerdictDetails]
"""A revisit with its panel seated and its evidence collected."""


async def revisit(
    workspace: Workspace, request: RevisitRequest, observer: Observer, reserved: float = 0
) -> Recorded:
    """`reserved` is the part of the cost cap that belongs to other deliberations."""
    async with _prepared(workspace, request, observer) as ready:
        if isinstance(ready, Recorded):
            return ready
        session, inputs, details = ready
        ensure_writable(workspace)
        result = await session.run(inputs, reserved)
    # A revisit that could not rule has not dealt with anything.
    ruled = result.deliberation.synthesis.ruling
    return record_verdict(result, details if ruled else replace(details, settles=[]))


async def estimate_revisit(
    workspace: Workspace, request: RevisitRequest, observer: Observer
) -> Estimate | Recorded:
    """What the revisit would cost, or the record that already answers it."""
    async with _prepared(workspace, request, observer) as ready:
        if isinstance(ready, Recorded):
            return ready
        session, inputs, _ = ready
        return estimate(inputs, session.seating)


@asynccontextmanager
async def _prepared(
    workspace: Workspace, request: RevisitRequest, observer: Observer
) -> AsyncIterator[_Ready | Recorded]:
    """Gives the last revisit's record instead, if nothing has changed since."""
    review_date(request.review_by)
    log, decision = find_or_restore(workspace, request.reference)
    timeline, _ = load_timeline(workspace, decision)
    verdicts = [entry for entry in timeline if entry.synthesis]
    if not verdicts:
        cause = f"No verdict of {decision.id} can be read."
        raise CannotRevisit(cause, "Restore its files with git.")
    operative, last = decision.operative, verdicts[-1]
    then = next((each for each in verdicts if operative and each.meta.id == operative.id), last)
    question, ballot, options = _ballot(decision, verdicts[0])
    evidence_request = _evidence_request(workspace, request, log, decision, question)
    notes = evidence_request.attachments.notes
    from_users = [item for item in user_evidence_so_far(timeline) if item.text not in notes]

    async with PanelSession(workspace, request.panel, evidence_request, observer) as session:
        with checker_for(workspace, evidence_request.subject) as checker:
            due = checker.reasons([decision])[decision.id]
            code, said = checker.code.fingerprint("."), [item.text for item in from_users]
            material = material_key(workspace, evidence_request, code, said)
            key = input_key(session, (decision.id, question), material)
            if repeats(last, key, request.panel) and not (due and last.verdict.ruling):
                yield reuse(workspace, request, decision, last, last.earlier_among(verdicts))
                return
            paths = checker.present_paths(decision)
            since = checker.since(decision)
            synthesis_then = following_renames(then.verdict, checker.renamed)
            try:
                later_evidence, omitted = revisit_evidence(session, checker, decision, verdicts)
            except CouncilError as error:
                raise CannotRevisit(str(error)) from error
            claims = adr_claims(workspace, decision, then.verdict, due)
            near = [*paths, *(name.path for reason in due for name in reason.names)]
            later_evidence += claim_evidence(session, claims, near)
            focus = [fact.path for fact in since if fact.path]
            focus += [path for pattern in paths for path in checker.code.paths.matching(pattern)]
        others = other_decisions(log, decision, verdicts[0].meta.question)
        additions = Additions(
            others,
            [*from_users, *later_evidence],
            focus=focus[:_MOST_FOCUSED],
            decisions_at=workspace.read_at_commit,
        )
        pack = collect(workspace.repo, evidence_request, session.budget, additions)
        if options == IN_FORCE_CHOICES and verdicts[0].meta.ballot == "change":
            pack = _without_word_matches(pack, focus)
        if ballot != "change":  # nothing is being approved, so nothing counts as unread
            omitted = [each.model_copy(update={"unread": None}) for each in omitted]
        inputs = DeliberationInput(
            question=f"{question} {_CHECK_CLAIMS}" if claims else question,
            ballot=ballot,
            pack=pack.model_copy(update={"omitted": [*pack.omitted, *omitted]}),
            seed=digest(key, request.panel.fresh and last.meta.id),
            options=options,
            mode=session.mode,
            research=request.panel.research,
            earlier=_earlier(then, synthesis_then, claims),
            open_findings=open_findings(decision, timeline),
        )
        details = VerdictDetails(
            "revisit",
            decision,
            timeline,
            request.author,
            key,
            earlier=then,
            paths=paths,
            review_by=request.review_by,
            settles=[reason.key for reason in due],
            since=since,
        )
        yield session, inputs, details


def _earlier(then: Entry, synthesis: Synthesis, claims: list[Claim]) -> Earlier:
    """What the chair is told of the decision. It judges an ADR's claims as it does assumptions."""
    texts = [claim.text for claim in claims]
    assumptions = [*synthesis.assumptions, *(Assumption(text=text) for text in texts)]
    synthesis = synthesis.model_copy(update={"assumptions": assumptions})
    return Earlier(then.meta.time.date().isoformat(), synthesis, texts)


def _without_word_matches(pack: EvidencePack, focus: list[str]) -> EvidencePack:
    """Drops the excerpts of other files, which matched only the words of a stock question."""
    excerpts = ("code", "test", "docs", "readme")
    items = [each for each in pack.items if each.kind not in excerpts or each.path in focus]
    return pack.model_copy(update={"items": items})


def _ballot(decision: Decision, first: Entry) -> tuple[str, QuestionKind, tuple[str, ...]]:
    """The question to ask again, its kind and its options.

    It is the old question where there was one, since a chair's title would give the old verdict
    away.
    """
    meta = first.meta
    if meta.ballot in ("open", "options"):
        return meta.question, meta.ballot, tuple(meta.options)
    if meta.ballot is None:
        lead = f'The team decided on {meta.time.date()}: "{decision.title}".'
    elif decision.merged or decision.status not in ("proposed", "rejected"):
        paths = decision.change.paths if decision.change else meta.paths  # as last pushed
        lead = f"A change to {', '.join(paths[:5])} went ahead after {meta.time.date()}."
    else:
        return meta.question, "change", ()
    question = f"{lead} Given the code today, should we keep, amend or undo it?"
    return question, "options", IN_FORCE_CHOICES


def _evidence_request(
    workspace: Workspace, request: RevisitRequest, log: Log, decision: Decision, question: str
) -> EvidenceRequest:
    subject, on_change = workspace.code_today(), False
    if question == MERGE_QUESTION:  # not merged yet: on its own branch, today's diff is the subject
        on_branch = subject_of(workspace, SubjectRequest())
        if extended_decision(workspace, on_branch, question, log) is decision:
            subject, on_change = on_branch, True
    asked = SubjectRequest(
        question=None if on_change else question,
        no_diff=not on_change,
        subject=subject,
        files=request.files,
        notes=request.notes,
        context=request.context,
    )
    hidden = copies_of_verdict(workspace, subject.tree, decision)
    return evidence_request_for(workspace, asked, hidden)
