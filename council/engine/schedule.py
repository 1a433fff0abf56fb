"""Runs opinions, reviews and rechecks with no barrier: a call starts when its inputs exist."""

import asyncio
import time
from collections.abc import Callable, Coroutine, Sequence
from functools import partial
from typing import Any

from council.engine.opinions import form_opinion, unfinished_opinion
from council.engine.rechecks import recheck, seats_to_ask
from council.engine.reviews import review_peers
from council.engine.schemas import TaskKind
from council.engine.seat_task import SeatTask
from council.engine.state import DeliberationState
from council.engine.tally import calls_for_review, count_vote
from council.model.deliberation import Member
from council.model.errors import SeatError
from council.model.events import FindingRaised
from council.model.opinion import Opinion, Review
from council.model.synthesis import PooledFinding
from council.model.text import clip

_MOST_ANNOUNCED = 5  # findings of one opinion
_ANNOUNCED_CHARS = 160

Result = Opinion | Review | None  # a recheck keeps its own rulings, part by part
Work = Callable[[SeatTask], Coroutine[Any, Any, Result]]


class Schedule:
    def __init__(self, state: DeliberationState) -> None:
        self._state = state
        self._panel = state.panel
        self._replies = state.replies
        self._started = time.monotonic()
        self._running: dict[asyncio.Task[Result], SeatTask] = {}
        self._cancelled: list[asyncio.Task[Result]] = []
        self._reviewers: set[str] = set()
        self._grace_from: dict[str, float] = {}

    async def run(self) -> None:
        self._start_rechecks(self._state.inputs.open_findings.findings)
        for member in self._panel.members:
            self._launch(member, "opinion", form_opinion)
        await self._finish()

    async def recheck(self, findings: Sequence[PooledFinding]) -> None:
        """After `run`, asks for rulings on findings that only the opinions showed to need one."""
        self._start_rechecks(findings)
        self._grace_from["recheck"] = time.monotonic()
        await self._finish()

    async def _finish(self) -> None:
        try:
            while self._must_wait():
                done, _ = await asyncio.wait(
                    self._running,
                    timeout=self._seconds_to_next_deadline(),
                    return_when=asyncio.FIRST_COMPLETED,
                )
                for task in done:
                    self._collect(task)
                self._drop_overdue()
                self._start_reviews()
                self._start_grace()
        finally:
            for task in list(self._running):
                self._stop(task)
            await asyncio.gather(*self._cancelled, return_exceptions=True)

    def _must_wait(self) -> bool:
        """Nobody waits for the rechecks of a dropped seat, or of a panel without a quorum."""
        has_quorum = len(self._replies.opinions) >= self._panel.quorum
        rechecking = has_quorum and self._busy("recheck") - self._state.dropped
        return bool(self._busy("opinion") or self._busy("review") or rechecking)

    def _launch(self, member: Member, kind: TaskKind, work: Work) -> None:
        seat_task = SeatTask(self._state, member, kind)
        self._running[asyncio.create_task(work(seat_task))] = seat_task

    def _cancel(self, task: asyncio.Task[Result]) -> SeatTask:
        task.cancel()
        self._cancelled.append(task)
        return self._running.pop(task)

    def _stop(self, task: asyncio.Task[Result]) -> None:
        """Cancels work that is no longer wanted, and says so if its seat was dropped."""
        seat_task = self._cancel(task)
        if seat_task.seat in self._state.dropped:
            seat_task.report("failed", "Its review was stopped too.")

    def _collect(self, task: asyncio.Task[Result]) -> None:
        seat_task = self._running.pop(task)
        try:
            result = task.result()
        except SeatError as error:
            self._fail(seat_task, error)
            return
        if isinstance(result, Opinion):
            self._replies.opinions[result.seat] = result
            # The slowest call as first measured, so that a resumed run sees the same figure.
            seconds = max((call.seconds for call in seat_task.calls), default=0.0)
            self._state.opinion_seconds[result.seat] = seconds
            seat_task.report("done", result.stance)
            self._announce(result)
        elif isinstance(result, Review):
            self._replies.reviews[result.seat] = result
            seat_task.report("done")
        else:
            seat_task.report("done", "earlier findings")

    def _announce(self, opinion: Opinion) -> None:
        """Reports an opinion's gravest findings at once, so that nobody waits for the verdict."""
        found = [each for each in opinion.findings if each.prominent]
        for each in sorted(found, key=lambda each: not each.conflict)[:_MOST_ANNOUNCED]:
            title, place = clip(each.title, _ANNOUNCED_CHARS), clip(each.place, _ANNOUNCED_CHARS)
            conflict = each.conflict.title if each.conflict else ""
            self._state.emit(FindingRaised(opinion.seat, each.severity, title, place, conflict))

    def _fail(self, seat_task: SeatTask, error: SeatError) -> None:
        seat_task.fail(error)
        if seat_task.stage == "opinion" and (opinion := unfinished_opinion(seat_task)):
            self._replies.unfinished[opinion.seat] = opinion
            self._announce(opinion)

    def _busy(self, kind: str) -> set[str]:
        return {each.seat for each in self._running.values() if each.kind == kind}

    def _start_rechecks(self, findings: Sequence[PooledFinding]) -> None:
        asked = seats_to_ask(self._state, findings)
        self._replies.recheck_seats |= {each.id: len(asked) for each in findings}
        for member in asked:
            if member.name not in self._state.dropped:
                self._launch(member, "recheck", partial(recheck, findings=findings))

    def _start_reviews(self) -> None:
        opinions, pending = self._replies.opinions, self._busy("opinion")
        if self._state.inputs.mode == "quick" or len(opinions) + len(pending) < self._panel.quorum:
            return
        ready = [
            member
            for member in self._panel.members
            if member.name not in self._reviewers | self._state.dropped
            and pending <= {member.name}
            and self._has_work(member)
        ]
        # Only a reviewer that starts with every opinion in hand can know the leading position.
        advocate = None if pending else min(ready, key=self._speed_order, default=None)
        leader = count_vote(opinions.values()).leader
        for member in ready:
            self._reviewers.add(member.name)
            against = leader if member is advocate else None
            review = partial(review_peers, peers=self._peers(member), argue_against=against)
            self._launch(member, "review", review)

    def _has_work(self, member: Member) -> bool:
        peers = self._peers(member)
        if self._state.inputs.mode == "deep" or calls_for_review(peers):
            return bool(peers)
        # Peers who agree and found nothing serious leave a lone dissenter nothing to examine,
        # but a single peer is not a majority. It cannot be ranked, so it must have findings.
        has_findings = len(peers) == 1 and bool(peers[0].findings)
        return has_findings and calls_for_review(self._replies.opinions.values())

    def _peers(self, member: Member) -> list[Opinion]:
        return [each for each in self._replies.for_review if each.seat != member.name]

    def _speed_order(self, member: Member) -> tuple[float, str]:
        return self._state.opinion_seconds.get(member.name, 0.0), member.name

    def _start_grace(self) -> None:
        """Starts the grace period for slow seats, once the stage could end without them."""
        now, quorum = time.monotonic(), self._panel.quorum
        given, pending = len(self._replies.opinions), len(self._busy("opinion"))
        if given >= quorum or given + pending < quorum:
            self._grace_from.setdefault("opinion", now)
        if not pending and len(self._busy("review")) * 2 <= max(2, len(self._reviewers)):
            self._grace_from.setdefault("review", now)
        if not pending and not self._busy("review"):
            self._grace_from.setdefault("recheck", now)

    def _deadline(self, seat_task: SeatTask) -> float | None:
        since = self._grace_from.get(seat_task.kind)
        if since is None or seat_task.last_progress or seat_task.member.seat.traits.silent:
            return None
        if seat_task.stage == "opinion":
            return since + max(self._panel.settings.grace, since - self._started)
        return since + max(self._panel.settings.grace, 2 * self._speed_order(seat_task.member)[0])

    def _seconds_to_next_deadline(self) -> float | None:
        deadlines = [each for each in map(self._deadline, self._running.values()) if each]
        return max(0.0, min(deadlines) - time.monotonic()) if deadlines else None

    def _drop_overdue(self) -> None:
        now = time.monotonic()
        for task, seat_task in list(self._running.items()):
            if (deadline := self._deadline(seat_task)) and deadline <= now:
                waited = now - seat_task.started
                reason = f"Silent for {waited:.0f} s, so the panel went on without it."
                remedy = "Raise the `grace` setting to wait longer."
                self._fail(self._cancel(task), SeatError("timeout", reason, remedy))
        absent = {each.seat for each in self._replies.absences if each.stage == "opinion"}
        for task, seat_task in list(self._running.items()):
            if seat_task.seat in absent and seat_task.kind == "review":
                self._stop(task)  # the review it began early
