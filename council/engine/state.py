"""What every stage of one deliberation shares."""

import json

from council.engine.anonymizer import Anonymizer, assign_labels
from council.engine.citations import Citations
from council.engine.schemas import shared_schema
from council.model.base import digest
from council.model.deliberation import DeliberationInput, Panel, Replies, SpooledReply
from council.model.events import Emit
from council.model.evidence import Evidence
from council.model.lookups import next_item_number
from council.model.seat import Reply

_FETCH_ORDER = digest("fetched")  # its key in the spool


class DeliberationState:
    def __init__(self, inputs: DeliberationInput, panel: Panel, emit: Emit) -> None:
        self.inputs = inputs
        self.panel = panel
        self.emit = emit
        self.replies = Replies()
        self.dropped: set[str] = set()  # the seats that are not asked again
        self.opinion_seconds: dict[str, float] = {}  # seconds each seat took over its opinion
        self.labels = assign_labels(panel.members, inputs.seed)
        self.citations = Citations(inputs.pack.items)
        self.system = panel.prompt("system")
        self.prefixes = {part: self._prefix(part) for part in [None, *inputs.pack.parts]}
        self.shared_schema = shared_schema(inputs, sorted(self.labels.values()))
        self.anonymizer = Anonymizer(panel.members, "\n".join(self.prefixes.values()))
        spooled = panel.spool.recall(_FETCH_ORDER)
        self._fetch_order: list[str] = json.loads(spooled.reply.text) if spooled else []

    def add_fetched(self, item: Evidence) -> Evidence:
        """Numbers a looked-up item after the pack's. An item that two seats fetch gets one id.

        Seats finish in any order, so the order is spooled: a resumed run must repeat its prompts.
        """
        key, order, fetched = digest(item.path, item.text), self._fetch_order, self.replies.fetched
        if key not in order:
            order.append(key)
            spooled = SpooledReply(reply=Reply(text=json.dumps(order)), seconds=0)
            self.panel.spool.keep(_FETCH_ORDER, spooled)
        number = next_item_number(self.inputs.pack) + order.index(key)
        numbered = item.model_copy(update={"id": f"E{number}"})
        if all(each.id != numbered.id for each in fetched):
            fetched.append(numbered)
            fetched.sort(key=lambda each: int(each.id[1:]))
        return numbered

    def _prefix(self, part: int | None) -> str:
        items = self.inputs.pack.shown_in(part)
        fence = fence_of(items)
        return self.panel.prompt(
            "evidence", inputs=self.inputs, items=items, fence=fence, part=part
        )


def fence_of(items: list[Evidence]) -> str:
    """The tag around evidence. It is a hash of what it encloses, so no text can imitate it."""
    return digest([item.text for item in items])[:8]
