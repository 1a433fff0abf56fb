"""One question to one seat: spooled, timed, redacted, parsed, and repaired at most once."""

import asyncio
import json
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from council.engine.replies import blockers_in, claim_of, explain, find_document, map_strings
from council.engine.schemas import TaskKind
from council.model.base import Stage, digest
from council.model.deliberation import Member, Panel, Replies, SpooledReply
from council.model.errors import SeatError
from council.model.events import CallState, CallUpdate, Emit
from council.model.evidence import Evidence
from council.model.limits import MAX_REPLY_CHARS
from council.model.opinion import FindingDraft
from council.model.seat import Absence, Call, Reply, Request
from council.model.text import CHARS_PER_TOKEN, clip

T = TypeVar("T")
_RAW_KEPT = 8_000
_UPDATE_EVERY = 0.1
_EARLIER_RUNS = ""  # stands for the requests of runs in which the seat failed


@dataclass
class SeatTask:
    """One member's work at one stage, which may take several calls."""

    member: Member
    kind: TaskKind
    emit: Emit
    started: float = field(default_factory=time.monotonic)
    last_progress: float | None = None  # when it last showed progress
    characters: int = 0
    answered: bool = False  # it gave a reply, usable or not
    calls: list[Call] = field(default_factory=list)
    sources: list[str] = field(default_factory=list)
    fetched: list[Evidence] = field(default_factory=list)  # shown to it beyond the pack

    @property
    def stage(self) -> Stage:
        return "review" if self.kind == "recheck" else self.kind

    @property
    def seconds(self) -> float:
        """The slowest call as first measured, so that a resumed run sees the same figure."""
        return max((call.seconds for call in self.calls), default=0.0)

    def __post_init__(self) -> None:
        self.report("started")

    def report(self, state: CallState, detail: str = "", retry_in: float = 0) -> None:
        counted = sum(call.usage.output_tokens or 0 for call in self.calls)
        tokens = counted or int(self.characters / CHARS_PER_TOKEN)
        name, seconds = self.member.name, time.monotonic() - self.started
        self.emit(CallUpdate(name, self.stage, state, seconds, tokens, detail, retry_in))

    def report_done(self, detail: str = "") -> None:
        self.report("resumed" if all(call.resumed for call in self.calls) else "done", detail)

    def report_progress(self, characters: int) -> None:
        self.characters += characters
        now = time.monotonic()
        if self.last_progress is None or now - self.last_progress >= _UPDATE_EVERY:
            self.last_progress = now
            self.report("streaming")

    def report_wait(self, seconds: float, cause: str) -> None:
        self.report("streaming", cause, seconds)


