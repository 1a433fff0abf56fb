"""`council revisit --due`: revisits the due decisions in order, and commits the records once."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from datetime import UTC, datetime
from typing import Any

from council.app.deliberate.revisit import CannotRevisit, estimate_revisit, revisit
from council.app.due import Due, due
from council.app.log.read import load_timeline, read_log
from council.app.log.recording import Recorded, ensure_writable
from council.app.panel.cost import Estimate, combined, enforce_cap
from council.app.requests import REVISITING, AuditRequest, Observer, RevisitRequest
from council.app.workspace import Workspace
from council.model.errors import CouncilError, NoVerdict
from council.model.events import Remark, Transfer
from council.model.state import Decision
from council.model.text import clip, count
from council.repo import memo
from council.repo.commit import Committed, commit_paths, is_committed

_UNFINISHED = "audit"  # the memo that says when an audit which has not ended began
_MOST_FAILURES_IN_A_ROW = 2


@dataclass(frozen=True)
class Audited:
    decision: Decision
    recorded: Recorded | None = None
    error: str = ""  # why there is no record

    def as_json(self) -> dict[str, Any]:
        if self.recorded:
            return self.recorded.as_json()
        return {"id": self.decision.id, "path": None, "verdict": None, "error": self.error}


@dataclass
class Audit:
    results: list[Audited] = field(default_factory=list)
    not_reached: int = 0  # due decisions that were left for another run
    estimate: Estimate | None = None
    committed: Committed | None = None

    @property
    def written(self) -> list[Recorded]:
        return [x.recorded for x in self.results if x.recorded and not x.recorded.reused]

    @property
    def failed(self) -> list[Audited]:
        return [each for each in self.results if not each.recorded]

    def as_json(self) -> dict[str, Any]:
        committed = self.committed or Committed(None)
        return {
            "revisits": [each.as_json() for each in self.results],
            "not_reached": self.not_reached,
            "estimate": self.estimate and asdict(self.estimate),
            "commit": committed.sha,
            "not_committed": committed.advice or None,
        }


async def audit(workspace: Workspace, request: AuditRequest, observer: Observer) -> Audit:
    """Nothing is committed until the end. After an interruption, the next audit carries on."""
    return await _Auditor(workspace, request, observer).run()


@dataclass
class _Auditor:
    workspace: Workspace
    request: AuditRequest
    observer: Observer
    results: list[Audited] = field(default_factory=list)

    async def run(self) -> Audit:
        workspace, result = self.workspace, Audit(self.results)
        if began := memo.recall(workspace.repo, _UNFINISHED).get("began"):
            self.results += _left_uncommitted(workspace, datetime.fromisoformat(began))
        if self.results:
            kept = count(len(self.results), "revisit")
            self.observer.emit(Remark(f"Carrying on from an interrupted audit, with its {kept}."))
        finished = {each.decision.id for each in self.results}
        report = due(workspace, self.observer.emit, self.request.owner)
        waiting = [each for each in report.due if each.decision.id not in finished]
        if chosen := await self._choose(waiting):
            ensure_writable(workspace)
            result.estimate = combined([estimate for _, estimate in chosen])
            self._announce(len(chosen), result.estimate)
            began = began or datetime.now(UTC).replace(microsecond=0).isoformat()
            memo.remember(workspace.repo, _UNFINISHED, {"began": began})
            await self._revisit_each(chosen, result.estimate)
        result.not_reached = len(waiting) + len(finished) - len(self.results)
        if result.written and self.request.revisit.panel.commit and workspace.settings.commit:
            result.committed = _commit(workspace, result.written)
        memo.remember(workspace.repo, _UNFINISHED, {})
        return result

    async def _choose(self, waiting: list[Due]) -> list[tuple[Due, Estimate]]:
        """Prices the first decisions that need a panel. Others do not count towards the limit."""
        limit = self.request.limit
        room = len(waiting) if limit is None else limit - len(self.results)
        chosen: list[tuple[Due, Estimate]] = []
        for each in waiting:
            if len(chosen) >= room:
                break
            self.observer.emit(Transfer("Estimating", len(chosen), min(room, len(waiting))))
            try:
                with self._request_for(each.decision) as request:
                    found = await estimate_revisit(self.workspace, request, self.observer)
            except CannotRevisit as error:
                self.results.append(Audited(each.decision, error=str(error)))
                continue
            if isinstance(found, Estimate):
                chosen.append((each, found))
            else:
                self.results.append(Audited(each.decision, found))
        return chosen

    def _announce(self, decisions: int, total: Estimate) -> None:
        """Gives the estimate, and stops if it is over the cap or the user declines."""
        size = f"up to {count(total.calls, 'call')} on {total.evidence_tokens:,} tokens of evidence"
        cost = f"Cost: {total.price}.{total.about_lookups}"
        self.observer.emit(Remark(f"Estimate for {count(decisions, 'decision')}: {size}. {cost}"))
        if (cap := self.workspace.settings.max_cost) is not None:
            enforce_cap(total, cap, "--limit")
        if self.observer.attended and not self.observer.confirm("Go ahead?"):
            cause = "The audit was declined, and nothing was sent."
            raise CouncilError(cause, "--limit shortens it.")

    async def _revisit_each(self, chosen: list[tuple[Due, Estimate]], total: Estimate) -> None:
        failures, emit = 0, self.observer.emit
        # What the estimates leave of the cap is shared equally, for lookups.
        cap = self.workspace.settings.max_cost or 0
        share = (cap - total.cost_usd) / len(chosen)
        for done, (each, expected) in enumerate(chosen):
            reserved = cap - expected.cost_usd - share
            emit(Transfer(REVISITING, done, len(chosen)))
            emit(Remark(f"Revisiting: {clip(each.decision.title, 80)}"))
            try:
                with self._request_for(each.decision) as request:
                    recorded = await revisit(self.workspace, request, self.observer, reserved)
            except NoVerdict as error:
                self.results.append(Audited(each.decision, error=str(error)))
                if (failures := failures + 1) == _MOST_FAILURES_IN_A_ROW:
                    return
            else:
                self.results.append(Audited(each.decision, recorded))
                failures = 0
        emit(Transfer(REVISITING, len(chosen), len(chosen)))

    @contextmanager
    def _request_for(self, decision: Decision) -> Iterator[RevisitRequest]:
        """Afterwards, a deleted record that was restored goes again, unless it gained an entry."""
        folder, request = self.workspace.repo.root / decision.path, self.request.revisit
        was_deleted = not decision.adr and not folder.exists()
        panel = replace(request.panel, commit=False)
        try:
            yield replace(request, reference=decision.id, panel=panel)
        finally:
            if was_deleted and len([*folder.rglob("meta.json")]) == len(decision.entries):
                shutil.rmtree(folder)


def _commit(workspace: Workspace, written: list[Recorded]) -> Committed:
    """Takes each decision's whole folder, since a revisit also updates or restores the rest."""
    folders = [each.entry.path.rpartition("/")[0] for each in written]
    decisions = "\n".join(each.entry.meta.decision for each in written)
    message = f"docs(council): record {count(len(written), 'revisit')}\n\n{decisions}"
    return commit_paths(workspace.repo, folders, message)


def _left_uncommitted(workspace: Workspace, began: datetime) -> list[Audited]:
    found = []
    for decision in read_log(workspace).decisions:
        last = decision.latest
        if not (last and last.kind == "revisit" and last.time >= began):
            continue
        entries = {each.meta.id: each for each in load_timeline(workspace, decision)[0]}
        if (entry := entries.get(last.id)) and not is_committed(workspace.repo, entry.path):
            recorded = Recorded(entry, entries.get(entry.meta.earlier or ""))
            found.append((last.time, Audited(decision, recorded)))
    return [each for _, each in sorted(found, key=lambda pair: pair[0])]
