"""What every stage of one deliberation shares."""

from collections.abc import Sequence

from council.engine.anonymizer import Blindfold, assign_labels
from council.engine.caller import Caller
from council.engine.citations import Citations, ReadFile
from council.engine.schemas import shared_schema, stage_schema
from council.model.base import Stage, digest
from council.model.deliberation import Brief, Member, Minutes, Panel
from council.model.events import Emit
from council.model.seat import Request


class Sitting:
    def __init__(self, brief: Brief, panel: Panel, emit: Emit) -> None:
        self.brief = brief
        self.panel = panel
        self.minutes = Minutes()
        self.caller = Caller(panel, self.minutes, emit)
        self.labels = assign_labels(panel.members, brief.seed)
        self.citations = Citations(brief.pack.items)
        self.pace: dict[str, float] = {}  # seconds each seat took over its opinion
        self._prefixes = {part: self._prefix(part) for part in [None, *brief.pack.parts]}
        self._system = panel.clerk.prompt("system")
        self._shared_schema = shared_schema(brief, sorted(self.labels.values()))
        self.blindfold = Blindfold(panel.members, "\n".join(self._prefixes.values()))

    def request(
        self,
        member: Member,
        stage: Stage,
        labels: Sequence[str] = (),
        part: int | None = None,
        **context: object,
    ) -> Request:
        brief = self.brief
        # The same at every stage, though only opinions search: tools belong to the cached prefix.
        research = brief.research and member.seat.traits.can_research
        return Request(
            stage=stage,
            system=self._system,
            evidence=self._prefixes[part],
            task=self.panel.clerk.prompt(
                stage, brief=brief, seat=member.info, research=research, **context
            ),
            schema=stage_schema(brief, stage, sorted(labels)),
            shared_schema=self._shared_schema,
            reused=brief.mode != "quick" and not brief.pack.parts,
            effort="high" if brief.mode == "deep" else None,
            research=research,
        )

    def snapshot_for(self, member: Member) -> ReadFile | None:
        """Reads the files that this member can cite beside the evidence, if it can cite any."""
        return self.panel.clerk.read_snapshot if member.seat.traits.reads_files else None

    def _prefix(self, part: int | None) -> str:
        items = self.brief.pack.shown_in(part)
        # The fence is a hash of what it encloses, so no enclosed text can imitate it.
        fence = digest([item.text for item in items])[:8]
        return self.panel.clerk.prompt(
            "evidence", brief=self.brief, items=items, fence=fence, part=part
        )
