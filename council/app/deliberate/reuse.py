"""Decides whether an input is unchanged, so that a recorded verdict can answer it for free.

Every command that calls a panel asks here. Two things must hold: the `input_key` is the same and,
where the subject is a change, `Patch` finds its edits in the same places.
"""

from collections.abc import Sequence
from dataclasses import replace

from council.app.deliberate.gate import is_gate_trusted, mark_gate_passed_locally
from council.app.log.recording import Recorded, commit_entry, save_entry, start_entry
from council.app.panel.session import PanelSession
from council.app.requests import DecideRequest, NudgeRequest, PanelRequest, RevisitRequest
from council.app.workspace import Workspace
from council.evidence.collect import named_files
from council.evidence.request import EvidenceRequest
from council.model.base import digest
from council.model.entry import Entry
from council.model.state import Decision, EntrySummary


def input_key(session: PanelSession, asked: object, material: str) -> str:
    """A fingerprint of what was asked, of what material, and of which panel in which mode.

    It is the same on any machine.
    """
    seating, request = session.seating, session.request
    members = sorted(member.fingerprint for member in seating.members)
    # An agent chairs the runs that it invokes, but that does not make them another input.
    named = session.mode != "quick" and (request.chair or session.workspace.settings.chair)
    chair = seating.chair.fingerprint if named and seating.chair else None
    return digest(asked, material, members, chair, session.mode, request.research)


def material_key(
    workspace: Workspace,
    evidence_request: EvidenceRequest,
    code: object,
    earlier_notes: Sequence[str] = (),
) -> str:
    """A fingerprint of the `code` under review, and of the notes, files and context added to it."""
    files = [item.blob for item in named_files(workspace.repo, evidence_request)]
    attached = evidence_request.attachments
    return digest(code, sorted([*attached.notes, *earlier_notes]), files, attached.context)


def repeats(entry: Entry, key: str, request: PanelRequest) -> bool:
    """Whether a revisit or a nudge asks again for what this entry answered in full."""
    meta = entry.meta
    return key in (meta.input_key, meta.nudge_key) and meta.complete and not request.fresh


def standing_verdict(
    decision: Decision, on_subject: list[EntrySummary], key: str
) -> EntrySummary | None:
    """The verdict that answers this input today, among the decision's verdicts on its subject.

    A revisit, a nudge or a later objection by any panel replaces the first answer. Where two
    branches each added one, the objection counts.
    """
    answers = [entry for entry in on_subject if entry.input_key == key]
    if not answers:
        return None
    answer_ids = {entry.id for entry in answers}
    corrections = [
        entry
        for entry in on_subject
        if entry.kind != "decide" and decision.earlier_ids(entry) & answer_ids
    ]
    objections = [entry for entry in on_subject if entry.objects]
    relevant = [entry for entry in on_subject if entry in (*answers, *corrections, *objections)]
    newest = decision.newest(relevant)
    return next((entry for entry in reversed(newest) if entry.objects), newest[-1])


def reuse(
    workspace: Workspace,
    request: DecideRequest | RevisitRequest | NudgeRequest,
    decision: Decision,
    entry: Entry,
    earlier: Entry | None = None,
    outdated: bool = False,
) -> Recorded:
    """Answers with a recorded verdict.

    It is written again, with no call, if the log would otherwise lack the new review date or go
    on showing an `outdated` patch.
    """
    review_by = None if isinstance(request, NudgeRequest) else request.review_by
    if outdated or review_by not in (None, decision.review_by):
        meta, synthesis, trusted = entry.meta, entry.verdict, is_gate_trusted(workspace, entry)
        if synthesis.ruling == "reversed" and decision.status != "contested":
            synthesis = synthesis.model_copy(update={"ruling": None})  # a person has ruled since
        kind, label = meta.kind if earlier else "decide", synthesis.ruling or synthesis.verdict
        path, identity = start_entry(workspace, kind, meta.title, decision, label, request.author)
        differences = {
            **identity,
            "calls": [],
            "review_by": review_by or meta.review_by,
            "earlier": earlier and earlier.meta.id,
        }
        meta = meta.model_copy(update=differences)
        entry = replace(entry, path=path, meta=meta, synthesis=synthesis)
        if trusted:
            mark_gate_passed_locally(workspace, entry)
        save_entry(workspace, entry, earlier)
    return commit_entry(workspace, entry, request.panel.commit, earlier, reused=True)
