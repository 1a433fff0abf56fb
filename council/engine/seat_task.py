"""Asks one seat. Each reply is spooled, timed, redacted, parsed, and repaired at most once."""

import asyncio
import json
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

from council.engine.citations import Citations, ReadFile
from council.engine.replies import blockers_in, claim_of, explain, find_document, map_strings
from council.engine.schemas import TaskKind, reply_schema
from council.engine.state import DeliberationState
from council.model.base import Stage, digest
from council.model.deliberation import Member, SpooledReply
from council.model.errors import SeatError
from council.model.events import CallState, CallUpdate
from council.model.evidence import Evidence
from council.model.limits import MAX_REPLY_CHARS
from council.model.opinion import FindingDraft
from council.model.seat import Absence, Call, Reply, Request
from council.model.text import CHARS_PER_TOKEN, clip

T = TypeVar("T")
_RAW_KEPT = 8_000
_UPDATE_EVERY = 0.1
_EARLIER_RUNS = ""  # stands for the requests of runs in which the seat failed


class SeatTask:
    """One member's work at one stage, which may take several calls."""

    def __init__(self, state: DeliberationState, member: Member, kind: TaskKind) -> None:
        self.state = state
        self.member = member
        self.seat = member.name
        self.kind = kind
        self.stage: Stage = "review" if kind == "recheck" else kind
        self.started = time.monotonic()
        self.last_progress: float | None = None  # when it last showed progress
        self.answered = False  # it gave a reply, usable or not
        self.calls: list[Call] = []
        self.sources: list[str] = []
        self.fetched: list[Evidence] = []  # shown to it beyond the pack
        self._characters = 0
        self._spool = state.panel.spool
        self._blockers_key = digest("blockers", member.name, member.fingerprint)
        self._blockers = defaultdict[str, set[FindingDraft]](set)  # by the request they answered
        if kind == "opinion" and (spooled := self._spool.recall(self._blockers_key)):
            self._blockers[_EARLIER_RUNS].update(spooled.blockers)
        self.report("started")

    @property
    def citations(self) -> Citations:
        """Checks citations against the pack and the fetched items that this seat was shown."""
        fetched = sorted(self.fetched, key=lambda item: item.id)  # parts come in any order
        return Citations([*self.state.inputs.pack.items, *fetched])

    @property
    def snapshot(self) -> ReadFile | None:
        """Reads the files that this seat can cite beside the evidence, if it can cite any."""
        return self.state.panel.read_snapshot if self.member.seat.traits.reads_files else None

    @property
    def blockers(self) -> list[FindingDraft]:
        """Every blocker that this seat has delivered on this input and not taken back."""
        # Sorted, because parts arrive in any order and a resumed run must repeat its prompts.
        return sorted(set().union(*self._blockers.values()), key=repr)

    def request(
        self,
        part: int | None = None,
        opinions: Sequence[dict[str, Any]] = (),
        argue_against: str | None = None,
        **context: object,
    ) -> Request:
        """Words the task. `context` holds the other values that its template uses."""
        state, inputs = self.state, self.state.inputs
        # The same at every stage, though only opinions search: tools belong to the cached prefix.
        research = inputs.research and self.member.seat.traits.can_research
        task = partial(
            state.panel.prompt,
            self.kind,
            inputs=inputs,
            seat=self.member.info,
            research=research,
            opinions=opinions,
            argue_against=argue_against,
            hide=state.anonymizer.text,
            **context,
        )
        earlier = inputs.earlier if self.stage == "synthesis" else None
        return Request(
            stage=self.stage,
            system=state.system,
            evidence=state.prefixes[part],
            task=task(short=None),
            schema=reply_schema(inputs, self.kind, sorted(x["label"] for x in opinions)),
            shared_schema=state.shared_schema,
            reused=inputs.mode != "quick" and not inputs.pack.parts,
            effort="high" if inputs.mode == "deep" else None,
            research=research,
            evidence_kinds={item.id: item.kind for item in inputs.pack.shown_in(part)},
            opinions=opinions,
            earlier_assumptions=len(earlier.synthesis.assumptions) if earlier else 0,
            wants_challenge=bool(argue_against),
            shorten=lambda short: task(short=short),
        )

    async def ask(self, request: Request, read: Callable[[dict[str, Any]], T]) -> T:
        """Asks the seat, and once more if the reply cannot be read.

        `read` turns the reply's JSON into a value, or raises ValueError to say what is wrong.
        """
        try:
            return await self._ask_with_repair(request, read)
        except SeatError as error:
            # Other raw text is the server's own error, and no part of a reply.
            if '"findings"' in error.raw or '"checks"' in error.raw:
                self.answered = True
                self._blockers[self._key(request)].update(self._blockers_in(error.raw))
            if self.blockers:  # the next run asks again, and must not be a way to shed them
                kept = SpooledReply(reply=Reply(text=""), seconds=0, blockers=self.blockers)
                self._spool.keep(self._blockers_key, kept)
            raise

    def release_blockers(self, request: Request, reply: dict[str, Any]) -> None:
        """Forgets the blockers in a reply that asked for lookups, once a valid one replaces it.

        A blocker that only an unusable attempt held stays, as the seat was never shown it again.
        """
        released = set(map(claim_of, self._blockers_in(json.dumps(reply))))
        for key in (_EARLIER_RUNS, self._key(request)):
            self._blockers[key] -= {x for x in self._blockers[key] if claim_of(x) in released}

    def fail(self, error: SeatError) -> None:
        """Records the seat as absent. It is asked again only if it merely garbled a later reply."""
        absence = Absence(
            seat=self.seat,
            stage=self.stage,
            kind=error.kind,
            reason=clip(self._clean(error.message), 400),
            remedy=clip(self._clean(error.remedy), 400),
            raw=self._clean(error.raw[:MAX_REPLY_CHARS])[:_RAW_KEPT],
        )
        self.state.replies.absences.append(absence)
        if self.stage == "opinion" or error.kind != "reply":
            self.state.dropped.add(self.seat)
        self.report("failed", f"{absence.reason} {absence.remedy}".strip())

    def report(self, state: CallState, detail: str = "", retry_in: float = 0) -> None:
        if state == "done" and all(call.resumed for call in self.calls):
            state = "resumed"
        counted = sum(call.usage.output_tokens or 0 for call in self.calls)
        tokens = counted or int(self._characters / CHARS_PER_TOKEN)
        seconds = time.monotonic() - self.started
        self.state.emit(CallUpdate(self.seat, self.stage, state, seconds, tokens, detail, retry_in))

    def _report_progress(self, characters: int) -> None:
        self._characters += characters
        now = time.monotonic()
        if self.last_progress is None or now - self.last_progress >= _UPDATE_EVERY:
            self.last_progress = now
            self.report("streaming")

    def _report_wait(self, seconds: float, cause: str) -> None:
        self.report("streaming", cause, seconds)

    async def _ask_with_repair(self, request: Request, read: Callable[[dict[str, Any]], T]) -> T:
        attempts, problem, text = [request], "", ""
        for is_repair in (False, True):
            if is_repair:
                repair = self.state.panel.prompt("repair", problem=problem, reply=text[:_RAW_KEPT])
                attempts.append(replace(request, task=f"{request.task}\n\n{repair}", repair=repair))
            spooled = await self._answer(attempts[-1])
            self._blockers[self._key(request)].update(spooled.blockers)
            text = spooled.reply.text
            try:
                if (document := find_document(text, request.schema["properties"])) is None:
                    raise ValueError("it holds no JSON object with the fields asked for")
                return read(document)
            except ValueError as error:
                problem = explain(error)
        for attempt in attempts:  # or every later run would replay the same failure
            self._spool.forget(self._key(attempt))
        raise SeatError("reply", f"Its reply was invalid twice: {problem}.", raw=text)

    async def _answer(self, request: Request) -> SpooledReply:
        spooled = self._spool.recall(key := self._key(request))
        resumed = spooled is not None
        if spooled is None:
            started = time.monotonic()
            reply = await self._call(request)
            spooled = SpooledReply(
                seconds=round(time.monotonic() - started, 3),
                reply=self._redacted(reply, request),
                blockers=self._blockers_in(reply.text),
            )
            self._spool.keep(key, spooled)
        call = Call(
            seat=self.seat,
            stage=self.stage,
            seconds=spooled.seconds,
            usage=spooled.reply.usage,
            model=spooled.reply.model,
            resumed=resumed,
        )
        self.answered = True
        self.calls.append(call)
        self.sources += spooled.reply.sources
        self.state.replies.calls.append(call)
        return spooled

    async def _call(self, request: Request) -> Reply:
        limit = self.member.seat.traits.timeout or self.state.panel.settings.timeout
        request = replace(request, timeout=limit, on_wait=self._report_wait)
        try:
            async with asyncio.timeout(limit):
                reply = await self.member.seat.ask(request, self._report_progress)
        except TimeoutError:
            remedy = "Raise the `timeout` setting if it needs longer."
            raise SeatError("timeout", f"No answer within {limit:g} s.", remedy) from None
        except SeatError as error:
            if error.usage:
                seconds = round(time.monotonic() - self.started, 3)
                billed = Call(seat=self.seat, stage=self.stage, seconds=seconds, usage=error.usage)
                self.state.replies.calls.append(billed)
            raise
        except Exception as error:  # one seat's bug must not cost the others' replies
            raise SeatError("error", f"{type(error).__name__}: {error}") from error
        if not reply.text.strip():
            raise SeatError("reply", "Its reply was empty.")
        if len(reply.text) > MAX_REPLY_CHARS:
            cause = f"Its reply passed {MAX_REPLY_CHARS:,} characters."
            raise SeatError("reply", cause, raw=reply.text)
        return reply

    def _key(self, request: Request) -> str:
        return digest(self.member.fingerprint, request.evidence, request.task)

    def _blockers_in(self, text: str) -> list[FindingDraft]:
        found = blockers_in(text[:MAX_REPLY_CHARS]) if self.stage == "opinion" else []
        cleaned = [map_strings(each.model_dump(), self._clean) for each in found]
        return [FindingDraft(**each | {"severity": "blocker"}) for each in cleaned]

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
        return self.state.panel.redact(text.encode(errors="replace").decode())
