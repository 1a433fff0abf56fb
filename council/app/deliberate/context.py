"""`council context`: what `decide` would send, to whom, and at what cost."""

from dataclasses import asdict, dataclass
from typing import Any

from council.app.deliberate.plan import DecisionPlan
from council.app.evidence_request import evidence_request_for
from council.app.log.read import read_log
from council.app.panel.cost import Estimate, estimate, with_lookups_capped
from council.app.panel.session import PanelSession
from council.app.requests import DecideRequest, Observer
from council.app.workspace import Workspace
from council.evidence.collect import collect
from council.evidence.request import Additions
from council.model.errors import NoSeats
from council.model.evidence import EvidencePack
from council.model.seat import SeatInfo
from council.model.text import estimate_tokens


@dataclass(frozen=True)
class Preview:
    pack: EvidencePack
    members: list[SeatInfo]  # empty when no seat was found
    recipients: list[str]
    estimate: Estimate | None

    def as_json(self) -> dict[str, Any]:
        pack = self.pack.model_dump(mode="json", exclude_none=True)
        items = zip(pack.pop("items"), self.pack.items, strict=True)
        return {
            "evidence": [fields | {"tokens": estimate_tokens(item.text)} for fields, item in items],
            **pack,
            "panel": [member.model_dump() for member in self.members],
            "recipients": self.recipients,
            "estimate": self.estimate and asdict(self.estimate),
        }


def preview(workspace: Workspace, request: DecideRequest, observer: Observer) -> Preview:
    evidence_request = evidence_request_for(workspace, request.subject)
    try:
        session = PanelSession(workspace, request.panel, evidence_request, observer)
    except NoSeats:
        additions = Additions(decisions=read_log(workspace).decisions)
        pack = collect(workspace.repo, evidence_request, additions=additions)
        return Preview(pack, [], [], None)
    inputs, seating = DecisionPlan(session, request.options).inputs, session.seating
    inputs = with_lookups_capped(inputs, seating, workspace.settings.max_cost)
    return Preview(inputs.pack, seating.panel, session.recipients, estimate(inputs, seating))
