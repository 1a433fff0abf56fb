"""Puts cases before the panel one at a time, within the run's cap and time limit."""

import time
from contextlib import AsyncExitStack
from dataclasses import dataclass, replace
from functools import cache
from typing import Self

from council.app.backtest import results
from council.app.backtest.old_names import old_name
from council.app.backtest.request import BacktestRequest
from council.app.backtest.results import Result
from council.app.deliberate.plan import Plan
from council.app.deliberate.reuse import input_key, panel_identity
from council.app.panel.cost import Estimate, enforce_cap, estimate
from council.app.panel.session import Hearing
from council.app.requests import Observer
from council.app.workspace import Workspace
from council.evidence.collect import collect
from council.evidence.request import Inquiry
from council.model.base import digest
from council.model.deliberation import Brief
from council.model.errors import CouncilError, NoVerdict
from council.model.events import CallUpdate, Convened, Event, Remark, Transfer
from council.model.seat import SeatInfo, total_usage
from council.model.text import clip, count
from council.render.units import duration, money

_MOST_FAILURES = 3  # in a row; after that the cause is the set-up, not the case


@dataclass
class Trial:
    name: str
    hearing: Hearing
    brief: Brief
    expected: Estimate
    result: Result | None

    @property
    def pending(self) -> bool:
        return not (self.result and self.result.complete)


@dataclass(frozen=True)
class Run:
    """How far a backtest got, whatever its cases were."""

    panel: list[SeatInfo]
    mode: str
    history: bool
    planned: int
    finished: int
    failed: int  # of the finished ones, those with no verdict
    stopped: str  # why it ended early; empty if it did not


