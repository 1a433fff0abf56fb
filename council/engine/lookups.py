"""Asks a seat, answers the lookups in its reply, and asks it again."""

import asyncio
import json
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Generic, TypeVar

from council.engine.seat_task import SeatTask
from council.engine.state import DeliberationState, fence_of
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


async def ask_with_lookups(
    state: DeliberationState,
    seat_task: SeatTask,
    request: Request,
    read: Callable[[dict[str, Any]], T],
) -> T:
    """Like `Caller.ask`, but answers lookups while rounds remain. The last reply counts.

    Everything that the seat is shown beyond the pack is added to `seat_task.fetched`.
    """
    rounds = state.inputs.lookup_rounds(request.stage)
    return await _Exchange(state, seat_task, request, read, rounds).run()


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


@dataclass
class _Exchange(Generic[T]):
    """The calls that one request takes. Each has the same evidence prefix, so caches hold."""

    state: DeliberationState
    seat_task: SeatTask
    request: Request
    read: Callable[[dict[str, Any]], T]
    rounds_left: int
    items: dict[str, Evidence] = field(default_factory=dict)
    answered: dict[Lookup, RecordedLookup] = field(default_factory=dict)
    reply: dict[str, Any] = field(default_factory=dict)

    async def run(self) -> T:
        caller, seat_task = self.state.caller, self.seat_task
        self._show_what_others_rely_on()
        provisional: list[tuple[Request, dict[str, Any]]] = []
        while True:
            request = self._next_request()
            results = await caller.ask(seat_task, request, self._read_reply)
            if results:  # only a valid reply can take back a blocker
                caller.release_blockers(seat_task, provisional)
                provisional = []
            wanted = _lookups_in(self.reply)
            if not (wanted and self.rounds_left):
                for lookup in wanted:
                    self._note(lookup, LookupAnswer(note="not answered, as no round was left"))
                return results[0]
            provisional.append((request, self.reply))
            self.rounds_left -= 1
            await self._answer(wanted)

    def _read_reply(self, document: dict[str, Any]) -> list[T]:
        """The reply's value, or none: a reply that will be followed up need not be complete."""
        self.reply = document
        try:
            return [self.read(document)]
        except ValueError:
            if self.rounds_left and _lookups_in(document):
                return []
            raise

    def _show_what_others_rely_on(self) -> None:
        replies, labels = self.state.replies, {each["label"] for each in self.request.opinions}
        is_chair = self.request.stage == "synthesis"
        opinions = [each for each in replies.for_review if is_chair or each.label in labels]
        reviews = list(replies.reviews.values()) if is_chair else []
        room = self._room()
        for item in self.state.fetched.relied_on(opinions, reviews):
            if (size := estimate_tokens(item.text) + _ITEM_TOKENS) <= room:
                room -= size
                self._show(item)

    async def _answer(self, wanted: list[Lookup]) -> None:
        state = self.state
        new = [x for x in wanted if not (x in self.answered and self.answered[x].evidence)]
        allowed = [x for x in new if x.kind in state.inputs.lookups.kinds][:MOST_LOOKUPS]
        listed = ", ".join(f"{each.kind} {each.target}" for each in wanted)
        self.seat_task.last_progress = time.monotonic()  # so that it is not dropped as silent
        self.seat_task.report("streaming", f"looking up {clip(listed, 200)}")
        found = await asyncio.to_thread(state.panel.look_up, allowed, self._room())
        answers = dict(zip(allowed, found, strict=True))
        for lookup in new:
            offered = lookup.kind in state.inputs.lookups.kinds
            reason = f"a round holds {MOST_LOOKUPS}" if offered else "this run has no such lookups"
            self._note(lookup, answers.get(lookup, LookupAnswer(note=f"not answered, as {reason}")))

    def _note(self, lookup: Lookup, answer: LookupAnswer) -> None:
        """Numbers an answer's items, and keeps it for the next prompt and for the record."""
        if lookup in self.answered and not answer.items:
            return
        items = [self.state.fetched.add(item) for item in answer.items]
        for item in items:
            self._show(item)
        self.answered[lookup] = RecordedLookup(
            **dict(lookup),
            seat=self.seat_task.member.name,
            stage=self.request.stage,
            evidence=[item.id for item in items],
            note=answer.note,
        )
        self.state.replies.lookups.append(self.answered[lookup])

    def _show(self, item: Evidence) -> None:
        self.items[item.id] = item
        self.seat_task.fetched.append(item)

    def _room(self) -> int:
        """The tokens of evidence that can be added to the next prompt."""
        window, request = self.seat_task.member.seat.traits.window, self._next_request()
        used = estimate_tokens(request.system + request.evidence + request.task)
        return max(0, min(ROUND_TOKENS, window - used - min(_REPLY_TOKENS, window // 4)))

    def _next_request(self) -> Request:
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
