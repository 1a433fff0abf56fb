"""Puts cases before the panel one at a time, within the run's cap and time limit."""

import time
from dataclasses import dataclass, field, replace
from functools import cache

from council.app.backtest import results
from council.app.backtest.results import CaseResult
from council.app.deliberate.plan import DecisionPlan
from council.app.deliberate.reuse import input_key
from council.app.panel.cost import Estimate, combined, enforce_cap, estimate
from council.app.panel.session import PanelSession
from council.app.requests import Observer, PanelRequest
from council.app.workspace import Workspace
from council.evidence.collect import bare_diff, collect
from council.evidence.request import EvidenceRequest
from council.model.base import digest
from council.model.deliberation import DeliberationInput
from council.model.errors import CouncilError, NoVerdict
from council.model.events import CallUpdate, Convened, Event, Remark, Transfer
from council.model.lookups import LOOKUP_KINDS, NO_LOOKUPS, LookupLimits
from council.model.seat import SeatInfo, total_usage
from council.model.text import clip, count
from council.render.units import duration, money

_MOST_FAILURES = 3  # in a row; after that the cause is the set-up, not the case


@dataclass(frozen=True)
class BacktestRequest:
    panel: PanelRequest = field(default_factory=PanelRequest)
    cases: int | None = None  # None takes 20 changes, or every question
    max_lines: int = 400
    history: bool = True  # False leaves past commits and decisions out of the evidence
    minutes: float | None = None  # no case starts after this long
    report_only: bool = False  # score what earlier runs finished, and call no model
    compare: bool = False  # also put each change to the panel as a bare diff


@dataclass
class BacktestCase:
    name: str
    session: PanelSession
    inputs: DeliberationInput
    expected: Estimate
    result: CaseResult | None
    bare: bool = False  # the panel gets the diff and nothing else

    @property
    def pending(self) -> bool:
        return not (self.result and self.result.complete)


@dataclass(frozen=True)
class BacktestProgress:
    """How far a backtest got, whatever its cases were."""

    panel: list[SeatInfo]
    mode: str
    history: bool
    planned: int
    finished: int
    failed: int  # of the finished ones, those with no verdict
    stopped: str  # why it ended early; empty if it did not