class Caller:
    def __init__(self, panel: Panel, replies: Replies) -> None:
        self._panel = panel
        self._replies = replies
        self.dropped: set[str] = set()
        # By seat, then by the request that they came in answer to.
        self._blockers: dict[str, dict[str, set[FindingDraft]]] = {}

    def fail(self, seat_task: SeatTask, error: SeatError) -> None:
        """Records the seat as absent. It is asked again only if it merely garbled a later reply."""
        absence = Absence(
            seat=seat_task.member.name,
            stage=seat_task.stage,
            kind=error.kind,
            reason=clip(self._clean(error.message), 400),
            remedy=clip(self._clean(error.remedy), 400),
            raw=self._clean(error.raw[:MAX_REPLY_CHARS])[:_RAW_KEPT],
        )
        self._replies.absences.append(absence)
        if seat_task.stage == "opinion" or error.kind != "reply":
            self.dropped.add(absence.seat)
        seat_task.report("failed", f"{absence.reason} {absence.remedy}".strip())

    def blockers(self, member: Member) -> list[FindingDraft]:
        """Every blocker that this member has delivered on this input and not taken back."""
        # Sorted, because parts arrive in any order and a resumed run must repeat its prompts.
        return sorted(set().union(*self._delivered(member).values()), key=repr)

    def release_blockers(
        self, seat_task: SeatTask, replaced: Sequence[tuple[Request, dict[str, Any]]]
    ) -> None:
        """Forgets the blockers in replies that asked for lookups, once a valid one replaces them.

        A blocker that only an unusable attempt held stays, as the seat was never shown it again.
        """
        delivered = self._delivered(seat_task.member)
        for request, reply in replaced:
            released = set(map(claim_of, self._blockers_in(seat_task, json.dumps(reply))))
            for key in (_EARLIER_RUNS, _request_key(request)):
                delivered[key] = {x for x in delivered[key] if claim_of(x) not in released}

    async def ask(
        self, seat_task: SeatTask, request: Request, read: Callable[[dict[str, Any]], T]
    ) -> T:
        """Asks the seat, and once more if the reply cannot be read.

        `read` turns the reply's JSON into a value, or raises ValueError to say what is wrong.
        """
        try:
            return await self._ask_with_repair(seat_task, request, read)
        except SeatError as error:
            # Other raw text is the server's own error, and no part of a reply.
            if '"findings"' in error.raw or '"checks"' in error.raw:
                self._note_reply(seat_task, request, self._blockers_in(seat_task, error.raw))
            if seat_task.stage == "opinion" and (blockers := self.blockers(seat_task.member)):
                # The next run asks again, and must not be a way to shed them.
                kept = SpooledReply(reply=Reply(text=""), seconds=0, blockers=blockers)
                self._panel.spool.keep(_blockers_key(seat_task.member), kept)
            raise

    async def _ask_with_repair(
        self, seat_task: SeatTask, request: Request, read: Callable[[dict[str, Any]], T]
    ) -> T:
        keys, problem, text = [], "", ""
        for attempt in range(2):
            if attempt:
                repair = self._panel.prompt("repair", problem=problem, reply=text[:_RAW_KEPT])
                request = replace(request, task=f"{request.task}\n\n{repair}", repair=repair)
            keys.append(digest(seat_task.member.fingerprint, request.evidence, request.task))
            text = await self._answer(seat_task, request, keys[-1])
            document = find_document(text, request.schema["properties"])
            try:
                if document is None:
                    raise ValueError("it holds no JSON object with the fields asked for")
                return read(document)
            except ValueError as error:
                problem = explain(error)
        for key in keys:  # or every later run would replay the same failure
            self._panel.spool.forget(key)
        raise SeatError("reply", f"Its reply was invalid twice: {problem}.", raw=text)

    async def _answer(self, seat_task: SeatTask, request: Request, key: str) -> str:
        spooled = self._panel.spool.recall(key)
        resumed = spooled is not None
        if spooled is None:
            started = time.monotonic()
            reply = await self._call(seat_task, request)
            spooled = SpooledReply(
                seconds=round(time.monotonic() - started, 3),
                reply=self._redacted(reply, request),
                blockers=self._blockers_in(seat_task, reply.text),
            )
            self._panel.spool.keep(key, spooled)
        call = Call(
            seat=seat_task.member.name,
            stage=seat_task.stage,
            seconds=spooled.seconds,
            usage=spooled.reply.usage,
            model=spooled.reply.model,
            resumed=resumed,
        )
        self._note_reply(seat_task, request, spooled.blockers)
        seat_task.calls.append(call)
        seat_task.sources += spooled.reply.sources
        self._replies.calls.append(call)
        return spooled.reply.text

    async def _call(self, seat_task: SeatTask, request: Request) -> Reply:
        seat = seat_task.member.seat
        limit = seat.traits.timeout or self._panel.timeout
        request = replace(request, timeout=limit, on_wait=seat_task.report_wait)
        try:
            async with asyncio.timeout(limit):
                reply = await seat.ask(request, seat_task.report_progress)
        except TimeoutError:
            remedy = "Raise the `timeout` setting if it needs longer."
            raise SeatError("timeout", f"No answer within {limit:g} s.", remedy) from None
        except SeatError as error:
            if error.usage:
                seconds = round(time.monotonic() - seat_task.started, 3)
                name = seat_task.member.name
                self._replies.calls.append(
                    Call(seat=name, stage=seat_task.stage, seconds=seconds, usage=error.usage)
                )
            raise
        except Exception as error:  # one seat's bug must not cost the others' replies
            raise SeatError("error", f"{type(error).__name__}: {error}") from error
        if not reply.text.strip():
            raise SeatError("reply", "Its reply was empty.")
        if len(reply.text) > MAX_REPLY_CHARS:
            raise SeatError(
                "reply", f"Its reply passed {MAX_REPLY_CHARS:,} characters.", raw=reply.text
            )
        return reply

    def _blockers_in(self, seat_task: SeatTask, text: str) -> list[FindingDraft]:
        found = blockers_in(text[:MAX_REPLY_CHARS]) if seat_task.stage == "opinion" else []
        cleaned = [map_strings(each.model_dump(), self._clean) for each in found]
        return [FindingDraft(**each | {"severity": "blocker"}) for each in cleaned]

    def _note_reply(
        self, seat_task: SeatTask, request: Request, blockers: list[FindingDraft]
    ) -> None:
        seat_task.answered = True
        self._delivered(seat_task.member).setdefault(_request_key(request), set()).update(blockers)

    def _delivered(self, member: Member) -> dict[str, set[FindingDraft]]:
        if member.name not in self._blockers:
            spooled = self._panel.spool.recall(_blockers_key(member))
            self._blockers[member.name] = {_EARLIER_RUNS: set(spooled.blockers if spooled else ())}
        return self._blockers[member.name]

    def _redacted(self, reply: Reply, request: Request) -> Reply:
        """Redact inside the JSON's strings: escapes would hide a secret from a plain search."""
        fields = request.schema["properties"]
        if (document := find_document(reply.text, fields)) is None:
            text = self._clean(reply.text)
        else:
            known = {name: value for name, value in document.items() if name in fields}
            text = json.dumps(map_strings(known, self._clean))
        sources = [self._clean(source) for source in reply.sources]
        model = reply.model and clip(self._clean(reply.model), 120)
        return reply.model_copy(update={"text": text, "sources": sources, "model": model})

    def _clean(self, text: str) -> str:
        return self._panel.redact(text.encode(errors="replace").decode())


def _request_key(request: Request) -> str:
    """The same for a request and for its repair."""
    return digest(request.evidence, request.task.removesuffix(request.repair).rstrip())


def _blockers_key(member: Member) -> str:
    return digest("blockers", member.name, member.fingerprint)
