"""What every stage of one deliberation shares."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from council.engine.anonymizer import Anonymizer, assign_labels
from council.engine.citations import Citations, ReadFile
from council.engine.fetched import FetchedEvidence
from council.engine.schemas import reply_schema, shared_schema
from council.engine.seat_task import Caller, SeatTask
from council.model.base import digest
from council.model.deliberation import DeliberationInput, Member, Panel, Replies
from council.model.events import Emit
from council.model.evidence import Evidence
from council.model.seat import Request


class DeliberationState:
    def __init__(self, inputs: DeliberationInput, panel: Panel, emit: Emit) -> None:
        self.inputs = inputs
        self.panel = panel
        self.emit = emit
        self.replies = Replies()
        self.caller = Caller(panel, self.replies)
        self.labels = assign_labels(panel.members, inputs.seed)
        self.citations = Citations(inputs.pack.items)
        self.fetched = FetchedEvidence(inputs.pack, self.replies, panel.spool)
        self.opinion_seconds: dict[str, float] = {}  # seconds each seat took over its opinion
        self._prefixes = {part: self._prefix(part) for part in [None, *inputs.pack.parts]}
        self._system = panel.prompt("system")
        self._shared_schema = shared_schema(inputs, sorted(self.labels.values()))
        self.anonymizer = Anonymizer(panel.members, "\n".join(self._prefixes.values()))

    def request(
        self,
        seat_task: SeatTask,
        part: int | None = None,
        opinions: Sequence[dict[str, Any]] = (),
        argue_against: str | None = None,
        **context: object,
    ) -> Request:
        inputs, member, stage = self.inputs, seat_task.member, seat_task.stage
        # The same at every stage, though only opinions search: tools belong to the cached prefix.
        research = inputs.research and member.seat.traits.can_research
        task = partial(
            self.panel.prompt,
            seat_task.kind,
            inputs=inputs,
            seat=member.info,
            research=research,
            opinions=opinions,
            argue_against=argue_against,
            hide=self.anonymizer.text,
            **context,
        )
        earlier = inputs.earlier if stage == "synthesis" else None
        return Request(
            stage=stage,
            system=self._system,
            evidence=self._prefixes[part],
            task=task(short=None),
            schema=reply_schema(inputs, seat_task.kind, sorted(x["label"] for x in opinions)),
            shared_schema=self._shared_schema,
            reused=inputs.mode != "quick" and not inputs.pack.parts,
            effort="high" if inputs.mode == "deep" else None,
            research=research,
            evidence_kinds={item.id: item.kind for item in inputs.pack.shown_in(part)},
            opinions=opinions,
            earlier_assumptions=len(earlier.synthesis.assumptions) if earlier else 0,
            wants_challenge=bool(argue_against),
            shorten=lambda short: task(short=short),
        )

    def citations_for(self, seat_task: SeatTask) -> Citations:
        """Checks citations against the pack and the fetched items that this seat was shown."""
        fetched = sorted(seat_task.fetched, key=lambda item: item.id)  # parts come in any order
        return Citations([*self.inputs.pack.items, *fetched]) if fetched else self.citations

    def snapshot_for(self, member: Member) -> ReadFile | None:
        """Reads the files that this member can cite beside the evidence, if it can cite any."""
        return self.panel.read_snapshot if member.seat.traits.reads_files else None

    def _prefix(self, part: int | None) -> str:
        items = self.inputs.pack.shown_in(part)
        fence = fence_of(items)
        return self.panel.prompt(
            "evidence", inputs=self.inputs, items=items, fence=fence, part=part
        )


def fence_of(items: list[Evidence]) -> str:
    """The tag around evidence. It is a hash of what it encloses, so no text can imitate it."""
    return digest([item.text for item in items])[:8]
