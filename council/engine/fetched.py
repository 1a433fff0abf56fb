"""Numbers the evidence that lookups bring, and finds the items that a claim rests on."""

import json
import re
from collections.abc import Sequence
from posixpath import basename

from council.model.base import digest
from council.model.deliberation import Replies, ReplyStore, SpooledReply
from council.model.evidence import Evidence, EvidencePack
from council.model.lookups import next_item_number
from council.model.opinion import Opinion, Review
from council.model.seat import Reply

_SPOOL_KEY = digest("fetched")
_ID = re.compile(r"\bE\d+\b")


class FetchedEvidence:
    """Items are numbered after the pack's, and an item that two seats fetch gets one id.

    Seats finish in any order, so the order is spooled: a resumed run must repeat its prompts.
    """

    def __init__(self, pack: EvidencePack, replies: Replies, spool: ReplyStore) -> None:
        self._first = next_item_number(pack)
        self._replies = replies
        self._spool = spool
        spooled = spool.recall(_SPOOL_KEY)
        self._order: list[str] = json.loads(spooled.reply.text) if spooled else []

    def add(self, item: Evidence) -> Evidence:
        """Returns the item with its id."""
        key = digest(item.path, item.text)
        if key not in self._order:
            self._order.append(key)
            order = Reply(text=json.dumps(self._order))
            self._spool.keep(_SPOOL_KEY, SpooledReply(reply=order, seconds=0))
        numbered = item.model_copy(update={"id": f"E{self._first + self._order.index(key)}"})
        if all(each.id != numbered.id for each in self._replies.fetched):
            self._replies.fetched.append(numbered)
            self._replies.fetched.sort(key=lambda each: int(each.id[1:]))
        return numbered

    def relied_on(self, opinions: Sequence[Opinion], reviews: Sequence[Review]) -> list[Evidence]:
        """The fetched items that these replies quote, then those that they cite or name."""
        quoted: set[str | None] = set()
        named: set[str] = set()
        for opinion in opinions:
            texts = [f"{each.title} {each.detail}" for each in opinion.findings]
            texts += [" ".join([each.text, *each.evidence]) for each in opinion.reasons]
            quoted |= {each.citation.evidence for each in opinion.findings}
            named |= self._named_in(texts, opinion.seat, "opinion")
        for review in reviews:
            quoted |= {each.citation.evidence for each in review.checks}
            named |= self._named_in([each.reason for each in review.checks], review.seat, "review")
        items = [each for each in self._replies.fetched if each.id in quoted | named]
        return sorted(items, key=lambda each: each.id not in quoted)

    def _named_in(self, texts: list[str], seat: str, stage: str) -> set[str]:
        """The ids of the seat's own items that the texts name, by id or by file name."""
        text = "\n".join(texts)
        asked = [x for x in self._replies.lookups if (x.seat, x.stage) == (seat, stage)]
        own = {key for lookup in asked for key in lookup.evidence}
        by_name = {x.id for x in self._replies.fetched if x.blob and basename(x.path or "") in text}
        return own & {*_ID.findall(text), *by_name}
