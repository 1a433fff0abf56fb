"""Seats a panel and runs it. Decide, revisit, nudge and backtest all go through here."""

import asyncio
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

from council.app.panel.cost import confirm_if_large, enforce_cap, estimate, with_lookups_capped
from council.app.panel.replaceable import ReplaceableSeat
from council.app.panel.seating import named_by_user, seat_panel
from council.app.panel.snapshot import Snapshot
from council.app.requests import Observer, PanelRequest
from council.app.workspace import Workspace
from council.engine.deliberate import deliberate
from council.evidence.lookups import Lookups
from council.evidence.request import Budget, EvidenceRequest
from council.model.base import Mode
from council.model.deliberation import Deliberation, DeliberationInput, Panel
from council.model.errors import CouncilError, NoVerdict
from council.model.events import Convened, Event, FindingRaised, Remark
from council.model.seat import Absence, SeatInfo
from council.model.text import count, estimate_tokens
from council.privacy.ignore import ignore_rules
from council.privacy.screen import Screen
from council.privacy.unrecorded import without_context, without_copies
from council.render.templates import render_prompt
from council.repo import memo
from council.repo.source_tree import SourceTree
from council.seats.provider import INSIDE_A_SEAT, SeatContext
from council.seats.quarantine import note_run
from council.store.spool import Spool

_SEATED = "seated"


@dataclass(frozen=True)
class PanelResult:
    session: "PanelSession"
    inputs: DeliberationInput
    deliberation: Deliberation
    seconds: float
    spool: Spool


