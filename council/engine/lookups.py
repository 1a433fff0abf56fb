"""Asks a seat, answers the lookups in its reply, and asks it again."""

import asyncio
import json
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, Generic, TypeVar

from council.engine.caller import SeatTask
from council.engine.state import DeliberationState
from council.model.base import digest
from council.model.evidence import Evidence
from council.model.lookups import (
    LOOKUP_KINDS,
    MOST_LOOKUPS,
    ROUND_TOKENS,
    Lookup,
    LookupAnswer,
    RecordedLookup,
)
from council.model.seat import Request, ShortTask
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
    return await _Exchange(state, seat_task, request, read).run()


def lookups_in(document: dict[str, Any]) -> list[Lookup]:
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


class _Exchange(Generic[T]):
    """The calls that one request takes. Each has the same evidence prefix, so caches hold."""

    def __init__(
        self,
        state: DeliberationState,
        seat_task: SeatTask,
        request: Request,
        read: Callable[[dict[str, Any]], T],
    ) -> None:
        self._state = state
        self._seat_task = seat_task
        self._request = request
        self._read = read
        self._rounds_left = state.inputs.lookup_rounds(request.stage)
        self._items: dict[str, Evidence] = {}
        self._answered: dict[Lookup, RecordedLookup] = {}
        self._reply: dict[str, Any] = {}

    async def run(self) -> T:
        caller, seat_task = self._state.caller, self._seat_task
        self._show_what_others_rely_on()
        provisional: list[tuple[Request, dict[str, Any]]] = []
        while True:
            request = self._next_request()
            results = await caller.ask(seat_task, request, self._read_reply)
            if results:  # only a valid reply can take back a blocker
                caller.release_blockers(seat_task, provisional)
                provisional = []
            wanted = lookups_in(self._reply)
            if not (wanted and self._rounds_left):
                for lookup in wanted:
                    self._note(lookup, LookupAnswer(note="not answered, as no round was left"))
                return results[0]
            provisional.append((request, self._reply))
            self._rounds_left -= 1
            await self._answer(wanted)

    def _read_reply(self, document: dict[str, Any]) -> list[T]:
        """The reply's value, or none: a reply that will be followed up need not be complete."""
        self._reply = document
        try:
            return [self._read(document)]
        except ValueError:
            if self._rounds_left and lookups_in(document):
                return []
            raise

    def _show_what_others_rely_on(self) -> None:
        replies, labels = self._state.replies, {each["label"] for each in self._request.opinions}
        is_chair = self._request.stage == "synthesis"
        opinions = [each for each in replies.for_review if is_chair or each.label in labels]
        reviews = list(replies.reviews.values()) if is_chair else []
        room = self._room()
        for item in self._state.fetched.relied_on(opinions, reviews):
            if (size := estimate_tokens(item.text) + _ITEM_TOKENS) <= room:
                room -= size
                self._show(item)

    async def _answer(self, wanted: list[Lookup]) -> None:
        state = self._state
        new = [x for x in wanted if not (x in self._answered and self._answered[x].evidence)]
        allowed = [x for x in new if x.kind in state.inputs.lookups.kinds][:MOST_LOOKUPS]
        listed = ", ".join(f"{each.kind} {each.target}" for each in wanted)
        state.caller.report_lookups(self._seat_task, clip(listed, 200))
        found = await asyncio.to_thread(state.panel.services.look_up, allowed, self._room())
        answers = dict(zip(allowed, found, strict=True))
        for lookup in new:
            offered = lookup.kind in state.inputs.lookups.kinds
            reason = f"a round holds {MOST_LOOKUPS}" if offered else "this run has no such lookups"
            self._note(lookup, answers.get(lookup, LookupAnswer(note=f"not answered, as {reason}")))

    def _note(self, lookup: Lookup, answer: LookupAnswer) -> None:
        """Numbers an answer's items, and keeps it for the next prompt and for the record."""
        if lookup in self._answered and not answer.items:
            return
        items = [self._state.fetched.add(item) for item in answer.items]
        for item in items:
            self._show(item)
        self._answered[lookup] = RecordedLookup(
            **dict(lookup),
            seat=self._seat_task.member.name,
            stage=self._request.stage,
            evidence=[item.id for item in items],
            note=answer.note,
        )
        self._state.replies.lookups.append(self._answered[lookup])

    def _show(self, item: Evidence) -> None:
        self._items[item.id] = item
        self._seat_task.fetched.append(item)

    def _room(self) -> int:
        """The tokens of evidence that can be added to the next prompt."""
        window, request = self._seat_task.member.seat.traits.window, self._next_request()
        used = estimate_tokens(request.system + request.evidence + request.task)
        return max(0, min(ROUND_TOKENS, window - used - min(_REPLY_TOKENS, window // 4)))

    def _next_request(self) -> Request:
        request = self._request
        if not (self._items or self._state.inputs.lookup_rounds(request.stage)):
            return request
        items = list(self._items.values())
        words = self._wording(items)
        shorten = request.shorten
        return replace(
            request,
            task=words(request.task, None),
            evidence_kinds={**request.evidence_kinds, **{each.id: each.kind for each in items}},
            shorten=shorten and (lambda short: words(shorten(short), short)),
        )

    def _wording(self, items: Sequence[Evidence]) -> Callable[[str, ShortTask | None], str]:
        """A function that puts the fetched items before a task, and the offer of more after it."""
        context = {
            "items": items,
            # A hash of what it encloses, so that no enclosed text can imitate it.
            "fence": digest([item.text for item in items])[:8],
            "answered": list(self._answered.values()),
            "reply": json.dumps(self._reply, ensure_ascii=False)[:_EARLIER_REPLY_CHARS],
            "has_field": "lookups" in self._request.schema["properties"],
            "rounds_left": self._rounds_left,
            "kinds": self._state.inputs.lookups.kinds,
            "most": MOST_LOOKUPS,
        }
        prompt = self._state.panel.services.prompt
        return lambda task, short: prompt("lookups", task=task, short=short, **context)
