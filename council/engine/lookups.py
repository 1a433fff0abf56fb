"""Asks a seat, answers the lookups in its reply, and asks it again."""

import asyncio
import json
import re
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from posixpath import basename
from typing import Any, TypeVar

from council.engine.seat_task import SeatTask
from council.engine.state import fence_of
from council.model.deliberation import Replies
from council.model.evidence import Evidence
from council.model.lookups import (
    LOOKUP_KINDS,
    MOST_LOOKUPS,
    ROUND_TOKENS,
    Lookup,
    LookupAnswer,
    RecordedLookup,
)
from council.model.seat import Request
from council.model.text import clip, estimate_tokens

T = TypeVar("T")

_REPLY_TOKENS = 12_000  # of the window, kept for the reply and its reasoning
_ITEM_TOKENS = 35  # the tags around an item
_TARGET_CHARS = 300
_EARLIER_REPLY_CHARS = 8_000
_MOST_READ = 3 * MOST_LOOKUPS  # a reply's further lookups are not even listed
_ID = re.compile(r"\bE\d+\b")


async def ask_with_lookups(
    task: SeatTask, request: Request, read: Callable[[dict[str, Any]], T]
) -> T:
    """Like `SeatTask.ask`, but answers lookups while rounds remain. The last reply counts.

    Everything that the seat is shown beyond the pack is added to `task.fetched`.
    """
    exchange = _Exchange(task, request)
    provisional: list[tuple[Request, dict[str, Any]]] = []

    def read_if_complete(document: dict[str, Any]) -> list[T]:
        """The reply's value, or none: a reply that will be followed up need not be complete."""
        exchange.reply = document
        try:
            return [read(document)]
        except ValueError:
            if exchange.rounds_left and _lookups_in(document):
                return []
            raise

    while True:
        request = exchange.next_request()
        results = await task.ask(request, read_if_complete)
        while results and provisional:  # only a valid reply can take back a blocker
            task.release_blockers(*provisional.pop())
        wanted = _lookups_in(exchange.reply)
        if not (wanted and exchange.rounds_left):
            for lookup in wanted:
                exchange.note(lookup, LookupAnswer(note="not answered, as no round was left"))
            return results[0]
        provisional.append((request, exchange.reply))
        await exchange.answer(wanted)


def _lookups_in(document: dict[str, Any]) -> list[Lookup]:
    """The lookups in a reply. One that cannot be understood is skipped, and spoils nothing else."""
    written = document.get("lookups")
    lookups = []
    for each in written if isinstance(written, list) else [written]:
        if not (isinstance(each, dict) and isinstance(each.get("target"), str)):
            continue
        kind = str(each.get("kind")).strip().lower()
        first_line = each["target"].replace("\0", "").strip().partition("\n")[0]
        if kind in LOOKUP_KINDS and (target := first_line[:_TARGET_CHARS].strip()):
            lookups.append(Lookup(kind=kind, target=target))
    return list(dict.fromkeys(lookups))[:_MOST_READ]