class BacktestRunner:
    """Runs cases. `add` them, then `run`. A case's seats open nothing until it is run."""

    def __init__(self, workspace: Workspace, request: BacktestRequest, observer: Observer) -> None:
        if request.panel.research:
            raise CouncilError("A backtest cannot search the web, which knows what came next.")
        self._workspace, self._request, self._observer = workspace, request, observer
        self._panel = request.panel
        self._say_once = cache(self._say)
        self._stances: dict[str, str] = {}
        self._progress = Transfer("Backtest", 0, 0)
        self.cases: list[BacktestCase] = []

    def session(self, evidence_request: EvidenceRequest, as_of: str | None = None) -> PanelSession:
        """Seats a panel for one case, with its own snapshot. The log is read at `as_of`."""
        workspace = self._workspace.at(as_of) if as_of else self._workspace
        observer = replace(self._observer, emit=self._relay)
        session = PanelSession(workspace, self._panel, evidence_request, observer)
        if (seating := session.seating).discovered:  # once, so that all cases get the same panel
            found, chair = [*dict.fromkeys(seating.specs.values())], workspace.settings.chair
            self._panel = replace(
                self._panel,
                seats=found,
                size=len(seating.members),
                chair=self._panel.chair or chair,
                filled_in=True,
            )
        return session

    def add(
        self,
        name: str,
        evidence_request: EvidenceRequest,
        as_of: str | None = None,
        bare: bool = False,
    ) -> None:
        repo, session = self._workspace.repo, self.session(evidence_request, as_of)
        plan = DecisionPlan(session)
        inputs = plan.inputs
        if bare:
            pack = bare_diff(repo, evidence_request, inputs.pack)
            inputs = replace(inputs, pack=pack, lookups=NO_LOOKUPS)
        elif not self._request.history:
            pack = collect(repo, evidence_request, session.budget, with_history=False)
            kinds = tuple(kind for kind in LOOKUP_KINDS if kind != "history")
            inputs = replace(inputs, pack=pack, lookups=LookupLimits(kinds=kinds))
        shown = digest([item.text for item in inputs.pack.items])  # the evidence is what is tested
        inputs = replace(inputs, seed=input_key(session, ("backtest", inputs.question), shown))
        expected = estimate(inputs, session.seating)
        result = results.recall(repo, inputs.seed)
        self.cases.append(BacktestCase(name, session, inputs, expected, result, bare))

    async def run(self) -> BacktestProgress:
        pending = [case for case in self.cases if case.pending]
        stopped = ""
        if pending and not self._request.report_only:
            agreed = self._confirm(pending)
            stopped = await self._run_cases(pending) if agreed else "it was declined"
        finished = [case.result for case in self.cases if case.result]
        session = self.cases[0].session
        return BacktestProgress(
            panel=[member.info for member in session.seating.members],
            mode=session.mode,
            history=self._request.history,
            planned=len(self.cases),
            finished=len(finished),
            failed=sum(result.synthesis is None for result in finished),
            stopped=stopped,
        )

    def _confirm(self, pending: list[BacktestCase]) -> bool:
        total = combined([case.expected for case in pending])
        session, done = pending[0].session, len(self.cases) - len(pending)
        self._say(
            f"{count(len(pending), 'case')} to run"
            + (f", {done} kept from earlier runs" if done else "")
            + f": up to {count(total.calls, 'call')} on {total.evidence_tokens:,} tokens of "
            f"evidence, sent to {', '.join(session.recipients)}. Estimated cost: {total.price}."
            + total.about_lookups
        )
        if (cap := self._workspace.settings.max_cost) is not None:
            enforce_cap(total, cap, "fewer --cases, --quick")
        return self._observer.confirm("Go ahead?")

    async def _run_cases(self, pending: list[BacktestCase]) -> str:
        """Returns why it stopped early, if it did."""
        cap, minutes = self._workspace.settings.max_cost, self._request.minutes
        started, spent, failures = time.monotonic(), 0.0, 0
        for number, case in enumerate(pending):
            if cap is not None and number and spent + case.expected.cost_usd > cap:
                return f"the next case could pass the cap of {money(cap)}"
            if minutes is not None and number and time.monotonic() - started >= minutes * 60:
                return f"the limit of {minutes:g} min was reached"
            if failures == _MOST_FAILURES:
                return f"{failures} cases in a row had no verdict"
            self._progress = Transfer("Backtest", number, len(pending))
            case.result = result = await self._run_case(case, spent)
            synthesis = result.synthesis
            failures = 0 if synthesis else failures + 1
            paid = total_usage([call for call in result.calls if not call.resumed]).cost_usd
            spent += case.expected.cost_usd if paid is None or not synthesis else paid
            ending = result.failure
            if synthesis:
                ending = clip(synthesis.chair_verdict or synthesis.verdict, 60)
            took = "" if result.seconds is None else f" ({duration(result.seconds)})"
            self._say(f"{number + 1}/{len(pending)} {case.name}: {ending}{took}")
            self._observer.emit(replace(self._progress, done=number + 1))
        return ""

    async def _run_case(self, case: BacktestCase, spent: float) -> CaseResult:
        self._stances = {}
        repo, key = self._workspace.repo, case.inputs.seed
        try:
            async with case.session as session:
                panel_result = await session.run(case.inputs, reserved=spent)
        except NoVerdict as error:
            result = CaseResult(stances=self._stances, failure=error.message)
            if case.result and case.result.synthesis:  # a retry must not lose a verdict
                return case.result
            results.keep(repo, key, result)
            return result
        result = CaseResult.of(panel_result)
        if results.keep(repo, key, result) and result.complete:
            panel_result.spool.clear()
        return result

    def _relay(self, event: Event) -> None:
        """Passes events on, with one bar for the run in place of each case's table of seats."""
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