class Bench:
    """Use it with `async with`: `add` the cases, then `run`."""

    def __init__(self, workspace: Workspace, request: BacktestRequest, observer: Observer) -> None:
        if request.panel.research:
            raise CouncilError("A backtest cannot search the web, which knows what came next.")
        self._workspace, self._request, self._observer = workspace, request, observer
        self._panel = request.panel
        self._opened = AsyncExitStack()
        self._say_once = cache(self._say)
        self._stances: dict[str, str] = {}
        self._progress = Transfer("Backtest", 0, 0)
        self.trials: list[Trial] = []

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self._opened.aclose()

    def hearing(self, inquiry: Inquiry, as_of: str | None = None) -> Hearing:
        """Each case has its own, since seats read its snapshot. The log is read at `as_of`."""
        workspace = replace(self._workspace, rules_from=as_of)
        observer = replace(self._observer, emit=self._relay)
        hearing = Hearing(workspace, self._panel, inquiry, observer)
        if (seating := hearing.seating).discovered:  # once, so that all cases get the same panel
            found, chair = [*dict.fromkeys(seating.specs.values())], workspace.settings.chair
            self._panel = replace(
                self._panel,
                seats=found,
                size=len(seating.members),
                chair=self._panel.chair or chair,
                filled_in=True,
            )
        return self._opened.push_async_exit(hearing)

    def add(self, name: str, inquiry: Inquiry, as_of: str | None = None) -> None:
        repo, hearing = self._workspace.repo, self.hearing(inquiry, as_of)
        plan = Plan(hearing, inquiry)
        brief = plan.brief
        if not self._request.history:
            bare = replace(hearing.fitted(inquiry), with_history=False)
            brief = replace(brief, pack=collect(repo, bare))
        shown = digest([item.text for item in brief.pack.items])  # the evidence is what is tested
        brief = replace(brief, seed=input_key(hearing, ("backtest", brief.question), shown))
        expected = estimate(brief, hearing.seating)
        old = old_name(plan.brief, brief.pack, plan.patch.changes, panel_identity(hearing))
        result = results.recall(repo, brief.seed) or results.recall(repo, old)
        self.trials.append(Trial(name, hearing, brief, expected, result))

    async def run(self) -> Run:
        pending = [trial for trial in self.trials if trial.pending]
        stopped = ""
        if pending and not self._request.report_only:
            stopped = await self._hear_all(pending) if self._agreed(pending) else "it was declined"
        finished = [trial.result for trial in self.trials if trial.result]
        hearing = self.trials[0].hearing
        return Run(
            panel=[member.info for member in hearing.seating.members],
            mode=hearing.mode,
            history=self._request.history,
            planned=len(self.trials),
            finished=len(finished),
            failed=sum(result.synthesis is None for result in finished),
            stopped=stopped,
        )

    def _agreed(self, pending: list[Trial]) -> bool:
        total = replace(
            pending[0].expected,
            calls=sum(trial.expected.calls for trial in pending),
            evidence_tokens=sum(trial.expected.evidence_tokens for trial in pending),
            cost_usd=sum(trial.expected.cost_usd for trial in pending),
        )
        hearing, done = pending[0].hearing, len(self.trials) - len(pending)
        self._say(
            f"{count(len(pending), 'case')} to hear"
            + (f", {done} kept from earlier runs" if done else "")
            + f": up to {count(total.calls, 'call')} on {total.evidence_tokens:,} tokens of "
            f"evidence, sent to {', '.join(hearing.recipients)}. Estimated cost: {total.price}."
        )
        if (cap := self._workspace.settings.max_cost) is not None:
            try:
                enforce_cap(total, cap)
            except CouncilError as error:
                if total.cost_usd <= cap:
                    raise
                remedy = "Lower --cases, use --quick or fewer seats, or raise `max_cost`."
                raise CouncilError(error.message, remedy) from None
        return self._observer.confirm("Go ahead?")

    async def _hear_all(self, pending: list[Trial]) -> str:
        """Returns why it stopped early, if it did."""
        cap, minutes = self._workspace.settings.max_cost, self._request.minutes
        started, spent, failures = time.monotonic(), 0.0, 0
        for number, trial in enumerate(pending):
            if cap is not None and number and spent + trial.expected.cost_usd > cap:
                return f"the next case could pass the cap of {money(cap)}"
            if minutes is not None and number and time.monotonic() - started >= minutes * 60:
                return f"the limit of {minutes:g} min was reached"
            if failures == _MOST_FAILURES:
                return f"{failures} cases in a row had no verdict"
            self._progress = Transfer("Backtest", number, len(pending))
            trial.result = result = await self._hear(trial)
            said = result.synthesis
            failures = 0 if said else failures + 1
            paid = total_usage([call for call in result.calls if not call.resumed]).cost_usd
            spent += trial.expected.cost_usd if paid is None or not said else paid
            ending = clip(said.chair_verdict or said.verdict, 60) if said else result.failure
            took = "" if result.seconds is None else f" ({duration(result.seconds)})"
            self._say(f"{number + 1}/{len(pending)} {trial.name}: {ending}{took}")
            self._observer.emit(replace(self._progress, done=number + 1))
        return ""

    async def _hear(self, trial: Trial) -> Result:
        self._stances = {}
        repo, key = self._workspace.repo, trial.brief.seed
        try:
            async with trial.hearing as hearing:
                heard = await hearing.hear(trial.brief)
        except NoVerdict as error:
            result = Result(stances=self._stances, failure=error.message)
            if trial.result and trial.result.synthesis:  # a retry must not lose a verdict
                return trial.result
            results.keep(repo, key, result)
            return result
        result = Result.of(heard)
        if results.keep(repo, key, result) and result.complete:
            heard.spool.clear()
        return result

    def _relay(self, event: Event) -> None:
        """One bar for the run takes the place of each case's table of seats."""
        match event:
            case Convened():
                self._observer.emit(self._progress)
            case Remark():
                self._say_once(event.text)
            case CallUpdate(stage="opinion", state="done" | "resumed"):
                self._stances[event.seat] = event.detail
            case CallUpdate(state="failed") | Transfer():
                self._observer.emit(event)

    def _say(self, text: str) -> None:
        self._observer.emit(Remark(text))