class _Exchange:
    """The calls that one request takes. Each has the same evidence prefix, so caches hold."""

    def __init__(self, task: SeatTask, request: Request) -> None:
        self.state = task.state
        self.task = task
        self.request = request
        self.rounds_left = task.state.inputs.lookup_rounds(request.stage)
        self.items: dict[str, Evidence] = {}
        self.answered: dict[Lookup, RecordedLookup] = {}
        self.reply: dict[str, Any] = {}
        relied_on = _relied_on(task.state.replies, request)
        room = self._room() if relied_on else 0
        for item in relied_on:
            if (size := estimate_tokens(item.text) + _ITEM_TOKENS) <= room:
                room -= size
                self._show(item)

    async def answer(self, wanted: list[Lookup]) -> None:
        state = self.state
        self.rounds_left -= 1
        new = [x for x in wanted if not (x in self.answered and self.answered[x].evidence)]
        allowed = [x for x in new if x.kind in state.inputs.lookups.kinds][:MOST_LOOKUPS]
        listed = ", ".join(f"{each.kind} {each.target}" for each in wanted)
        self.task.last_progress = time.monotonic()  # so that it is not dropped as silent
        self.task.report("streaming", f"looking up {clip(listed, 200)}")
        found = await asyncio.to_thread(state.panel.look_up, allowed, self._room())
        answers = dict(zip(allowed, found, strict=True))
        for lookup in new:
            offered = lookup.kind in state.inputs.lookups.kinds
            reason = f"a round holds {MOST_LOOKUPS}" if offered else "this run has no such lookups"
            self.note(lookup, answers.get(lookup, LookupAnswer(note=f"not answered, as {reason}")))

    def note(self, lookup: Lookup, answer: LookupAnswer) -> None:
        """Numbers an answer's items, and keeps it for the next prompt and for the record."""
        if lookup in self.answered and not answer.items:
            return
        items = [self.state.add_fetched(item) for item in answer.items]
        for item in items:
            self._show(item)
        self.answered[lookup] = RecordedLookup(
            **dict(lookup),
            seat=self.task.seat,
            stage=self.request.stage,
            evidence=[item.id for item in items],
            note=answer.note,
        )
        self.state.replies.lookups.append(self.answered[lookup])

    def _show(self, item: Evidence) -> None:
        self.items[item.id] = item
        self.task.fetched.append(item)

    def _room(self) -> int:
        """The tokens of evidence that can be added to the next prompt."""
        window, request = self.task.member.seat.traits.window, self.next_request()
        used = estimate_tokens(request.system + request.evidence + request.task)
        return max(0, min(ROUND_TOKENS, window - used - min(_REPLY_TOKENS, window // 4)))

    def next_request(self) -> Request:
        request = self.request
        if not (self.items or self.state.inputs.lookup_rounds(request.stage)):
            return request
        items = list(self.items.values())
        # It puts the fetched items before a task, and the offer of more after it.
        words = partial(
            self.state.panel.prompt,
            "lookups",
            items=items,
            fence=fence_of(items),
            answered=list(self.answered.values()),
            reply=json.dumps(self.reply, ensure_ascii=False)[:_EARLIER_REPLY_CHARS],
            has_field="lookups" in request.schema["properties"],
            rounds_left=self.rounds_left,
            kinds=self.state.inputs.lookups.kinds,
            most=MOST_LOOKUPS,
        )
        shorten = request.shorten
        return replace(
            request,
            task=words(task=request.task, short=None),
            evidence_kinds={**request.evidence_kinds, **{each.id: each.kind for each in items}},
            shorten=shorten and (lambda short: words(task=shorten(short), short=short)),
        )


def _relied_on(replies: Replies, request: Request) -> list[Evidence]:
    """The fetched items that the replies under review quote, then those that they cite or name."""
    is_chair, labels = request.stage == "synthesis", {each["label"] for each in request.opinions}
    quoted: set[str | None] = set()
    named: set[str] = set()
    for opinion in (each for each in replies.for_review if is_chair or each.label in labels):
        texts = [f"{each.title} {each.detail}" for each in opinion.findings]
        texts += [" ".join([each.text, *each.evidence]) for each in opinion.reasons]
        quoted |= {each.citation.evidence for each in opinion.findings}
        named |= _named_in(replies, texts, opinion.seat, "opinion")
    for review in replies.reviews.values() if is_chair else ():
        quoted |= {each.citation.evidence for each in review.checks}
        named |= _named_in(replies, [each.reason for each in review.checks], review.seat, "review")
    items = [each for each in replies.fetched if each.id in quoted | named]
    return sorted(items, key=lambda each: each.id not in quoted)


def _named_in(replies: Replies, texts: list[str], seat: str, stage: str) -> set[str]:
    """The ids of the seat's own items that the texts name, by id or by file name."""
    text = "\n".join(texts)
    asked = [x for x in replies.lookups if (x.seat, x.stage) == (seat, stage)]
    own = {key for lookup in asked for key in lookup.evidence}
    by_name = {x.id for x in replies.fetched if x.blob and basename(x.path or "") in text}
    return own & {*_ID.findall(text), *by_name}
