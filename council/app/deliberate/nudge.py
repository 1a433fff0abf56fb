"""`council nudge`: correct the panel, and see what moves."""

from dataclasses import replace

from council.app.deliberate.open_findings import open_findings
from council.app.deliberate.recorded_evidence import (
    extended,
    recorded_pack,
    recorded_request,
    user_evidence,
    user_evidence_so_far,
    with_looked_up,
)
from council.app.deliberate.reuse import input_key, repeats, reuse
from council.app.deliberate.revisit_evidence import revisit_evidence
from council.app.deliberate.verdicts import VerdictDetails, record_verdict
from council.app.due import checker_for
from council.app.evidence_request import user_text
from council.app.log.read import load_timeline, read_log
from council.app.log.recording import Recorded, ensure_writable
from council.app.panel.session import PanelSession, spec_named_here
from council.app.requests import NudgeRequest, Observer, PanelRequest
from council.app.workspace import Workspace
from council.evidence.request import Additions
from council.model.base import digest
from council.model.deliberation import Correction, DeliberationInput
from council.model.entry import Entry
from council.model.errors import CouncilError
from council.model.events import Remark
from council.model.evidence import Evidence
from council.model.seat import SeatInfo
from council.model.text import slug


async def nudge(workspace: Workspace, request: NudgeRequest, observer: Observer) -> Recorded:
    text = user_text(workspace, request.correction, "The correction")
    log = read_log(workspace)
    decision = log.find(request.reference)
    timeline, _ = load_timeline(workspace, decision)
    deliberations = [entry for entry in timeline if entry.opinions]
    if not deliberations:
        remedy = f"Run `council revisit {decision.id} --note …` to ask one."
        raise CouncilError("No panel has deliberated on this decision.", remedy)
    last = deliberations[-1]
    revisited = any(entry.meta.kind == "revisit" for entry in timeline[: timeline.index(last) + 1])
    evidence_request, lost = recorded_request(workspace, last, decision if revisited else None)
    panel = _same_panel(workspace, last, request.panel, observer)
    async with PanelSession(workspace, panel, evidence_request, observer) as session:
        key = input_key(session, (decision.id, text, sorted(request.seats)), material="")
        if repeats(last, key, request.panel):
            return reuse(workspace, request, decision, last, last.earlier_among(timeline))
        others = [each for each in log.decisions if each is not decision]
        later_evidence: list[Evidence] = []
        if revisited:
            with checker_for(workspace, evidence_request.subject) as checker:
                verdicts = [entry for entry in timeline if entry.synthesis]
                later_evidence, _ = revisit_evidence(session, checker, decision, verdicts)
        additions = Additions(others, later_evidence, decisions_at=workspace.read_at_commit)
        pack = recorded_pack(session, last, additions)
        known = {item.text for item in pack.items}
        corrections = user_evidence_so_far(timeline, ["correction"])
        corrections.append(user_evidence("correction", text))
        fresh = {item.text: item for item in corrections if item.text not in known}
        lost += [each for each in last.meta.omitted if each.unread == "untracked"]
        pack = extended(with_looked_up(session, last, pack, text), [*fresh.values()], lost)
        opinions = {opinion.seat: opinion for opinion in last.opinions}
        inputs = DeliberationInput(
            question=last.meta.question,
            ballot=last.meta.ballot or "open",
            pack=pack,
            seed=digest(key, last.meta.id, request.panel.fresh),
            options=tuple(last.meta.options),
            mode=session.mode,
            correction=Correction(text, opinions, _asked(session.seating.panel, request)),
            open_findings=open_findings(decision, timeline),
        )
        ensure_writable(workspace)
        result = await session.run(inputs)
    same_panel = session.seating.panel == last.meta.panel
    details = VerdictDetails(
        "nudge",
        decision,
        timeline,
        request.author,
        # So that `decide` on the same input shows the corrected verdict, not the first.
        input_key=last.meta.input_key if same_panel and session.mode == last.meta.mode else None,
        earlier=last,
        supersedes=last.meta.supersedes,
        correction=text,
        nudge_key=key,
    )
    return record_verdict(result, details)


def _same_panel(
    workspace: Workspace, last: Entry, wanted: PanelRequest, observer: Observer
) -> PanelRequest:
    """The seats that gave the opinions, where this user has them; otherwise today's panel."""
    meta = last.meta
    quick = wanted.quick or (meta.mode == "quick" and not wanted.deep)
    wanted = replace(wanted, quick=quick, deep=wanted.deep or (meta.mode == "deep" and not quick))
    if wanted.seats:
        return wanted
    specs = [_spec(workspace, seat) for seat in meta.panel]
    if None in specs:
        observer.emit(Remark("Not all of the original seats are yours, so today's panel sits."))
        return wanted
    chair = _spec(workspace, meta.outside_chair) if meta.outside_chair else None
    views = [seat.perspective or "" for seat in meta.panel]
    return replace(
        wanted,
        seats=list(dict.fromkeys(filter(None, specs))),
        size=len(specs),
        perspectives=views[: views.index("")] if "" in views else views,
        chair=wanted.chair or chair,
        filled_in=True,
    )


def _spec(workspace: Workspace, seat: SeatInfo) -> str | None:
    """The spec that seats this recorded seat again, if the user has such a seat.

    A record is repository data, so it may pick only among seats that this user has chosen.
    """
    configured = [
        name
        for name, config in workspace.settings.seats.items()
        if config.provider == seat.provider and config.model in (None, seat.model)
        if config.model or seat.name.startswith(slug(name))
    ]
    named = [name for name in configured if seat.name.startswith(slug(name))]
    if configured:
        return max(named, key=len, default=configured[0])
    return spec_named_here(workspace, seat)


def _asked(panel: list[SeatInfo], request: NudgeRequest) -> frozenset[str]:
    if not request.seats:
        return frozenset(seat.name for seat in panel)
    asked = set()
    for wanted in request.seats:
        names = [x.name for x in panel if wanted in (x.name, x.spec, x.provider, x.perspective)]
        if not names:
            remedy = f"Use one of: {', '.join(seat.name for seat in panel)}."
            raise CouncilError(f"`{wanted}` is not on this decision's panel.", remedy)
        asked.update(names)
    return frozenset(asked)