class PanelSession:
    """A seated panel. Use it with `async with`, which releases the seats and the snapshot."""

    def __init__(
        self,
        workspace: Workspace,
        request: PanelRequest,
        evidence_request: EvidenceRequest,
        observer: Observer,
    ) -> None:
        if workspace.environ.get(INSIDE_A_SEAT):
            raise CouncilError("A seat cannot convene another council.", "Give your own opinion.")
        if request.quick and request.deep:
            raise CouncilError("--quick and --deep contradict each other.", "Use one of them.")
        self.workspace = workspace
        self.request = request
        self.evidence_request = evidence_request
        self.branch = workspace.repo.branch()
        self.mode: Mode = "quick" if request.quick else "deep" if request.deep else "standard"
        self._observer = observer
        self._emit = observer.emit
        self._snapshot = Snapshot(workspace.repo, evidence_request)
        self.lookups = Lookups(workspace.repo, evidence_request)
        seat_context = SeatContext(
            workspace.environ,
            observer.emit,
            observer.confirm,
            self._snapshot.folder,
            workspace.settings.key_variables,
            lambda seat: observer.attended or named_by_user(workspace.configuration, request, seat),
        )
        self.seating = seat_panel(workspace.settings, request, seat_context)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        try:
            await asyncio.gather(*(seat.close() for seat in self.seating.seats))
        finally:
            self._snapshot.close()

    @cached_property
    def code(self) -> SourceTree:
        """The code under review."""
        tree = self.evidence_request.subject.tree
        return SourceTree(self.workspace.repo, tree, self.workspace.settings.records)

    @cached_property
    def ignored(self) -> Callable[[str], bool]:
        """Whether a path is kept from the seats."""
        request = self.evidence_request
        return ignore_rules(self.workspace.repo, request.subject, request.visibility)

    @property
    def budget(self) -> Budget:
        """A window for the evidence that leaves the smallest seat room for opinions and a reply."""
        traits = [seat.traits for seat in self.seating.seats]
        smallest = min(each.window for each in traits)
        reserved = min(smallest * 3 // 4, 18_000 + 2_000 * len(self.seating.members))
        slow = any(each.embedded for each in traits)
        return Budget(window=smallest - reserved, most_parts=2 if slow else None)

    @property
    def recipients(self) -> list[str]:
        return list(dict.fromkeys(seat.traits.recipient for seat in self.seating.seats))

    async def run(self, inputs: DeliberationInput, reserved: float = 0) -> PanelResult:
        """Screens the input, checks its cost, and deliberates.

        `reserved` is the part of the cost cap that belongs to other deliberations.
        Replies are spooled under the input's seed until the caller clears the spool.
        """
        settings, seating = self.workspace.settings, self.seating
        inputs = Screen(self.workspace.redact, self.ignored).inputs(inputs)
        if settings.max_cost is not None:
            inputs = self._within_cap(inputs, settings.max_cost, reserved)
        confirm_if_large(inputs, seating, self._observer)
        for seat in seating.seats:
            await seat.prepare()
        self._note_seats()
        spool = Spool(self.workspace.repo.cache_dir, inputs.seed, self.workspace.environ)
        panel = Panel(
            members=seating.members,
            prompt=render_prompt,
            redact=self.workspace.redact,
            read_snapshot=self._snapshot.read,
            spool=spool,
            look_up=self.lookups.answer,
            chair=seating.chair,
            settings=settings,
        )
        items, members = inputs.pack.items, seating.panel
        tokens = sum(estimate_tokens(item.text) for item in items)
        self._emit(
            Convened(inputs.question, members, self.recipients, len(items), tokens, inputs.mode)
        )

        def emit(event: Event) -> None:
            is_reply = isinstance(event, FindingRaised)  # progress may end up in a public CI log
            self._emit(without_copies(event, inputs) if is_reply else event)

        started = time.monotonic()
        try:
            deliberation = await deliberate(inputs, panel, emit)
        except NoVerdict as error:
            self._note_failures(error.absences)
            raise
        self._note_failures(deliberation.replies.absences)
        deliberation = without_context(deliberation, inputs)
        return PanelResult(self, inputs, deliberation, round(time.monotonic() - started, 2), spool)

    def _within_cap(
        self, inputs: DeliberationInput, cap: float, reserved: float
    ) -> DeliberationInput:
        """Refuses a run that is over the cap, and takes away the lookups that could pass it."""
        expected = estimate(inputs, self.seating)
        enforce_cap(expected, cap)
        if expected.unpriced:
            names = ", ".join(expected.unpriced)
            self._emit(Remark(f"The cap cannot cover {names}: price unknown."))
        capped = with_lookups_capped(inputs, self.seating, cap - reserved)
        if expected.lookup_calls and (limits := capped.lookups) != inputs.lookups:
            rounds = f"{count(limits.opinion, 'round')} for an opinion"
            self._emit(Remark(f"The cap limits lookups: {rounds}, {limits.review} for a review."))

        def check_with_new_seat() -> None:
            """The rounds are settled by then, so they must fit as well."""
            now = estimate(capped, self.seating)
            enforce_cap(replace(now, cost_usd=now.cost_usd + now.lookup_cost_usd), cap)

        for seat in self.seating.seats:
            if isinstance(seat, ReplaceableSeat):
                seat.check_cost = check_with_new_seat
        return capped

    def _note_failures(self, absences: Sequence[Absence]) -> None:
        seating = self.seating
        specs = {m.name: seating.specs[m.name] for m in seating.members if not m.info.embedded}
        replaced = [
            Absence(seat=member.name, stage="opinion", kind="auth", reason="It was replaced.")
            for member in seating.replaced
        ]
        note_run(self.workspace.environ, specs, seating.discovered, [*absences, *replaced])

    def _note_seats(self) -> None:
        """Remembers the specs that the user typed, so that a nudge may seat them again."""
        named = [*self.request.seats, self.request.chair]
        repo, known = self.workspace.repo, memo.recall(self.workspace.repo, _SEATED)
        infos = [member.info for member in [*self.seating.members, self.seating.chair] if member]
        specs = {x.spec: spec for x in infos for spec in (x.provider, x.spec) if spec in named}
        if not specs.items() <= known.items():
            memo.remember(repo, _SEATED, known | specs)


def spec_named_here(workspace: Workspace, seat: SeatInfo) -> str | None:
    """The spec with which this user once named that seat in this clone."""
    spec: str | None = memo.recall(workspace.repo, _SEATED).get(seat.spec)
    return spec
