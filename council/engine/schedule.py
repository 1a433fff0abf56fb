"""Runs opinions and reviews with no barrier between them: a call starts when its inputs exist."""

import asyncio
import time
from collections.abc import Coroutine
from typing import Any

from council.engine.caller import SeatTask
from council.engine.opinions import form_opinion, unfinished_opinion
from council.engine.reviews import review_peers
from council.engine.state import DeliberationState
from council.engine.tally import calls_for_review, count_vote
from council.model.base import Stage
from council.model.deliberation import Member
from council.model.errors import SeatError
from council.model.events import FindingRaised
from council.model.opinion import Opinion, Review
from council.model.text import clip

_MOST_ANNOUNCED = 5  # findings of one opinion
_ANNOUNCED_CHARS = 160


class Schedule:
    def __init__(self, state: DeliberationState) -> None:
        self._state = state
        self._panel = state.panel
        self._replies = state.replies
        self._caller = state.caller
        self._started = time.monotonic()
        self._running: dict[asyncio.Task[Opinion | Review], SeatTask] = {}
        self._cancelled: list[asyncio.Task[Opinion | Review]] = []
        self._reviewers: set[str] = set()
        self._grace_from: dict[Stage, float] = {}

    async def run(self) -> None:
        try:
            for member in self._panel.members:
                seat_task = self._caller.begin(member, "opinion")
                self._launch(seat_task, form_opinion(self._state, seat_task))
            while self._running:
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
                self._cancel(task)
            await asyncio.gather(*self._cancelled, return_exceptions=True)

    def _launch(self, seat_task: SeatTask, work: Coroutine[Any, Any, Opinion | Review]) -> None:
        self._running[asyncio.create_task(work)] = seat_task

    def _cancel(self, task: asyncio.Task[Opinion | Review]) -> SeatTask:
        task.cancel()
        self._cancelled.append(task)
        return self._running.pop(task)

    def _collect(self, task: asyncio.Task[Opinion | Review]) -> None:
        seat_task = self._running.pop(task)
        try:
            result = task.result()
        except SeatError as error:
            self._fail(seat_task, error)
            return
        if isinstance(result, Opinion):
            self._replies.opinions[result.seat] = result
            self._state.opinion_seconds[result.seat] = seat_task.seconds
            self._caller.succeed(seat_task, result.stance)
            self._announce(result)
        else:
            self._replies.reviews[result.seat] = result
            self._caller.succeed(seat_task)

    def _announce(self, opinion: Opinion) -> None:
        """Reports an opinion's gravest findings at once, so that nobody waits for the verdict."""
        found = [each for each in opinion.findings if each.prominent]
        for each in sorted(found, key=lambda each: not each.conflict)[:_MOST_ANNOUNCED]:
            title, place = clip(each.title, _ANNOUNCED_CHARS), clip(each.place, _ANNOUNCED_CHARS)
            conflict = each.conflict.title if each.conflict else ""
            self._state.emit(FindingRaised(opinion.seat, each.severity, title, place, conflict))

    def _fail(self, seat_task: SeatTask, error: SeatError) -> None:
        self._caller.fail(seat_task, error)
        if seat_task.stage == "opinion" and (opinion := unfinished_opinion(self._state, seat_task)):
            self._replies.unfinished[opinion.seat] = opinion
            self._announce(opinion)

    def _busy(self, stage: Stage) -> set[str]:
        return {
            seat_task.member.name
            for seat_task in self._running.values()
            if seat_task.stage == stage
        }

    def _start_reviews(self) -> None:
        opinions, pending = self._replies.opinions, self._busy("opinion")
        if self._state.inputs.mode == "quick" or len(opinions) + len(pending) < self._panel.quorum:
            return
        ready = [
            member
            for member in self._panel.members
            if member.name not in self._reviewers | self._caller.dropped
            and pending <= {member.name}
            and self._has_work(member)
        ]
        # Only a reviewer that starts with every opinion in hand can know the leading position.
        advocate = None if pending else min(ready, key=self._speed_order, default=None)
        leader = count_vote(opinions.values()).leader
        for member in ready:
            self._reviewers.add(member.name)
            against = leader if member is advocate else None
            seat_task = self._caller.begin(member, "review")
            self._launch(
                seat_task, review_peers(self._state, seat_task, self._peers(member), against)
            )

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

    def _deadline(self, seat_task: SeatTask) -> float | None:
        since = self._grace_from.get(seat_task.stage)
        if (
            since is None
            or seat_task.last_progress is not None
            or seat_task.member.seat.traits.silent
        ):
            return None
        if seat_task.stage == "opinion":
            return since + max(self._panel.grace, since - self._started)
        return since + max(self._panel.grace, 2 * self._speed_order(seat_task.member)[0])

    def _seconds_to_next_deadline(self) -> float | None:
        deadlines = [each for each in map(self._deadline, self._running.values()) if each]
        return max(0.0, min(deadlines) - time.monotonic()) if deadlines else None

    def _drop_overdue(self) -> None:
        now = time.monotonic()
        for task, seat_task in list(self._running.items()):
            if (deadline := self._deadline(seat_task)) and deadline <= now:
                reason = (
                    f"Silent for {now - seat_task.started:.0f} s, so the panel went on without it."
                )
                remedy = "Raise the `grace` setting to wait longer."
                self._fail(self._cancel(task), SeatError("timeout", reason, remedy))
        absent = {each.seat for each in self._replies.absences if each.stage == "opinion"}
        for task, seat_task in list(self._running.items()):
            if seat_task.member.name in absent:
                self._caller.abandon(self._cancel(task))  # the review it began early
